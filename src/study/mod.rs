//! Questions about an input. Each study is a list of recipes, and what follows from their results, as data.

pub mod advise;
pub mod blame;
pub mod change;
pub mod check;
pub mod compare;
pub mod execute;
pub mod finish;
pub mod flips;
pub mod history;
pub mod registers;
mod rivals;
pub mod scalar;
pub mod shipment;
pub mod survey;
pub mod triage;
pub mod values;
pub mod verify;
