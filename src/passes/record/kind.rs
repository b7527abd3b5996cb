//! The names that every pass shares: the kinds of decision, and the roles that instructions play in one.

use strum::{Display, EnumString, IntoStaticStr};

/// The first half of a decision's id. `docs/reference.md` says what each one decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Skip,
    Fold,
    Crash,

    // si-fix-sgpr-copies
    SgprCopy,
    SpecialCopy,
    ScalarInput,
    Writelane,
    Chain,
    Score,
    Rescore,
    Move,
    SccLink,
    Legalize,
    Waterfall,
    Input,
    Readfirstlane,
    SccCopy,
    Phi,
    AgprUses,
    Accumulator,
    M0,

    // regbankselect
    Plan,
    Map,
    Bank,
    Repair,
    Widen,
    Tally,
    PhiInput,

    // aarch64-post-select-optimize
    Flags,
    Copy,
}

impl Kind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What an instruction other than the subject is to a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Role {
    Chain,
    #[strum(to_string = "copy back")]
    CopyBack,
    Sibling,
    /// Of an accumulator.
    Member,
    User,
    /// The use that fails LLVM's test for AGPR uses.
    #[strum(to_string = "refused by")]
    RefusedBy,
    /// The instruction that a write of M0 meets.
    Other,
    /// Looked at by the search for a floating-point use.
    Seen,
    Decided,
    #[strum(to_string = "depth limit")]
    DepthLimit,
    #[strum(to_string = "reads the flags")]
    ReadsFlags,
    #[strum(to_string = "reads the lane")]
    ReadsLane,
    #[strum(to_string = "copies it on")]
    CopiesOn,
}

impl Role {
    /// Whether the instruction plays it through an operand that is not encoded.
    pub fn is_about_implicit_operand(self) -> bool {
        matches!(self, Role::ReadsFlags | Role::Other)
    }
}
