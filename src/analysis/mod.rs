//! Reads traces and says what they mean. No I/O, and no knowledge of terminals.

mod accumulators;
mod assumptions;
mod canonical;
mod changes;
pub mod check;
mod crossings;
mod doubt;
mod explain;
pub mod glossary;
mod history;
mod json;
mod ledger;
mod overview;
pub mod pairing;
mod provenance;
mod query;
mod source_lines;
mod what_if;
mod whereabouts;

pub use accumulators::{Shape, accumulator_shapes, tally};
pub use assumptions::assumptions;
pub use canonical::{Mismatch, first_mismatch};
pub use changes::{Change, changes_by_decision};
pub use crossings::{Crossing, crossings_in_loops};
pub use doubt::doubt;
pub use explain::{Narrator, count, describe_crash, headline};
pub use history::{last_writer, revisions};
pub use json::decision_json;
pub use ledger::Ledger;
pub use overview::{highlights, summarise};
pub use provenance::{Link, lane_read_behind, links_from, why};
pub use query::{QUERY_HINT, Query, register_named};
pub use source_lines::Metadata;
pub use what_if::{costs, flip_dangers};
pub use whereabouts::Whereabouts;
