//! Loops, bank moves, liveness, budgets, occupancy and cycles, each computed in one place. It knows nothing of passes.

mod budget;
mod compute_unit;
mod crossings;
pub mod cycles;
mod liveness;
mod loops;
mod occupancy;
mod parts;
mod pressure;
mod roles;
#[cfg(test)]
mod tests;

pub use budget::Budget;
pub use compute_unit::{ComputeUnit, FIRST_TO_COUNT_TRAP_SGPRS, LARGEST_WORK_GROUP};
pub use crossings::{BankMoves, Crossing, bank_moves, crossings_in_loops, forwards};
pub use liveness::Liveness;
pub use loops::Loops;
pub use occupancy::{Demand, Limit, Occupancy, Resource, WorkGroup};
pub use pressure::{Peak, Pressure, Profile};
pub use roles::{Role, Roles};
