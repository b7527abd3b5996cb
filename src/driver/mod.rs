//! What both front ends do: open an input, run rules on it, and ask llc.

pub mod compare;
mod files;
mod open;
mod options;
mod runs;
pub mod triage;

pub use files::write_whole;
pub use open::Input;
pub use options::Options;
