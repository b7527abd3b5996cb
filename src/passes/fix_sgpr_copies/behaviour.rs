//! Every way in which the pass differs between versions of LLVM, apart from its PHI rule and the tables.
//!
//! The pass asks `editor.does(Behaviour::…)`, and never for a version's number. So a behaviour can be switched alone,
//! which is how `compare --versions` finds the one that matters.

use crate::mir::target::Llvm;
use crate::passes::record::Editor;
use std::ops::RangeInclusive;
use strum::VariantArray;

/// In the order in which they came. `analysis/explain/behaviours.rs` describes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Behaviour {
    CopiesWholeInputs,
    CopiesDropFlags,
    ScalarBaseFitsOperand,
    LowersTrue16Halves,

    WholeWaveMarksForward,
    SkipsBooleanInputs,
    CollectsCopiesOnce,
    ChainsEndAtPhysicals,
    InputsKeepLocation,
    ReadfirstlaneAvoidsM0,
    MatchesOperandSizes,
    CountsLiteralsOnce,
    FoldsMoreMoves,

    ErasesRemovedCopies,
    RemovesCompatibleCopies,
    NarrowsMovedResults,
    NarrowsReadfirstlaneSources,
    CountsAllCopiesBack,
    FoldsEitherBankConstants,
    FoldsSharedConstants,
    AcceptsOverlappingClasses,
    LeavesAgprSources,
    MovesAbsoluteDifference,
    MovesShiftAdd,
    MultipliesIn64Bits,
    PacksWithSubregisters,
    LegalizesFlatBases,
    RelegalizesScaledWmmas,

    ResultClassCopiesWhole,
    FollowsPhysicalCopies,
    NarrowsReplacedSources,
    PacksFromCopies,
    LoopsReadOnlyVgprs,

    RebuildsWideConstants,
    RemovedCopiesKeepPart,
    MatchesSizesEverywhere,
    MasksReplaceOnlyConditions,
    LoopsWriteExec,
}

impl Behaviour {
    pub fn versions(self) -> impl Iterator<Item = Llvm> {
        Llvm::ALL
            .into_iter()
            .filter(move |llvm| self.range().contains(llvm))
    }

    fn range(self) -> RangeInclusive<Llvm> {
        use Behaviour::*;
        use Llvm::*;
        let since = |first| first..=Llvm::NEWEST;
        match self {
            CopiesWholeInputs => V20..=V23,
            CopiesDropFlags | ScalarBaseFitsOperand | LowersTrue16Halves => since(V20),
            WholeWaveMarksForward
            | SkipsBooleanInputs
            | CollectsCopiesOnce
            | ChainsEndAtPhysicals
            | InputsKeepLocation
            | ReadfirstlaneAvoidsM0
            | MatchesOperandSizes
            | CountsLiteralsOnce
            | FoldsMoreMoves => since(V21),
            ErasesRemovedCopies
            | RemovesCompatibleCopies
            | NarrowsMovedResults
            | NarrowsReadfirstlaneSources
            | CountsAllCopiesBack
            | FoldsEitherBankConstants
            | FoldsSharedConstants
            | AcceptsOverlappingClasses
            | LeavesAgprSources
            | MovesAbsoluteDifference
            | MovesShiftAdd
            | MultipliesIn64Bits
            | PacksWithSubregisters
            | LegalizesFlatBases
            | RelegalizesScaledWmmas => since(V22),
            ResultClassCopiesWhole => V23..=V23,
            FollowsPhysicalCopies
            | NarrowsReplacedSources
            | PacksFromCopies
            | LoopsReadOnlyVgprs => since(V23),
            RebuildsWideConstants
            | RemovedCopiesKeepPart
            | MatchesSizesEverywhere
            | MasksReplaceOnlyConditions
            | LoopsWriteExec => since(V24),
        }
    }

    /// Whether it only tidies up, and leaves the same work in the same banks.
    pub fn is_harmless(self) -> bool {
        use Behaviour::*;
        matches!(
            self,
            CopiesDropFlags
                | ErasesRemovedCopies
                | InputsKeepLocation
                | PacksFromCopies
                | ScalarBaseFitsOperand
        )
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Behaviours(u64);

impl Behaviours {
    pub fn of(llvm: Llvm) -> Behaviours {
        let mut all = Behaviours::default();
        for &behaviour in Behaviour::VARIANTS {
            all = all.with(behaviour, behaviour.range().contains(&llvm));
        }
        all
    }

    pub fn has(self, behaviour: Behaviour) -> bool {
        self.0 >> behaviour as u32 & 1 == 1
    }

    pub fn with(self, behaviour: Behaviour, is_on: bool) -> Behaviours {
        let others = self.0 & !(1 << behaviour as u32);
        Behaviours(others | u64::from(is_on) << behaviour as u32)
    }
}

impl Editor<'_> {
    pub(super) fn does(&self, behaviour: Behaviour) -> bool {
        match self.settings.behaviours {
            Some(chosen) => chosen.has(behaviour),
            None => behaviour.range().contains(&self.llvm()),
        }
    }
}
