//! The words for `regbankselect`.

use super::post_select::ABANDONED;
use super::{Scene, capitalised, count};
use crate::mir::target::Bank;
use crate::mir::{InstId, Reg};
use crate::passes::aarch64::{BankFacts, Ground, Mapped, Repaired, Side, Widened};
use crate::passes::{DecisionId, Trace};

fn label(bank: Bank) -> String {
    bank.name().to_uppercase()
}

/// Such as "an FPR".
fn one(bank: Bank) -> String {
    format!(
        "{} {}",
        if bank == Bank::Fpr { "an" } else { "a" },
        label(bank)
    )
}

pub(super) fn headline(trace: &Trace, id: DecisionId, facts: BankFacts) -> String {
    let function = &trace.function;
    let subject = trace.subject_name(id);
    let opcode = trace[id]
        .subject
        .map_or("", |inst| function.opcode_name(inst));
    match facts {
        BankFacts::Skip { .. } => "skipped: failedISel".to_owned(),
        BankFacts::Plan { choices, .. } => format!("plan {}", count(choices, "choice")),
        BankFacts::Map { verdict, .. } => {
            let banks = match verdict {
                Mapped::Gpr => "needs GPR",
                Mapped::Fpr => "needs FPR",
                Mapped::Mixed => "needs both",
                Mapped::Selected => "left alone",
            };
            format!("{opcode} {subject} {banks}")
        }
        BankFacts::Choose { verdict, value, .. } => {
            format!(
                "{opcode} {} → {}",
                function.reg_name(value),
                label(verdict.bank())
            )
        }
        BankFacts::Repair {
            value, from, to, ..
        } => {
            format!(
                "copy {} {}→{}",
                function.reg_name(value),
                label(from),
                label(to)
            )
        }
        BankFacts::Widen { value, .. } => format!("widen {}", function.reg_name(value)),
        BankFacts::Tally { weighted, .. } => format!("total: {}", count(weighted, "weighted copy")),
        BankFacts::PhiInput {
            value, from, to, ..
        } => {
            format!(
                "PHI input {} {}→{}",
                function.reg_name(value),
                label(from),
                label(to)
            )
        }
    }
}

pub(super) fn explain(scene: &Scene, facts: BankFacts) -> String {
    let subject = capitalised(&scene.subject());
    match facts {
        BankFacts::Skip { .. } => ABANDONED.to_owned(),
        BankFacts::Plan {
            choices,
            copies,
            llvm22_copies,
            all_uses_copies,
            ..
        } => format!(
            "The function has {} between the banks. global makes them all at once, as a minimum cut, counting a copy \
             ten times for each loop around it. That leaves {}; llvm22 leaves {llvm22_copies}, and all-uses {all_uses_copies}.",
            count(choices, "free choice"),
            count(copies, "weighted copy")
        ),
        BankFacts::Map {
            follows: Some(source),
            ..
        } => {
            let place = scene
                .function
                .bank(source)
                .map(|bank| format!(", {}", one(bank)))
                .unwrap_or_default();
            format!(
                "{subject} passes on {}{place}, and its result takes the same bank.",
                scene.reg(source)
            )
        }
        BankFacts::Map { verdict, .. } => match verdict {
            Mapped::Gpr => {
                format!(
                    "{subject} is mapped to GPRs, as integers and addresses are, whatever surrounds it."
                )
            }
            Mapped::Fpr => {
                format!(
                    "{subject} is mapped to FPRs, as floats, vectors and wide values are, whatever surrounds it."
                )
            }
            Mapped::Mixed => {
                format!(
                    "{subject} has operands in both banks, and its opcode and types fix which goes where."
                )
            }
            Mapped::Selected => {
                format!("{subject} is not a generic instruction, so it has no banks to assign.")
            }
        },
        BankFacts::Choose {
            verdict,
            value,
            ground,
            seen,
            decider,
            stopped_at,
            copies_if_gpr,
            copies_if_fpr,
            llvm_bank,
            ..
        } => {
            let name = scene.reg(value);
            let is_flipped = scene.trace[scene.id].is_flipped;
            let is_result = scene.trace[scene.id]
                .subject
                .and_then(|inst| scene.function[inst].result())
                == Some(value.into());
            let wanted = if is_flipped { verdict.other() } else { verdict };
            let mut sentences = vec![format!(
                "{subject} could have {} in either bank.",
                if is_result { "its result" } else { &name }
            )];
            match (copies_if_gpr.zip(copies_if_fpr), llvm_bank) {
                (Some((gpr, fpr)), Some(llvm_bank)) => sentences.push(format!(
                    "With every other choice as planned, a GPR costs {} here and an FPR {fpr}. llvm22 takes {}.",
                    count(gpr, "weighted copy"),
                    one(llvm_bank)
                )),
                _ => {
                    sentences.push(reason(scene, ground, wanted, &name, seen, decider));
                    sentences.extend(stopped_at.map(|phi| {
                        format!("The search looks past three PHIs in a row, so it stopped at {}.", scene.inst(phi))
                    }));
                }
            }
            sentences.push(match is_flipped {
                true => format!(
                    "{} would take {}; the flip takes {}.",
                    scene.trace.rule.name,
                    one(wanted.bank()),
                    one(verdict.bank())
                ),
                false => format!(
                    "So {} takes {}.",
                    scene.trace.rule.name,
                    one(verdict.bank())
                ),
            });
            sentences.join(" ")
        }
        BankFacts::Repair {
            verdict: Repaired::CopiedBefore,
            value,
            from,
            to,
            block,
        } => format!(
            "{} is in {}, but {} needs it in {}. A copy goes in front, in {}. It serves only this use.",
            scene.reg(value),
            one(from),
            scene.subject(),
            one(to),
            scene.block(block)
        ),
        BankFacts::Repair {
            value,
            from,
            to,
            block,
            ..
        } => format!(
            "{subject} writes {}, but {} is {} already. It writes a new register, and a copy follows in {}.",
            one(from),
            scene.reg(value),
            one(to),
            scene.block(block)
        ),
        BankFacts::Widen {
            verdict,
            value,
            bits,
        } => format!(
            "{} has {bits} bits, but a lane is filled from a whole 32-bit GPR. {}",
            scene.reg(value),
            if verdict == Widened::Constant {
                "It is a constant, so it is made again at that size."
            } else {
                "It is extended first."
            }
        ),
        BankFacts::Tally {
            repairs,
            phi_inputs,
            weighted,
            other_copies,
            ..
        } => format!(
            "Every value has a bank. That took {}, and left {} in another bank than their PHI. Counted ten times for \
             each loop around them, they make {weighted}. The count leaves out {} of the input that now cross banks.",
            count(repairs, "repair copy"),
            count(phi_inputs, "input"),
            count(other_copies, "copy")
        ),
        BankFacts::PhiInput {
            value,
            from,
            to,
            block,
            ..
        } => format!(
            "{} is in {}, and {} is in {}. The pass adds no copy for a PHI's input, but one appears later, in {}.",
            scene.reg(value),
            one(from),
            scene.subject(),
            one(to),
            scene.block(block)
        ),
    }
}

pub(super) fn no_bank(scene: &Scene, reg: Reg) -> String {
    format!(
        "llc fails here. {} needs a bank for {}, and none holds it. mirstep stops.",
        capitalised(&scene.subject()),
        scene.reg(reg)
    )
}

fn reason(
    scene: &Scene,
    ground: Ground,
    side: Side,
    name: &str,
    seen: u32,
    decider: Option<InstId>,
) -> String {
    let witness = scene.inst(decider);
    let looked_at = count(seen, "instruction");
    let place = one(side.bank());
    match ground {
        Ground::Atomic => "Atomic loads exist only for GPRs.".into(),
        Ground::IrType => {
            "The IR accesses this address as floating point, which settles it before any user is seen.".into()
        }
        Ground::NoIrType => {
            "The IR does not access this address as floating point, and an indexed load looks no further.".into()
        }
        Ground::FpUse => {
            format!(
                "The search of its users saw {looked_at}, and {witness} points to floating point. One such sign is enough."
            )
        }
        Ground::NoFpUse | Ground::Unused | Ground::AllUsesFp if seen == 0 => "Nothing uses it.".into(),
        Ground::NoFpUse => format!("The search of its users saw {looked_at}, and none points to floating point."),
        Ground::Unused => "Only PHIs use it, and they lead to no other use.".into(),
        Ground::AllUsesFp => format!("The search of its users saw {looked_at}, and every use is floating point."),
        Ground::OtherUse => {
            format!("An FPR needs every use to be floating point. The search saw {looked_at}, and {witness} is not.")
        }
        Ground::FpSource => format!("It comes from {witness}, which writes an FPR."),
        Ground::NoFpSource if decider.is_none() => format!("Nothing defines {name}."),
        Ground::NoFpSource => format!("It comes from {witness}, which LLVM does not count as floating point."),
        Ground::WhereItIs => format!("Reading {name} where it is, in {place}, needs no copy."),
        Ground::FirstInput => format!(
            "A PHI follows the first of its inputs that has a bank yet, whatever uses it. That one is in {place}{}.",
            decider.map(|_| format!(", from {witness}")).unwrap_or_default()
        ),
        Ground::Majority | Ground::Minority => format!(
            "Its two values and its users have three votes, and {} for floating point.",
            if ground == Ground::Majority { "at least two are" } else { "at most one is" }
        ),
        Ground::Loaded => format!("It comes from {witness}, and the two may become one LD1R."),
        Ground::Constants => "Every lane is an integer constant, and selection matches those in GPRs.".into(),
        Ground::Width => format!("At its size, selection handles it only in {place}."),
        Ground::Habit => "LLVM does not look at what uses such a value.".into(),
        Ground::Cheapest => "The plan has it so.".into(),
    }
}
