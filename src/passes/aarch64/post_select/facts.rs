//! Every kind of decision that the pass makes, with its verdicts and the facts that it keeps.

use crate::mir::target::{Class, Opcode};
use crate::mir::{InstId, Reg, VReg};
use crate::passes::aarch64::Abandoned;
use crate::passes::record::{facts, verdicts};

facts! { SelectedFacts {
    Skip(Skip, "AArch64PostSelectOptimize::runOnMachineFunction") -> Abandoned {}
    /// An instruction that writes NZCV. Live flags with no `reader` are read in a later block.
    Flags(Flags, "AArch64PostSelectOptimize::optimizeNZCVDefs") -> FlagsFate {
        opcode: Opcode, plain_opcode: Option<Opcode>, reader: Option<InstId>,
    }
    ClassCopy(Copy, "AArch64PostSelectOptimize::foldSimpleCrossClassCopies") -> CopyFate {
        source: Reg, result: Reg, from: Option<Class>, to: Option<Class>,
    }
    /// A copy of one lane of a vector to a GPR. `user` copies the value on, and is what LLVM objects to.
    LaneFold(Fold, "AArch64PostSelectOptimize::foldCopyDup") -> LaneFate {
        vector: Reg, lane: i64, source: VReg, result: VReg, user: Option<InstId>, destination: Option<Reg>,
    }
} }

verdicts! {
    FlagsFate { Live, Dropped, MarkedDead, AlreadyDead }

    CopyFate {
        /// The result's class includes the source's.
        Removed,
        /// The source takes the result's smaller class.
        Narrowed,
        Physical,
        Subregister,
        SameClass,
        Unrelated,
        SharedSource,
        TooFewRegisters,
    }

    LaneFate { Folded, CopiedBack, CopiedToPhysical, Kept, SharedDup, InexactClass }
}

impl SelectedFacts {
    pub(in crate::passes) fn value_read(self) -> Option<Reg> {
        match self {
            SelectedFacts::ClassCopy { source, .. } => Some(source),
            SelectedFacts::LaneFold { source, .. } => Some(source.into()),
            SelectedFacts::Skip { .. } | SelectedFacts::Flags { .. } => None,
        }
    }
}
