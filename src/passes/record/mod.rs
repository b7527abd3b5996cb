//! How a pass changes MIR: through an editor that keeps each edit under the decision that made it.

mod edit;
mod editor;
mod facts;
mod kind;
mod replay;
mod trace;

pub use edit::Edit;
pub use editor::{Editor, Settings, Step};
pub use facts::{Crash, FactSheet, Facts, Value};
pub(crate) use facts::{facts, verdicts};
pub use kind::{Kind, Role};
pub use replay::Replay;
pub use trace::{Anchor, Decision, DecisionId, DecisionKey, Trace};

/// A list of operands, from registers, numbers, blocks and subregister indices.
macro_rules! operands {
    ($($operand:expr),* $(,)?) => { vec![$($crate::mir::Operand::from($operand)),*] };
}
pub(crate) use operands;
