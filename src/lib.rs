//! mirstep runs LLVM machine passes natively and explains each of their decisions.
//!
//! Its interface is the command line, described in `docs/reference.md`. See `ARCHITECTURE.md` for the inside.

mod analysis;
mod cli;
mod compile;
mod exec;
#[doc(hidden)]
pub mod harness;
mod input;
mod measure;
mod mir;
mod open;
mod passes;
mod pipeline;
mod render;
mod study;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod toolchain;
mod ui;

pub use cli::main;
