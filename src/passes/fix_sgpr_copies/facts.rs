//! Every kind of decision that the pass makes, with its verdicts and the facts that it keeps.

use crate::mir::target::{Class, Opcode, OperandName};
use crate::mir::{BlockId, InstId, Reg, VReg};
use crate::passes::record::{Value, facts, verdicts};

facts! { SgprFacts {
    Skip(Skip, "SIFixSGPRCopies::run") -> Skipped {}

    /// Whether a copy from an SGPR to a VGPR can have an SGPR result instead.
    ScalarCopy(SgprCopy, "tryChangeVGPRtoSGPRinCopy") -> CopyResult { result: Reg, user: Option<InstId> }
    /// A copy to an SGPR that needs no score.
    SpecialCopy(SpecialCopy, "SIFixSGPRCopies::lowerSpecialCase") -> Special { source: Reg, result: Reg }
    /// A vector input of a PHI or REG_SEQUENCE whose result is scalar.
    ScalarInput(ScalarInput, "SIFixSGPRCopies::run") -> InputFix { input: VReg, block: BlockId }
    Writelane(Writelane, "SIFixSGPRCopies::run") -> LaneWrite {}
    Chain(Chain, "SIFixSGPRCopies::analyzeVGPRToSGPRCopy") -> Collected { source: Reg, result: Reg }

    Score(Score, "SIFixSGPRCopies::needToBeConvertedToVALU") -> Choice {
        source: Reg, chain: u32, copies_back: u32, siblings: u32, readfirstlanes: u32, score: u32, threshold: u32,
    }
    /// The score again, after a sibling took part of the chain to the VALU.
    Rescore(Rescore, "SIFixSGPRCopies::lowerVGPR2SGPRCopies") -> Choice {
        source: Reg, chain: u32, copies_back: u32, siblings: u32, readfirstlanes: u32, score: u32, threshold: u32,
    }

    MoveToValu(Move, "SIInstrInfo::moveToVALUImpl") -> Lowering { opcode: Opcode, vector_opcode: Option<Opcode> }
    /// An instruction that read or wrote SCC for one that moved.
    SccLink(SccLink, "SIInstrInfo::addSCCDefUsersToVALUWorklist") -> SccFix {}
    Legalize(Legalize, "SIInstrInfo::legalizeOperands") -> OperandFix {
        opcode: Opcode, operand: OperandName, value: Option<Reg>, bus_limit: u32,
    }
    Waterfall(Waterfall, "loadMBUFScalarOperandsFromVGPR") -> Looped {
        opcode: Opcode, operand: OperandName, value: Reg, second_value: Option<Reg>, saves_scc: bool,
    }
    /// An input of a PHI, REG_SEQUENCE or INSERT_SUBREG whose result is a vector.
    VectorInput(Input, "SIInstrInfo::legalizeGenericOperand") -> InputFix {
        input: VReg, from: Class, to: Class, block: BlockId,
    }

    Readfirstlane(Readfirstlane, "SIFixSGPRCopies::lowerVGPR2SGPRCopies") -> LaneRead { source: Reg, bits: u32 }
    SccCopy(SccCopy, "SIFixSGPRCopies::fixSCCCopies") -> SccDirection { other: Reg }
    Fold(Fold, "foldVGPRCopyIntoRegSequence") -> Folding { user: Option<InstId> }

    /// `needs_no_agprs` says that the rule looked at the whole function, and found nothing that needs AGPRs.
    Phi(Phi, "SIFixSGPRCopies::processPHINode") -> PhiFate { result: VReg, class: Class; needs_no_agprs: bool }
    /// LLVM's own test for keeping a PHI in AGPRs.
    AgprUses(AgprUses, "SIFixSGPRCopies::processPHINode") -> AgprTest { result: VReg, refused_by: Option<InstId> }
    /// The bank that `preserve-agpr` gives a whole accumulator. `reason` is the rule's own, even after a flip.
    /// A need is an estimate of the registers live at once, and `fits` says if the verdict's is within its budget.
    Accumulator(Accumulator, "") -> AccumulatorBank {
        reason: BankReason, members: u32, mfmas: u32, phis: u32, width: u32, switched: u32,
        agpr_cost: u64, vgpr_cost: u64, agpr_loop_moves: u32, vgpr_loop_moves: u32,
        agpr_need: u32, vgpr_need: u32, agpr_budget: u32, vgpr_budget: u32, fits: bool; was_left_open: bool
    }

    M0Write(M0, "hoistAndMergeSGPRInits") -> M0Fate { value: i64, other: Option<InstId> }
} }

verdicts! {
    Skipped { GlobalIsel, Unoptimised }

    CopyResult {
        MadeScalar,
        Physical,
        Redefined,
        UsedInAnotherBlock,
        UsedByGeneric,
        OperandRefuses,
    }

    Special {
        ReadIntoM0,
        #[strum(props(llvm = "SIFixSGPRCopies::tryMoveVGPRConstToSGPR"))]
        ConstantIntoPhysical,
        LeftIllegal,
        PhysicalSource,
        AgprSource,
        #[strum(props(llvm = "isSafeToFoldImmIntoCopy"))]
        Constant,
    }

    InputFix { Copied, Constant, Kept }

    LaneWrite { WideBus, AtMostOneSgpr, Inlined, ThroughM0 }

    Collected { Collected, AlreadyCollected }

    Choice { Valu, Readfirstlane }

    Lowering {
        /// The vector unit has the same operation.
        Direct,
        ReversedShift,
        #[strum(props(llvm = "SIInstrInfo::moveScalarAddSub"))]
        AddWithoutCarry,
        Carry,
        ShiftAdd,
        #[strum(props(llvm = "SIInstrInfo::lowerScalarAbs"))]
        Absolute,
        #[strum(props(llvm = "SIInstrInfo::lowerScalarAbsDiff"))]
        AbsoluteDifference,
        #[strum(props(llvm = "SIInstrInfo::splitScalarSMulU64"))]
        LongMultiply,
        #[strum(props(llvm = "SIInstrInfo::splitScalarSMulPseudo"))]
        WideningMultiply,
        #[strum(props(llvm = "SIInstrInfo::splitScalar64BitBinaryOp"))]
        BinaryHalves,
        #[strum(props(llvm = "SIInstrInfo::splitScalar64BitUnaryOp"))]
        UnaryHalves,
        #[strum(props(llvm = "SIInstrInfo::splitScalar64BitBCNT"))]
        CountBits,
        #[strum(props(llvm = "SIInstrInfo::splitScalar64BitCountOp"))]
        FindBit,
        #[strum(props(llvm = "SIInstrInfo::splitScalar64BitBFE"))]
        SignExtend,
        #[strum(props(llvm = "SIInstrInfo::lowerScalarXnor"))]
        Xnor,
        #[strum(props(llvm = "SIInstrInfo::splitScalar64BitXnor"))]
        WideXnor,
        #[strum(props(llvm = "SIInstrInfo::splitScalarNotBinop"))]
        InvertResult,
        #[strum(props(llvm = "SIInstrInfo::splitScalarBinOpN2"))]
        InvertOperand,
        #[strum(props(llvm = "SIInstrInfo::movePackToVALU"))]
        Pack,
        ConvertHighHalf,
        Compare,
        #[strum(props(llvm = "SIInstrInfo::lowerSelect"))]
        Select,
        #[strum(props(llvm = "SIInstrInfo::lowerSelect"))]
        SelectIsMask,
        Branch,
        /// A PHI, copy or the like, which only needs a vector result.
        VectorResult,
        CopyRemoved,
        CopyWidened,
        CopyNarrowed,
        CopyToPhysical,
        /// A copy to an SGPR that a call reads. The call gets a waterfall loop.
        #[strum(props(llvm = "SIInstrInfo::handleCopyToPhysHelper"))]
        CopyToCall,
        /// A copy to a physical SGPR whose reader LLVM has no remedy for.
        #[strum(props(llvm = "SIInstrInfo::handleCopyToPhysHelper"))]
        CopyLeftIllegal,
        /// It stays as it is, and its operands are made legal instead.
        NoVectorForm,
    }

    SccFix {
        ReaderFollows,
        CopyRemoved,
        #[strum(props(llvm = "SIInstrInfo::addSCCDefsToVALUWorklist"))]
        WriterFollows,
    }

    OperandFix {
        #[strum(props(llvm = "SIInstrInfo::legalizeOpWithMove"))]
        ConstantBus,
        #[strum(props(llvm = "SIInstrInfo::legalizeOpWithMove"))]
        Literal,
        #[strum(props(llvm = "SIInstrInfo::legalizeOpWithMove"))]
        NeedsVgpr,
        #[strum(props(llvm = "SIInstrInfo::legalizeOperandsVOP2"))]
        Commuted,
        #[strum(props(llvm = "SIInstrInfo::readlaneVGPRToSGPR"))]
        Readfirstlane,
        #[strum(props(llvm = "SIInstrInfo::moveFlatAddrToVGPR"))]
        VectorAddress,
        Addr64,
        #[strum(props(llvm = "SIInstrInfo::legalizeOperandsVALUt16"))]
        LowHalf,
        #[strum(props(llvm = "SIInstrInfo::legalizeOperandsVALUt16"))]
        Widened,
    }

    Looped { Looped }

    LaneRead { OneRead, Widened, ReadPerChannel }

    SccDirection { FromScc, ToScc }

    Folding { Folded, CopyMadeScalar, AlreadyVector, NotOneUse, NotCopiedToVgpr, PartCopied }

    PhiFate { Legalized, Scalar, LeftAlone }

    AgprTest { MadeAgpr, Refused, Unused, AlreadyAgpr }

    AccumulatorBank {
        Agpr,
        Vgpr,
        /// Left for the register allocator to place.
        Open,
    }

    BankReason {
        /// It stays as selected, since no loop moves it between banks.
        NoLoopMoves,
        /// The CPU has no form of its MFMAs for the other bank.
        OnlyForm,
        /// It stays as selected, since the other bank saves nothing.
        NoDearer,
        Cheaper,
        /// The other bank is full.
        OverBudget,
        Occupancy,
        /// Its parts trade places on each trip, which takes fewer moves in VGPRs.
        Rotates,
        /// Both banks are full.
        NothingFits,
        /// A later pass may undo what the rule would do.
        Unsure,
    }

    M0Fate { Merged, Hoisted, Raised, Stays }
}

impl From<BankReason> for Value {
    fn from(reason: BankReason) -> Value {
        Value::Name(reason.into())
    }
}

/// `chain − copies_back − siblings − readfirstlanes = score`, except that it never goes below 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    pub verdict: Choice,
    pub source: Reg,
    pub chain: u32,
    pub copies_back: u32,
    pub siblings: u32,
    pub readfirstlanes: u32,
    pub score: u32,
    pub threshold: u32,
}

impl SgprFacts {
    pub(in crate::passes) fn score(self) -> Option<Score> {
        match self {
            SgprFacts::Score {
                verdict,
                source,
                chain,
                copies_back,
                siblings,
                readfirstlanes,
                score,
                threshold,
            }
            | SgprFacts::Rescore {
                verdict,
                source,
                chain,
                copies_back,
                siblings,
                readfirstlanes,
                score,
                threshold,
            } => Some(Score {
                verdict,
                source,
                chain,
                copies_back,
                siblings,
                readfirstlanes,
                score,
                threshold,
            }),
            _ => None,
        }
    }

    pub(in crate::passes) fn value_read(self) -> Option<Reg> {
        match self {
            SgprFacts::SpecialCopy { source, .. }
            | SgprFacts::Chain { source, .. }
            | SgprFacts::Score { source, .. }
            | SgprFacts::Rescore { source, .. }
            | SgprFacts::Readfirstlane { source, .. } => Some(source),
            SgprFacts::ScalarInput { input, .. } | SgprFacts::VectorInput { input, .. } => {
                Some(input.into())
            }
            SgprFacts::Legalize { value, .. } => value,
            SgprFacts::Waterfall { value, .. } => Some(value),
            _ => None,
        }
    }
}
