//! Loops, bank moves, liveness, budgets, occupancy and cycles, each computed in one place. It knows nothing of passes.

mod budget;
mod crossings;
mod liveness;
mod loops;
mod parts;
mod pressure;
#[cfg(test)]
mod tests;

pub use budget::Budget;
pub use crossings::{BankMoves, Crossing, bank_moves, crossings_in_loops, forwards};
pub use liveness::Liveness;
pub use loops::Loops;
pub use pressure::{Pressure, Profile};
