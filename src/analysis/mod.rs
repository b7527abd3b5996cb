//! Reads traces and says what they mean. No I/O, and no knowledge of terminals.

mod assumptions;
mod changes;
mod crossings;
mod doubt;
mod explain;
mod json;

pub use assumptions::assumptions;
pub use changes::{Change, changes_by_decision};
pub use crossings::{Crossing, crossings_in_loops};
pub use doubt::doubt;
pub use explain::{Narrator, count, describe_crash, headline};
pub use json::decision_json;
