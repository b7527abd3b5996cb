//! What both front ends do: open an input, run rules on it, and ask llc.

pub mod advise;
pub mod blame;
mod build;
pub mod check;
pub mod compare;
pub mod execute;
mod files;
mod guesses;
mod open;
mod options;
mod ranking;
mod runs;
mod samples;
mod source_files;
pub mod triage;
pub mod verify;

pub use build::{Build, Producer, builds_in};
pub use files::write_whole;
pub use open::Input;
pub use options::Options;
pub use ranking::Ranked;
pub use runs::make_loadable;
pub use samples::{SAMPLES, Sample};
pub use source_files::SourceFiles;
