//! What can be said from assembly alone.

use super::Verdict;
use super::markdown::{code, names};
use crate::pipeline::assembly::Cost;
use crate::study::triage::{Case, Role, Sighting, Waterfall};

pub fn verdict(case: &Case, sighting: &Sighting) -> Verdict {
    let pass = code(case.pass.name);
    let place = format!("The assembly at line {}", sighting.line);
    if let Some(waterfall) = &sighting.waterfall {
        return of_waterfall(waterfall, &place, &pass);
    }
    if !sighting.moves.is_empty() {
        let number = match sighting.moves_in_loops {
            0 => Cost::BankMove.counted(sighting.moves.len() as u32),
            moves => Cost::BankMove.counted(moves) + " in a loop",
        };
        let mut kinds = sighting.moves.clone();
        kinds.sort();
        kinds.dedup();
        let mut verdict = Verdict::new(format!("{place} has {number}."));
        verdict.say(format!(
            "Which pass inserted the {} cannot be told from assembly. {pass} causes such moves in LLVM 22, with its \
             copies for `av_*` PHIs, and the register allocator inserts them in any version.",
            names(&kinds, 3)
        ));
        return verdict;
    }
    let mut verdict = Verdict::new("Cannot tell from assembly alone.");
    verdict.say(match sighting.readfirstlanes {
        0 => format!("{place} has no waterfall loop, AGPR move or readfirstlane, which does not clear {pass}."),
        number => format!(
            "{place} has {}. {pass} inserts one where a scalar chain reads a VGPR, and other passes do too.",
            Cost::Readfirstlane.counted(number)
        ),
    });
    verdict
}

fn of_waterfall(waterfall: &Waterfall, place: &str, pass: &str) -> Verdict {
    let role = match waterfall.role() {
        Role::Descriptor => "the descriptor",
        Role::ScalarOffset => "the scalar offset",
        Role::CallTarget => "the call's target",
        Role::Index | Role::Other => "the operand",
    };
    let mut verdict = Verdict::new(match &waterfall.subject {
        Some((name, operand)) => format!(
            "This is a waterfall loop on {role} {} of {}.",
            code(operand),
            code(name)
        ),
        None => format!("{place} is a waterfall loop."),
    });
    verdict.say("A value that must be in SGPRs is in VGPRs, so the code runs once for each value among the lanes.");
    verdict.say(match waterfall.role() {
        Role::Index => format!(
            "{pass} makes such loops, and so does the lowering of a vector's variable index."
        ),
        _ => format!("{pass} makes such loops, unless GlobalISel is in use."),
    });
    verdict.say(
        "If the value is uniform, a readfirstlane of it avoids the loop. Why it is in VGPRs, and in which versions, cannot \
         be told from assembly.",
    );
    verdict
}
