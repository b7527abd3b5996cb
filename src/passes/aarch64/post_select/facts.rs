//! Every kind of decision that the pass makes, with its verdicts and the facts that it keeps.

use crate::mir::target::{Class, Opcode};
use crate::mir::{InstId, Reg, VReg};
use crate::passes::aarch64::Abandoned;
use crate::passes::record::{facts, verdicts};

facts! { SelectedFacts {
    Skip("skip", "AArch64PostSelectOptimize::runOnMachineFunction") -> Abandoned {}
    /// An instruction that writes NZCV. Live flags with no `reader` are read in a later block.
    Flags("flags", "AArch64PostSelectOptimize::optimizeNZCVDefs") -> FlagsFate {
        opcode: Opcode, plain_opcode: Option<Opcode>, reader: Option<InstId>,
    }
    ClassCopy("copy", "AArch64PostSelectOptimize::foldSimpleCrossClassCopies") -> CopyFate {
        source: Reg, result: Reg, from: Option<Class>, to: Option<Class>,
    }
    /// A copy of one lane of a vector to a GPR. `user` copies the value on, and is what LLVM objects to.
    LaneFold("fold", "AArch64PostSelectOptimize::foldCopyDup") -> LaneFate {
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
