//! What a compiler printed: a function after each pass, the lineage between those, and the assembly.
//!
//! It only reads what the compiler prints, so following an instruction cannot change the code.

pub mod assembly;
pub mod code_object;
mod difference;
pub mod final_code;
mod lineage;
mod location;
mod log;
mod stage;

pub use difference::{Difference, Fate, Line};
pub use lineage::{Moment, Pipeline, in_common};
pub use location::{Frame, Location};
pub use log::{Dump, Log};
pub use stage::{Stage, Step};
