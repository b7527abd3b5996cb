//! A lane reaches a GPR in two steps, `DUP` to an FPR and then a copy. `UMOV` does it in one.
//!
//! But if the value is copied back to an FPR, a later pass can cancel the two copies and leave only the `DUP`.
//! It cannot see through a `UMOV`. The rules differ in what they make of that.

use super::facts::{LaneFate, SelectedFacts};
use crate::mir::target::aarch64::{class, op};
use crate::mir::target::{Bank, Class, Opcode};
use crate::mir::{InstId, Reg, RegOperand, VReg};
use crate::passes::record::{Crash, Editor, Step, operands};
use crate::passes::{Kind, Role};

#[derive(Clone, Copy, PartialEq)]
pub enum FoldRule {
    UnlessCopiedOn,
    Always,
    Never,
}

struct Width {
    dup: Opcode,
    umov: Opcode,
    fpr: Class,
    gpr: Class,
}

const WIDTHS: [Width; 2] = [
    Width {
        dup: op::DUPi32,
        umov: op::UMOVvi32,
        fpr: class::FPR32,
        gpr: class::GPR32,
    },
    Width {
        dup: op::DUPi64,
        umov: op::UMOVvi64,
        fpr: class::FPR64,
        gpr: class::GPR64,
    },
];

/// False, with no decision, if this is not a copy from a lane `DUP` to a GPR.
pub fn consider(editor: &mut Editor, copy: InstId, rule: FoldRule) -> Step<bool> {
    let Some((source, result, dup, width)) = lane_copy(editor, copy) else {
        return Ok(false);
    };
    let vector = editor.reg_operand(dup, 1)?.reg;
    let lane = editor
        .operand(dup, 2)?
        .as_imm()
        .ok_or(Crash::UnexpectedOperand)?;
    let users: Vec<_> = editor
        .lists()
        .real_uses(editor, result)
        .map(|mention| mention.inst)
        .collect();
    let (user, destination) = users
        .iter()
        .find_map(|&user| Some((user, copied_on(editor, user, width)?)))
        .unzip();

    let obstacle =
        if editor.class(source) != Some(width.fpr) || editor.class(result) != Some(width.gpr) {
            Some(LaneFate::InexactClass)
        } else {
            editor
                .lists()
                .real_uses(editor, source)
                .nth(1)
                .map(|_| LaneFate::SharedDup)
        };
    let wanted = match (rule, destination) {
        (FoldRule::Never, _) => LaneFate::Kept,
        (FoldRule::Always, _) | (_, None) => LaneFate::Folded,
        (_, Some(Reg::Virtual(_))) => LaneFate::CopiedBack,
        (_, Some(Reg::Physical(_))) => LaneFate::CopiedToPhysical,
    };
    let is_flipped = obstacle.is_none() && editor.is_to_flip(Kind::Fold, copy);
    let verdict = obstacle.unwrap_or(match wanted {
        _ if !is_flipped => wanted,
        LaneFate::Folded => LaneFate::Kept,
        _ => LaneFate::Folded,
    });

    let facts = SelectedFacts::LaneFold {
        verdict,
        vector,
        lane,
        source,
        result,
        user,
        destination,
    };
    let decision = editor.open(Some(copy), facts);
    if obstacle.is_none() {
        editor.offer_flip(decision, is_flipped);
    }
    editor.give_evidence(decision, Role::ReadsLane, [dup]);
    editor.give_evidence(decision, Role::CopiesOn, user);
    editor.give_evidence(
        decision,
        Role::User,
        users.into_iter().filter(|&other| Some(other) != user),
    );
    if verdict == LaneFate::Folded {
        editor.build(
            editor.before(copy)?,
            width.umov,
            operands![RegOperand::write(result), vector, lane],
        );
        editor.erase(dup);
        editor.erase(copy);
    }
    editor.close();
    Ok(true)
}

/// The copy's source and result, and the `DUP` behind it.
fn lane_copy(editor: &Editor, copy: InstId) -> Option<(VReg, VReg, InstId, &'static Width)> {
    let result = editor[copy].result()?.as_virtual()?;
    let source = editor[copy].reg(1)?.reg.as_virtual()?;
    let dup = editor.lists().def(source)?;
    let width = WIDTHS
        .iter()
        .find(|width| width.dup == editor[dup].opcode)?;
    (editor.is_in(source, Bank::Fpr) && editor.is_in(result, Bank::Gpr))
        .then_some((source, result, dup, width))
}

/// Where a user copies the value to, if that is an FPR of the same width or any physical register.
fn copied_on(editor: &Editor, user: InstId, width: &Width) -> Option<Reg> {
    let destination = editor[user]
        .result()
        .filter(|_| editor[user].opcode == Opcode::COPY)?;
    (!destination.is_virtual() || editor.class(destination) == Some(width.fpr))
        .then_some(destination)
}

#[cfg(test)]
mod tests {
    use crate::passes::Trace;
    use crate::testing::{input, trace};

    const SAMPLE: &str = include_str!("../../../../samples/aarch64-umov-fold.mir");

    fn verdicts(trace: &Trace) -> [&'static str; 2] {
        ["fold:%4", "fold:%7"].map(|label| trace[trace.find(label).unwrap()].facts.verdict())
    }

    #[test]
    fn the_rules_differ_on_the_lane_that_is_copied_back() {
        assert_eq!(
            verdicts(&trace(SAMPLE, "llvm22")),
            ["folded", "copied-back"]
        );
        assert_eq!(
            verdicts(&trace(SAMPLE, "always-fold")),
            ["folded", "folded"]
        );
        assert_eq!(verdicts(&trace(SAMPLE, "never-fold")), ["kept", "kept"]);
    }

    #[test]
    fn a_flip_reverses_either_verdict() {
        let mut input = input(SAMPLE);
        input.settings.flips = vec!["fold:%4".into(), "fold:%7".into()];
        let flipped = input.drain_and_run(None).unwrap().remove(0);
        assert_eq!(verdicts(&flipped), ["kept", "folded"]);
        let body = flipped.function.body_text();
        assert!(
            body.contains("%3:fpr32 = DUPi32 %0, 1") && body.contains("%7:gpr32 = UMOVvi32 %0, 2"),
            "{body}"
        );
    }
}
