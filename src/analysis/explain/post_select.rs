//! The words for `aarch64-post-select-optimize`.

use super::{Scene, capitalised};
use crate::mir::target::{Bank, Class, Opcode};
use crate::mir::{InstId, Reg};
use crate::passes::aarch64::{CopyFate, FlagsFate, LaneFate, SelectedFacts};
use crate::passes::{DecisionId, Trace};

pub(super) const ABANDONED: &str = "The function is marked failedISel: GlobalISel has given it up, so the pass leaves its instructions alone.";

pub(super) fn headline(trace: &Trace, id: DecisionId, facts: SelectedFacts) -> String {
    let subject = trace.subject_name(id);
    match facts {
        SelectedFacts::Skip { .. } => "skipped: failedISel".to_owned(),
        SelectedFacts::Flags {
            verdict,
            opcode,
            plain_opcode,
            ..
        } => match (verdict, plain_opcode) {
            (FlagsFate::Live, _) => format!("flags of {subject} are read"),
            (_, Some(plain)) => format!("{subject} {} → {}", opcode.name(), plain.name()),
            (FlagsFate::MarkedDead, _) => format!("flags of {subject} marked dead"),
            _ => format!("flags of {subject} already dead"),
        },
        SelectedFacts::ClassCopy {
            verdict, result, ..
        } => {
            let fate = match verdict {
                CopyFate::Removed | CopyFate::Narrowed => "removed",
                CopyFate::Physical => "kept: physical",
                CopyFate::Subregister => "kept: subregister",
                CopyFate::SameClass => "kept: same class",
                CopyFate::Unrelated => "kept: unrelated classes",
                CopyFate::SharedSource => "kept: shared source",
                CopyFate::TooFewRegisters => "kept: small class",
            };
            format!("copy {} {fate}", trace.function.reg_name(result))
        }
        SelectedFacts::LaneFold { verdict, .. } => {
            let fate = match verdict {
                LaneFate::Folded => "folded into UMOV",
                LaneFate::CopiedBack => "not folded: copied back",
                LaneFate::CopiedToPhysical => "not folded: copied out",
                LaneFate::Kept => "not folded",
                LaneFate::SharedDup => "not folded: shared DUP",
                LaneFate::InexactClass => "not folded: other class",
            };
            format!("lane {subject} {fate}")
        }
    }
}

pub(super) fn explain(scene: &Scene, facts: SelectedFacts) -> String {
    match facts {
        SelectedFacts::Skip { .. } => ABANDONED.to_owned(),
        SelectedFacts::Flags {
            verdict,
            plain_opcode,
            reader,
            ..
        } => flags(scene, verdict, plain_opcode, reader),
        SelectedFacts::ClassCopy {
            verdict,
            source,
            result,
            from,
            to,
        } => copy(scene, verdict, [source, result], [from, to]),
        SelectedFacts::LaneFold {
            verdict,
            vector,
            lane,
            source,
            result,
            user,
            destination,
        } => {
            let vector = scene.reg(vector);
            let source = scene.reg(source);
            let result = scene.reg(result);
            let outcome = fold(scene, verdict, [&source, &result], user.zip(destination));
            format!(
                "Lane {lane} of {vector} goes to the FPR {source}, and from there to the GPR {result}. {outcome}"
            )
        }
    }
}

fn flags(scene: &Scene, fate: FlagsFate, plain: Option<Opcode>, reader: Option<InstId>) -> String {
    let outcome = match (fate, plain, reader) {
        (FlagsFate::Live, _, Some(reader)) => format!("{} reads them, so it stays as it is.", scene.inst(reader)),
        (FlagsFate::Live, ..) => "they are live into a later block, so it stays as it is.".to_owned(),
        (_, Some(plain), _) => format!("nothing reads them, so it becomes {}, which sets none.", plain.name()),
        (FlagsFate::MarkedDead, ..) => {
            "nothing reads them. It has no form without flags, so they are marked dead, which frees later passes to \
             move or merge it."
                .to_owned()
        }
        _ => "nothing reads them. They are marked dead already.".to_owned(),
    };
    format!(
        "{} sets the flags in NZCV, and {outcome}",
        capitalised(&scene.subject())
    )
}

fn copy(scene: &Scene, fate: CopyFate, regs: [Reg; 2], classes: [Option<Class>; 2]) -> String {
    let [source, result] = regs.map(|reg| scene.reg(reg));
    let [from, to] = classes.map(|class| class.map_or("no class", Class::name));
    let narrowing = format!("{source} is {from}, which includes {to}, the class of {result}.");
    match fate {
        CopyFate::Removed => format!(
            "{result} is {to}, which includes {from}, the class of {source}. Its users can read {source} itself, so the copy goes."
        ),
        CopyFate::Narrowed => {
            format!(
                "{narrowing} Only this copy reads {source}, so it becomes {to} and the copy goes."
            )
        }
        CopyFate::SharedSource => {
            format!(
                "{narrowing} But {source} has other uses, so it is not narrowed and the copy stays."
            )
        }
        CopyFate::TooFewRegisters => {
            format!(
                "{narrowing} But {to} has too few registers to narrow {source} to, so the copy stays."
            )
        }
        CopyFate::Physical => {
            format!("The copy from {source} to {result} involves a physical register, so it stays.")
        }
        CopyFate::Subregister => {
            format!("{result} is a copy of only a part of {source}, so the copy stays.")
        }
        CopyFate::SameClass => {
            format!(
                "{source} and {result} are both {to}. The pass leaves such copies to the coalescer."
            )
        }
        CopyFate::Unrelated => {
            format!(
                "{source} is {from} and {result} is {to}. Neither class includes the other, so the copy stays."
            )
        }
    }
}

fn fold(
    scene: &Scene,
    fate: LaneFate,
    [source, result]: [&str; 2],
    onward: Option<(InstId, Reg)>,
) -> String {
    let chooser = if scene.trace[scene.id].is_flipped {
        "The flip"
    } else {
        scene.trace.rule.name
    };
    let returns = onward.filter(|&(_, destination)| scene.function.is_in(destination, Bank::Fpr));
    match (fate, returns, onward) {
        (LaneFate::SharedDup, ..) => {
            format!("{source} has other uses, so its DUP must stay and a UMOV would save nothing.")
        }
        (LaneFate::InexactClass, ..) => {
            format!(
                "The fold needs {source} and {result} to have exactly the classes of a DUP and a UMOV, and they do not."
            )
        }
        (LaneFate::Folded, Some((user, _)), _) => format!(
            "{chooser} folds the two into one UMOV, although {} takes {result} back to an FPR. No later pass removes \
             that round trip through a GPR.",
            scene.inst(user)
        ),
        (LaneFate::Folded, ..) => {
            format!("Nothing copies {result} back to an FPR, and one UMOV replaces both steps.")
        }
        (LaneFate::Kept, ..) => {
            format!("One UMOV could do both steps. {chooser} keeps the DUP and the copy.")
        }
        (_, Some((user, _)), _) => format!(
            "But {} takes {result} back to an FPR. A later pass can cancel the two copies and keep only the DUP, \
             which it could not do after a fold. So {chooser} does not fold.",
            scene.inst(user)
        ),
        (.., onward) => format!(
            "But {} copies {result} to a physical register. {chooser} refuses every such copy, even one that stays in \
             the GPRs, so it does not fold.",
            scene.inst(onward.map(|(user, _)| user))
        ),
    }
}
