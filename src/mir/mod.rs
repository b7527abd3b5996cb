//! Machine IR: its data, its text form, and the graphs over it. No I/O, and no knowledge of any pass.

mod calls;
mod cfg;
mod def_use;
mod diagnostic;
mod dominators;
mod function;
mod gaps;
mod inst;
mod keys;
mod loop_forest;
mod operand;
mod order;
mod parse;
mod print;
pub mod target;
mod tuples;

pub use calls::callees_among;
pub use cfg::Cfg;
pub use def_use::{DefUse, Mention};
pub use diagnostic::Diagnostic;
pub use dominators::Dominators;
pub use function::{
    BlockId, Constraint, Function, Module, Position, RegName, Successors, Text, VRegInfo,
};
pub use gaps::Gaps;
pub use inst::{Inst, InstId, implicit_operands};
pub use loop_forest::LoopForest;
pub use operand::{Operand, Reg, RegFlags, RegOperand, Tie, VReg};
pub use order::longest_rising;
pub use parse::{
    CUT, Excerpt, Parsed, TargetRequest, in_llc_style, parse, parse_dump, parse_excerpt,
};
pub use print::{print_module, write_module};
pub use tuples::with_short_tuples;

/// Declares a typed index into one of a function's arenas.
macro_rules! arena_id {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(std::num::NonZeroU32);

        impl $name {
            pub fn at(index: usize) -> Self {
                // Counted from 1, so that an `Option` of it is no larger.
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }

            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    };
}
pub(crate) use arena_id;
