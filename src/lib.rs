//! mirstep runs LLVM machine passes natively and explains each of their decisions.
//!
//! Its interface is the command line, described in `docs/reference.md`. See `ARCHITECTURE.md` for the inside.

mod analysis;
mod cli;
mod driver;
mod exec;
#[doc(hidden)]
pub mod harness;
mod input;
mod llc;
mod mir;
mod passes;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod ui;

pub use cli::main;
