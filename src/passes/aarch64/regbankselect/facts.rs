//! Every kind of decision that the pass makes, with its verdicts and the facts that it keeps.

use crate::mir::target::{Bank, Opcode};
use crate::mir::{BlockId, InstId, Reg, VReg};
use crate::passes::Value;
use crate::passes::aarch64::Abandoned;
use crate::passes::record::{facts, verdicts};

facts! { BankFacts {
    Skip(Skip, "RegBankSelect::runOnMachineFunction") -> Abandoned {}
    /// The `global` rule's minimum cut. Copies are weighted by loop depth.
    Plan(Plan, "") -> Solved { choices: u32, copies: u64, llvm22_copies: u64, all_uses_copies: u64 }

    /// An instruction that leaves no choice.
    Map(Map, "AArch64RegisterBankInfo::getInstrMapping") -> Mapped { opcode: Opcode, follows: Option<Reg> }
    /// An instruction that could have `value` in either bank. `seen` counts what the search looked at.
    Choose(Bank, "AArch64RegisterBankInfo::getInstrMapping") -> Side {
        opcode: Opcode, value: VReg, ground: Ground,
        seen: u32, decider: Option<InstId>, stopped_at: Option<InstId>,
        copies_if_gpr: Option<u64>, copies_if_fpr: Option<u64>, llvm_bank: Option<Bank>,
    }
    Repair(Repair, "RegBankSelect::repairReg") -> Repaired { value: VReg, from: Bank, to: Bank, block: BlockId }
    Widen(Widen, "AArch64RegisterBankInfo::applyMappingImpl") -> Widened { value: VReg, bits: u32 }

    /// What the finished function pays. `other_copies` are COPYs of the input that now cross banks.
    Tally(Tally, "") -> Counted { repairs: u32, phi_inputs: u32, weighted: u64, other_copies: u32 }
    PhiInput(PhiInput, "") -> Crosses { value: VReg, from: Bank, to: Bank, block: BlockId }
} }

verdicts! {
    Solved { Solved }
    Mapped { Gpr, Fpr, Mixed, Selected }
    Side { Gpr, Fpr }
    Repaired { CopiedBefore, CopiedAfter }
    Widened { Extended, Constant }
    Counted { Counted }
    Crosses { Crosses }

    /// Why a choice fell as it did.
    Ground {
        Atomic,
        /// The IR accesses the address as a float.
        IrType,
        /// Without a float type in the IR, an indexed load looks no further.
        NoIrType,
        FpUse,
        NoFpUse,
        AllUsesFp,
        OtherUse,
        Unused,
        /// The instruction that makes the value.
        FpSource,
        NoFpSource,
        /// The value has its bank already.
        WhereItIs,
        FirstInput,
        Majority,
        Minority,
        /// A `G_DUP` of a load can become `LD1R`.
        Loaded,
        Constants,
        /// Its size suits only this bank.
        Width,
        /// LLVM never considers the other bank.
        Habit,
        Cheapest,
    }
}

impl From<Ground> for Value {
    fn from(ground: Ground) -> Value {
        Value::Name(ground.into())
    }
}

impl Side {
    pub(super) fn fpr_if(is_fpr: bool) -> Side {
        if is_fpr { Side::Fpr } else { Side::Gpr }
    }

    pub fn other(self) -> Side {
        Side::fpr_if(self == Side::Gpr)
    }

    pub fn bank(self) -> Bank {
        match self {
            Side::Gpr => Bank::Gpr,
            Side::Fpr => Bank::Fpr,
        }
    }
}

impl BankFacts {
    pub(in crate::passes) fn value_read(self) -> Option<Reg> {
        match self {
            BankFacts::Choose { value, .. }
            | BankFacts::Repair { value, .. }
            | BankFacts::Widen { value, .. }
            | BankFacts::PhiInput { value, .. } => Some(value.into()),
            _ => None,
        }
    }
}
