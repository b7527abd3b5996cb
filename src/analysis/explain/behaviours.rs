//! What each difference between versions of the pass is. `docs/versions.md` lists the same sentences.

use crate::passes::fix_sgpr_copies::Behaviour;

/// What the versions that have the behaviour do.
pub fn describe_behaviour(behaviour: Behaviour) -> &'static str {
    use Behaviour::*;
    match behaviour {
        CopiesWholeInputs => "An input that names part of a register is copied whole",
        CopiesDropFlags => "The copy of an input does not inherit its `killed` or `undef`",
        ScalarBaseFitsOperand => {
            "A base address that is read back into SGPRs gets the class that its operand needs"
        }
        LowersTrue16Halves => {
            "With true16, S_CVT_HI_F32_F16 reads a half register, and a 16-bit literal is moved as one"
        }

        WholeWaveMarksForward => {
            "WQM and STRICT_WWM are treated like a PHI, and no longer like a copy"
        }
        SkipsBooleanInputs => "A `vreg_1` input of a scalar PHI is left alone",
        CollectsCopiesOnce => {
            "A copy that was made for a scalar PHI is scored once, and is not its own sibling"
        }
        ChainsEndAtPhysicals => "A chain ends at a physical register",
        InputsKeepLocation => "A copy that was made for a scalar PHI has the PHI's source line",
        ReadfirstlaneAvoidsM0 => {
            "The result of a readfirstlane gets a class without M0, which the instruction cannot write"
        }
        MatchesOperandSizes => {
            "With true16, an operand of the wrong size is widened, or given its low half"
        }
        CountsLiteralsOnce => "Equal literals count once against the constant bus",
        FoldsMoreMoves => "S_MOVK_I32 and AV_MOV_B32_IMM_PSEUDO count as constants for an input",

        ErasesRemovedCopies => "A removed copy is erased, and leaves no dead IMPLICIT_DEF",
        RemovesCompatibleCopies => {
            "A moved copy is removed when its classes overlap, and not only when they are equal"
        }
        NarrowsMovedResults => "A moved result is narrowed to the classes that its users need",
        NarrowsReadfirstlaneSources => "The source of a readfirstlane is narrowed to VGPRs",
        CountsAllCopiesBack => {
            "A copy to AGPRs or to `av_*` lowers a chain's score, as one to VGPRs does"
        }
        FoldsEitherBankConstants => {
            "A copy of AV_MOV_B32_IMM_PSEUDO to an SGPR becomes a scalar move"
        }
        FoldsSharedConstants => "A constant input is made afresh even when it has other readers",
        AcceptsOverlappingClasses => "An operand takes a register whose class overlaps its own",
        LeavesAgprSources => "An AGPR source of a vector instruction is not copied to a VGPR",
        MovesAbsoluteDifference => "S_ABSDIFF_I32 can move to the VALU",
        MovesShiftAdd => "S_LSHL1_ADD_U32 to S_LSHL4_ADD_U32 can move to the VALU",
        MultipliesIn64Bits => "On gfx1250, S_MUL_U64 becomes one instruction",
        PacksWithSubregisters => "With true16, S_PACK becomes a REG_SEQUENCE",
        LegalizesFlatBases => {
            "A flat access may have a scalar base, and any move of 0 counts as no offset"
        }
        RelegalizesScaledWmmas => "Scaled WMMAs are legalised again at the end",

        ResultClassCopiesWhole => {
            "A PHI's input that names part of a register is copied whole, into a class too small for it"
        }
        FollowsPhysicalCopies => {
            "A copy to a physical SGPR gets a readfirstlane or a waterfall loop, by who reads it"
        }
        NarrowsReplacedSources => {
            "The source of a removed copy is narrowed to the classes that its new users need"
        }
        PacksFromCopies => "With true16, S_PACK copies a scalar source where it had moved it",
        LoopsReadOnlyVgprs => "A waterfall loop first copies an `av_32` value to a VGPR",

        RebuildsWideConstants => "A 64-bit constant is made again with a move that takes any value",
        RemovedCopiesKeepPart => {
            "The users of a removed copy read the part of the source that it read"
        }
        MatchesSizesEverywhere => {
            "With true16, sizes are matched in all that is legalised, and a high half stays one"
        }
        MasksReplaceOnlyConditions => {
            "A choice of all ones or zero gives way to its mask only where that is read as a condition"
        }
        LoopsWriteExec => "From gfx10, a waterfall loop's compares write EXEC themselves",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::span;
    use strum::VariantArray;

    #[test]
    fn the_manual_lists_every_behaviour() {
        let manual = include_str!("../../../docs/versions.md");
        for &behaviour in Behaviour::VARIANTS {
            let versions: Vec<_> = behaviour.versions().map(|llvm| llvm.number()).collect();
            let row = format!(
                "| {} | {} |",
                span(&versions),
                describe_behaviour(behaviour)
            );
            assert!(manual.contains(&row), "docs/versions.md lacks:\n{row}");
        }
    }
}
