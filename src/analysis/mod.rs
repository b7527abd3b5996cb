//! Reads traces and says what they mean. No I/O, and no knowledge of terminals.

mod assumptions;
mod canonical;
mod changes;
pub mod check;
mod crossings;
mod doubt;
mod explain;
mod history;
mod json;
pub mod pairing;

pub use assumptions::assumptions;
pub use canonical::{Mismatch, first_mismatch};
pub use changes::{Change, changes_by_decision};
pub use crossings::{Crossing, crossings_in_loops};
pub use doubt::doubt;
pub use explain::{Narrator, count, describe_crash, headline};
pub use history::{last_writer, revisions};
pub use json::decision_json;
