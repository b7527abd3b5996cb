//! The words for the bank that `preserve-agpr` gives an accumulator.

use crate::analysis::explain::{Scene, count};
use crate::passes::fix_sgpr_copies::{AccumulatorBank, BankReason, SgprFacts};
use crate::passes::{DecisionId, Facts, Trace};

/// What one bank would mean for the accumulator.
#[derive(Clone, Copy)]
struct Side {
    name: &'static str,
    cost: u64,
    loop_moves: u32,
    need: u32,
    budget: u32,
}

/// The bank that the rule preferred, then the other one. A flip does not change their order.
fn sides(trace: &Trace, id: DecisionId) -> Option<(BankReason, [Side; 2])> {
    let Facts::Sgpr(SgprFacts::Accumulator {
        verdict,
        reason,
        agpr_cost,
        vgpr_cost,
        agpr_loop_moves,
        vgpr_loop_moves,
        agpr_need,
        vgpr_need,
        agpr_budget,
        vgpr_budget,
        ..
    }) = trace[id].facts
    else {
        return None;
    };
    let agprs = Side {
        name: "AGPRs",
        cost: agpr_cost,
        loop_moves: agpr_loop_moves,
        need: agpr_need,
        budget: agpr_budget,
    };
    let vgprs = Side {
        name: "VGPRs",
        cost: vgpr_cost,
        loop_moves: vgpr_loop_moves,
        need: vgpr_need,
        budget: vgpr_budget,
    };
    Some((
        reason,
        if (verdict == AccumulatorBank::Agpr) != trace[id].is_flipped && !is_left_open(trace, id) {
            [agprs, vgprs]
        } else {
            [vgprs, agprs]
        },
    ))
}

/// By the rule, whether or not that is flipped.
fn is_left_open(trace: &Trace, id: DecisionId) -> bool {
    matches!(
        trace[id].facts,
        Facts::Sgpr(SgprFacts::Accumulator {
            was_left_open: true,
            ..
        })
    )
}

fn why_open(reason: BankReason) -> &'static str {
    match reason {
        BankReason::Rotates => {
            "its parts trade places on each trip, and not all of it fits in VGPRs, where that is cheaper"
        }
        BankReason::Occupancy => "moving it to VGPRs would cost a wave of occupancy",
        BankReason::NothingFits => {
            "both banks are full, so the register allocator has to choose what to spill"
        }
        _ => {
            "a loop feeds it from AGPRs and needs it in VGPRs, and the rule cannot tell what later passes will make of that"
        }
    }
}

/// Such as "in AGPRs, because…". `None` for a decision of another kind.
pub fn verdict(trace: &Trace, id: DecisionId) -> Option<String> {
    let (reason, [ours, theirs]) = sides(trace, id)?;
    if is_left_open(trace, id) {
        let why = why_open(reason);
        return Some(match trace[id].is_flipped {
            false => format!("wherever the register allocator puts it, because {why}"),
            true => format!(
                "in VGPRs, because the verdict is flipped. The rule left it open, because {why}"
            ),
        });
    }
    let moves = count(ours.loop_moves, "bank move");
    let why = match reason {
        BankReason::NoLoopMoves => "no loop has to move it to the other bank".to_owned(),
        BankReason::OnlyForm => {
            format!("on this CPU its MFMAs cannot keep a sum in {}", theirs.name)
        }
        BankReason::NoDearer if ours.loop_moves == 0 => {
            format!("{} would cost no less", theirs.name)
        }
        BankReason::NoDearer => {
            format!("{} would save nothing on its {moves} in loops", theirs.name)
        }
        BankReason::Cheaper if theirs.loop_moves == 0 => {
            format!(
                "that costs {} instead of {}, and it fits",
                ours.cost, theirs.cost
            )
        }
        BankReason::Cheaper => format!(
            "that leaves {moves} in loops instead of {}, and it fits",
            theirs.loop_moves
        ),
        BankReason::OverBudget if theirs.need > theirs.budget => {
            format!(
                "it would take {} {} where the budget is {}",
                theirs.need, theirs.name, theirs.budget
            )
        }
        BankReason::OverBudget => format!("other accumulators have taken the {}", theirs.name),
        BankReason::Rotates => {
            "its parts trade places on each trip, and VGPRs move two at a time".to_owned()
        }
        BankReason::NothingFits => {
            "both banks are full, and in that form the register allocator may still give it AGPRs"
                .to_owned()
        }
        BankReason::Unsure => why_open(reason).to_owned(),
        BankReason::Occupancy => format!("{} would cost a wave of occupancy", theirs.name),
    };
    Some(match trace[id].is_flipped {
        false => format!("in {}, because {why}", ours.name),
        true => {
            format!(
                "in {}, because the verdict is flipped. The rule chose {}, because {why}",
                theirs.name, ours.name
            )
        }
    })
}

pub(in crate::analysis::explain) fn explain(scene: &Scene, facts: SgprFacts) -> String {
    let trace = scene.trace;
    let id = scene.id;
    let (
        SgprFacts::Accumulator {
            members,
            mfmas,
            phis,
            width,
            switched,
            fits,
            ..
        },
        Some((_, sides)),
        Some(verdict),
    ) = (facts, sides(trace, id), verdict(trace, id))
    else {
        return String::new();
    };
    let [ours, theirs] = sides.map(|Side { name, cost, loop_moves, need, budget }| {
        format!(
            "In {name} it costs {cost} ({} in loops), with about {need} live of a budget of {budget}.",
            count(loop_moves, "bank move")
        )
    });
    let mut sentences = vec![
        format!(
            "This accumulator is {} wide, and runs through {}, {} and {} in all.",
            count(width, "register"),
            count(mfmas, "MFMA"),
            count(phis, "PHI"),
            count(members, "virtual register")
        ),
        format!("It goes {verdict}."),
        ours,
        theirs,
        "A cost counts bank moves, times 10 for each loop around them.".to_owned(),
    ];
    let taken = sides[usize::from(trace[id].is_flipped && !is_left_open(trace, id))];
    if switched > 0 {
        sentences.push(format!(
            "The opcode of {} changes to the form for {}.",
            count(switched, "MFMA"),
            taken.name
        ));
    }
    if !fits && !is_left_open(trace, id) {
        sentences.push(format!(
            "That is over the budget for {}, so llc may move some of it to the other bank, or spill.",
            taken.name
        ));
    }
    sentences.join(" ")
}
