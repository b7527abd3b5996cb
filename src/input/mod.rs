//! From what a person has to MIR and diagnostics.

mod run_line;
mod source;

pub use run_line::RunLine;
pub use source::{LARGEST_INPUT, Source, printable};
