//! The words for `si-fix-sgpr-copies`, apart from its lowerings and PHIs.

use super::{Scene, capitalised, count, lowerings, phis};
use crate::mir::Reg;
use crate::passes::fix_sgpr_copies::*;
use crate::passes::{DecisionId, Facts, Trace};

pub fn headline(trace: &Trace, id: DecisionId, facts: SgprFacts) -> String {
    let name = name_in_code(trace, id);
    let reg = |reg: Reg| trace.function.reg_name(reg);
    match facts {
        SgprFacts::Skip {
            verdict: Skipped::GlobalIsel,
        } => "skipped: GlobalISel".to_owned(),
        SgprFacts::Skip {
            verdict: Skipped::Unoptimised,
        } => "M0 skipped at -O0".to_owned(),
        SgprFacts::ScalarCopy {
            verdict: CopyResult::MadeScalar,
            result,
            ..
        } => {
            format!("copy {} made scalar", reg(result))
        }
        SgprFacts::ScalarCopy { result, .. } => format!("copy {} stays vector", reg(result)),
        SgprFacts::SpecialCopy {
            verdict, result, ..
        } => {
            let fate = match verdict {
                Special::ReadIntoM0 => "→ readfirstlane",
                Special::Constant | Special::ConstantIntoPhysical => "→ constant",
                Special::LeftIllegal => "left illegal",
                Special::PhysicalSource | Special::AgprSource => "→ VALU",
            };
            format!("copy {} {fate}", reg(result))
        }
        SgprFacts::ScalarInput { input, .. } => format!("input {} to an SGPR", reg(input.into())),
        SgprFacts::Writelane {
            verdict: LaneWrite::Inlined | LaneWrite::ThroughM0,
        } => {
            format!("writelane {name} fixed")
        }
        SgprFacts::Writelane { .. } => format!("writelane {name} is legal"),
        SgprFacts::Chain {
            verdict: Collected::Collected,
            result,
            ..
        } => format!("illegal copy {} found", reg(result)),
        SgprFacts::Chain { result, .. } => format!("copy {} seen before", reg(result)),
        SgprFacts::Score { verdict, score, .. } | SgprFacts::Rescore { verdict, score, .. } => {
            let again = if matches!(facts, SgprFacts::Rescore { .. }) {
                "now "
            } else {
                ""
            };
            format!(
                "{name} {again}scores {score} → {}",
                if verdict == Choice::Valu {
                    "VALU"
                } else {
                    "readfirstlane"
                }
            )
        }
        SgprFacts::MoveToValu {
            verdict, opcode, ..
        } => lowerings::headline(&name, verdict, opcode),
        SgprFacts::SccLink {
            verdict: SccFix::CopyRemoved,
        } => format!("SCC copy {name} removed"),
        SgprFacts::SccLink { .. } => format!("{name} follows by SCC"),
        SgprFacts::Legalize {
            verdict, operand, ..
        } => {
            format!("{} {}", operand.name(), lowerings::fix_headline(verdict))
        }
        SgprFacts::Waterfall { value, .. } => format!("waterfall for {}", reg(value)),
        SgprFacts::VectorInput {
            verdict,
            input,
            block,
            ..
        } => match verdict {
            InputFix::Kept => format!("{} needs no copy", reg(input.into())),
            InputFix::Constant => format!("constant in {}", trace.function.block_name(block)),
            InputFix::Copied => format!("copy in {}", trace.function.block_name(block)),
        },
        SgprFacts::Readfirstlane { .. } => format!("readfirstlane for {name}"),
        SgprFacts::SccCopy {
            verdict: SccDirection::FromScc,
            other,
        } => format!("SCC into {}", reg(other)),
        SgprFacts::SccCopy { other, .. } => format!("{} into SCC", reg(other)),
        SgprFacts::Fold {
            verdict: Folding::Folded,
            ..
        } => format!("sequence {name} folded"),
        SgprFacts::Fold { .. } => format!("sequence {name} not folded"),
        SgprFacts::Phi {
            verdict, result, ..
        } => match verdict {
            PhiFate::Scalar => format!("PHI {} is scalar", reg(result.into())),
            PhiFate::LeftAlone => format!("PHI {} left alone", reg(result.into())),
            PhiFate::Legalized => {
                format!(
                    "PHI {}  {}",
                    reg(result.into()),
                    count(trace.inserted_by(id).count(), "copy")
                )
            }
        },
        SgprFacts::AgprUses { verdict, .. } => {
            format!(
                "all uses AGPRs? {}",
                if matches!(verdict, AgprTest::MadeAgpr | AgprTest::AlreadyAgpr) {
                    "yes"
                } else {
                    "no"
                }
            )
        }
        SgprFacts::Accumulator { verdict, .. } => match verdict {
            AccumulatorBank::Agpr => format!("accumulator {name} → AGPRs"),
            AccumulatorBank::Vgpr => format!("accumulator {name} → VGPRs"),
            AccumulatorBank::Open => format!("accumulator {name} left open"),
        },
        SgprFacts::M0Write { value, .. } => format!("M0 = {value} {}", trace[id].facts.verdict()),
    }
}

/// What a decision's subject defines. An id names a copy that the pass wrote for a PHI after that PHI, but the code does not.
fn name_in_code(trace: &Trace, id: DecisionId) -> String {
    let subject = trace[id].subject;
    if subject.is_some_and(|inst| trace.is_inserted(inst)) {
        for cause in trace.causes(id) {
            if let Facts::Sgpr(SgprFacts::Chain { result, .. }) = trace[cause].facts
                && trace[cause].subject == subject
            {
                return trace.function.reg_name(result);
            }
        }
    }
    trace.subject_name(id)
}

pub(super) fn explain(scene: &Scene, facts: SgprFacts) -> String {
    match facts {
        SgprFacts::Skip { verdict: Skipped::GlobalIsel } => {
            "The function is marked `selected: true`, so it came from GlobalISel, which chooses banks itself and leaves no \
             illegal copies. The pass does nothing to it."
                .to_owned()
        }
        SgprFacts::Skip { verdict: Skipped::Unoptimised } => "At -O0 the writes of M0 are neither merged nor moved.".to_owned(),
        SgprFacts::ScalarCopy { verdict, result, user } => scalar_copy(verdict, &scene.reg(result), &scene.inst(user)),
        SgprFacts::SpecialCopy { verdict, source, result } => special_copy(verdict, &scene.reg(source), &scene.reg(result)),
        SgprFacts::ScalarInput { verdict, input, block } => {
            let fix = match verdict {
                InputFix::Constant => "It holds a constant, so that constant is made again in an SGPR",
                _ => "That hides an illegal copy. To have it scored like any other, the copy is written out",
            };
            let subject = capitalised(&scene.subject());
let input = scene.reg(input);
            format!("{subject} has a scalar result, but its input {input} is a vector. {fix} in {}.", scene.block(block))
        }
        SgprFacts::Writelane { verdict } => writelane(verdict).to_owned(),
        SgprFacts::Chain { verdict: Collected::Collected, source, result } => format!(
            "{} has a value for each lane and {} has one for the whole wave, so no instruction can make this copy. The pass \
             notes its chain, the scalar instructions that depend on it, and will score it once the scan is over.",
            scene.reg(source),
            scene.reg(result)
        ),
        SgprFacts::Chain { result, .. } => format!(
            "The scan has reached the copy to {} that it made earlier for a PHI. Its chain is noted already. Noting it again \
             would make the copy its own sibling.",
            scene.reg(result)
        ),
        SgprFacts::Score { .. } | SgprFacts::Rescore { .. } => score(scene, facts),
        SgprFacts::MoveToValu { verdict, opcode, vector_opcode } => lowerings::explain(scene, verdict, opcode, vector_opcode),
        SgprFacts::SccLink { verdict } => lowerings::scc_link(scene, verdict),
        SgprFacts::Legalize { verdict, opcode, operand, value, bus_limit } => lowerings::fix(scene, verdict, opcode, operand, value, bus_limit),
        SgprFacts::Waterfall { opcode, operand, value, second_value, saves_scc, .. } => {
            let also = second_value.map(|second| format!(" (and so is its offset, {})", scene.reg(second))).unwrap_or_default();
            format!(
                "{} needs its operand {} in SGPRs, but {} is in VGPRs{also}, which hold a value for each lane. So it goes in a \
                 waterfall loop: read the first lane's value, run it for the lanes that share that value, switch those off, \
                 and repeat, up to {} times.{}",
                opcode.name(),
                operand.name(),
                scene.reg(value),
                scene.function.subtarget.wave_size,
                if saves_scc { " SCC is still needed afterwards, so it is saved and restored." } else { "" }
            )
        }
        SgprFacts::VectorInput { verdict, input, from, to, block } => phis::input(scene, verdict, input, [from, to], block),
        SgprFacts::Readfirstlane { verdict, source, bits } => {
            let how = match verdict {
                LaneRead::OneRead => "one V_READFIRSTLANE_B32".to_owned(),
                LaneRead::Widened => "one V_READFIRSTLANE_B32, after its 16 bits are widened to 32 with an undefined high half".to_owned(),
                LaneRead::ReadPerChannel => format!("{} of V_READFIRSTLANE_B32, one for each 32 of its {bits} bits", bits / 32),
            };
            format!(
                "The chain stays scalar, so {} is read from the first active lane with {how}. That is right only if every lane \
                 holds the same value.",
                scene.reg(source)
            )
        }
        SgprFacts::SccCopy { verdict: SccDirection::FromScc, other } => format!(
            "SCC is one bit, and {} is a lane mask. The copy becomes a select of all ones or zero, so that every lane gets the bit.",
            scene.reg(other)
        ),
        SgprFacts::SccCopy { other, .. } => format!(
            "{} is a lane mask, and SCC is one bit. The copy becomes an AND with EXEC, which sets SCC if any active lane is set.",
            scene.reg(other)
        ),
        SgprFacts::Fold { verdict, user } => fold(verdict, &scene.inst(user)),
        SgprFacts::Phi { verdict, result, class, needs_no_agprs } => phis::phi(scene, verdict, result, class, needs_no_agprs),
        SgprFacts::AgprUses { verdict, result, refused_by } => phis::agpr_test(scene, verdict, result, refused_by),
        SgprFacts::Accumulator { .. } => phis::accumulators::explain(scene, facts),
        SgprFacts::M0Write { verdict, value, other } => match (verdict, other) {
            (M0Fate::Merged, _) => format!("M0 holds {value} already on every path to here, so this write is erased."),
            (M0Fate::Hoisted, _) => {
                format!("Two branches both set M0 to {value}, with no other write in the way. One write moves above them both.")
            }
            (M0Fate::Raised, Some(_)) => format!("This write of {value} moves up, to just below {}, which it cannot pass.", scene.inst(other)),
            (M0Fate::Raised, None) => format!("This write of {value} moves up as far as it may, so that M0 is ready early."),
            (M0Fate::Stays, Some(_)) => format!("This write of {value} is needed, and cannot move up past {}.", scene.inst(other)),
            (M0Fate::Stays, None) => format!("This write of {value} is needed, and is at the top of its block already."),
        },
    }
}

fn score(scene: &Scene, facts: SgprFacts) -> String {
    let Some(Score {
        verdict,
        source,
        chain,
        copies_back,
        siblings,
        readfirstlanes,
        score,
        threshold,
    }) = scene.trace[scene.id].facts.score()
    else {
        return String::new();
    };
    let copy = format!(
        "The copy {}, which reads {},",
        name_in_code(scene.trace, scene.id),
        scene.reg(source)
    );
    let opening = match (facts, scene.trace[scene.id].cause) {
        (SgprFacts::Rescore { .. }, Some(cause)) => format!(
            "Its sibling {} is moving to the VALU with what they share. {copy} now",
            name_in_code(scene.trace, cause)
        ),
        _ => copy,
    };
    let floor = if copies_back + siblings + readfirstlanes > chain {
        " (it never goes below 0)"
    } else {
        ""
    };
    let standing = match score.checked_sub(threshold) {
        None => format!(
            "{} short of the threshold of {threshold}",
            threshold - score
        ),
        Some(0) => format!("just at the threshold of {threshold}"),
        Some(margin) => format!("{margin} above the threshold of {threshold}"),
    };
    let link = if scene.trace[scene.id].is_flipped {
        "but the verdict is flipped:"
    } else {
        "so"
    };
    let outcome = if verdict == Choice::Valu {
        "the chain moves to the VALU"
    } else {
        "the copy becomes a readfirstlane and the chain stays scalar"
    };
    if scene.form == super::Form::WithTables {
        return [
            format!("{opening} scores {score}, {standing}, {link} {outcome}."),
            format!("    {chain:>2}  scalar instructions in its chain"),
            format!("  − {copies_back:>2}  copies back to VGPRs"),
            format!("  − {siblings:>2}  siblings"),
            format!("  − {readfirstlanes:>2}  readfirstlanes"),
            format!("  = {score:>2}  score{floor}"),
        ]
        .join("\n");
    }
    format!(
        "{opening} feeds a chain of {}. The penalties are {} back to VGPRs, {} and {}. Score: {chain} − {copies_back} − {siblings} − \
         {readfirstlanes} = {score}{floor}. That is {standing}, {link} {outcome}.",
        count(chain, "scalar instruction"),
        count(copies_back, "copy"),
        count(siblings, "sibling"),
        count(readfirstlanes, "readfirstlane"),
    )
}

fn scalar_copy(verdict: CopyResult, result: &str, user: &str) -> String {
    let reason = match verdict {
        CopyResult::MadeScalar => {
            return format!(
                "This copies an SGPR to {result}, but every user can read an SGPR itself. So {result} becomes an SGPR, which saves a move."
            );
        }
        CopyResult::Physical => {
            "one end of it is a physical register, whose bank is fixed".to_owned()
        }
        CopyResult::Redefined => format!("{user} writes it too"),
        CopyResult::UsedInAnotherBlock => {
            format!("{user} is in another block, where other lanes may be active")
        }
        CopyResult::UsedByGeneric => format!("{user} does not say which banks it accepts"),
        CopyResult::OperandRefuses => {
            format!("{user} needs a vector there, or has no room left on the constant bus")
        }
    };
    format!(
        "This copy from an SGPR to {result} is legal. It would be needless if every user could read the SGPR, but {reason}."
    )
}

fn special_copy(verdict: Special, source: &str, result: &str) -> String {
    match verdict {
        Special::ReadIntoM0 => {
            format!(
                "M0 cannot become a VGPR, so it gets the first active lane of {source}, whatever the others hold."
            )
        }
        Special::ConstantIntoPhysical | Special::Constant => {
            format!(
                "{source} only holds a constant, so the copy becomes a scalar move of that constant into {result}."
            )
        }
        Special::LeftIllegal => format!(
            "{result} is a physical SGPR and cannot become a VGPR. LLVM has no fix for this and leaves the illegal copy of {source}, \
             on which the compile fails later."
        ),
        Special::PhysicalSource => format!(
            "{source} is a physical vector register. Such a copy is never scored: {result} and its chain move to the VALU."
        ),
        Special::AgprSource => format!(
            "{source} is an AGPR, which a readfirstlane cannot read. So {result} and its chain move to the VALU, with no score."
        ),
    }
}

fn writelane(verdict: LaneWrite) -> &'static str {
    match verdict {
        LaneWrite::WideBus => {
            "On this CPU the constant bus carries two SGPRs, so V_WRITELANE_B32 may take both its value and its lane from SGPRs."
        }
        LaneWrite::AtMostOneSgpr => {
            "V_WRITELANE_B32 reads at most one SGPR besides M0, which the constant bus allows."
        }
        LaneWrite::Inlined => {
            "V_WRITELANE_B32 reads two SGPRs, but the constant bus carries one. One of them holds an inline constant, which takes its place."
        }
        LaneWrite::ThroughM0 => {
            "V_WRITELANE_B32 reads two SGPRs, but the constant bus carries one. The lane number goes through M0, which does not count here."
        }
    }
}

fn fold(verdict: Folding, user: &str) -> String {
    let reason = match verdict {
        Folding::Folded => {
            return format!(
                "This scalar REG_SEQUENCE is used only by {user}. So it is built in vector registers directly, and each piece gets \
                 its own copy, which a later pass may replace with a constant."
            );
        }
        Folding::CopyMadeScalar => format!("its one user, {user}, can simply stay scalar"),
        Folding::AlreadyVector => "this one has a vector result already".to_owned(),
        Folding::NotOneUse => "this one does not have exactly one use".to_owned(),
        Folding::NotCopiedToVgpr => format!("this one is used by {user}"),
        Folding::PartCopied => format!("{user} copies only a part of this one"),
    };
    format!(
        "A scalar REG_SEQUENCE that is only copied to VGPRs is built in VGPRs instead. Nothing is folded here: {reason}."
    )
}
