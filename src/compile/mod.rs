//! A compile is a value: a `Recipe`, which the `Session` runs once. It knows nothing of why a compile is wanted.

mod edit;
pub mod halving;
mod recipe;
pub mod respell;
mod scalar;
mod session;

pub use edit::Edit;
pub use recipe::{Code, PassInstance, Recipe, Start, Stop};
pub use scalar::ScalarValue;
pub use session::{Compiled, Memory, Outcome, Session};
