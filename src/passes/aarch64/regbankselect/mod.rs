//! `regbankselect`, in its fast mode.
//!
//! A generic `s32` may be an integer or a float, and this pass must guess which. It visits each instruction once,
//! definitions first. `mapping` says which bank each operand needs, and which operands could take either.
//! For those, `guess` holds LLVM's heuristics, and `global` the rival that solves for all of them at once.
//! `repair` then copies each value that is not in the bank where it is needed.

pub mod facts;
mod global;
mod guess;
mod mapping;
mod repair;
mod search;
mod tally;
#[cfg(test)]
mod tests;
mod value_type;

use super::{Abandoned, is_abandoned};
use crate::mir::target::aarch64::op;
use crate::mir::target::{Arch, Bank, Trait};
use crate::mir::{Cfg, InstId, Reg, VReg};
use crate::passes::record::{Crash, DecisionId, Editor, Step};
use crate::passes::{Kind, Role};
use crate::passes::{Pass, Rule};
use facts::{BankFacts, Ground, Mapped, Side};
use global::Plan;
use guess::LoadRule;
use mapping::{Choice, Mapping, Need};
use rustc_hash::FxHashMap;

pub static PASS: Pass = Pass {
    name: "regbankselect",
    arch: Arch::AArch64,
    phases: &["assign"],
    rule_of: |_| "llvm22",
    rules: &[
        Rule {
            name: "llvm22",
            summary: "Loads into an FPR if any use is floating point",
            is_sound: true,
            run: |editor| run(editor, LoadRule::AnyUse, |_| None),
        },
        Rule {
            name: "all-uses",
            summary: "Loads into an FPR only if every use is floating point",
            is_sound: true,
            run: |editor| run(editor, LoadRule::AllUses, |_| None),
        },
        Rule {
            name: "global",
            summary: "Chooses all banks at once, for the fewest loop-weighted copies between them",
            is_sound: true,
            run: |editor| run(editor, LoadRule::AnyUse, global::plan),
        },
    ],
};

struct Selector<'e, 'a> {
    editor: &'e mut Editor<'a>,
    load_rule: LoadRule,
    plan: Option<Plan>,
    /// The decision that gave each register its bank.
    given_by: FxHashMap<VReg, DecisionId>,
    visits: Vec<Visit>,
}

/// What was asked of one instruction, and which side was taken if there was a choice.
struct Visit {
    inst: InstId,
    mapping: Mapping,
    side: Option<Side>,
    /// The operands that got their bank here. The others had one already.
    assigned: Vec<usize>,
}

fn run(
    editor: &mut Editor,
    load_rule: LoadRule,
    make_plan: fn(&mut Editor) -> Option<Plan>,
) -> Step {
    if is_abandoned(editor) {
        editor.open(
            None,
            BankFacts::Skip {
                verdict: Abandoned::FailedIsel,
            },
        );
    } else {
        let input_size = editor.inst_capacity();
        let plan = make_plan(editor);
        let mut selector = Selector::new(editor, load_rule, plan);
        selector.visit_all()?;
        tally::open(selector.editor, input_size, &selector.given_by);
    }
    editor.set_property("regBankSelected");
    editor.close();
    Ok(())
}

impl<'e, 'a> Selector<'e, 'a> {
    fn new(editor: &'e mut Editor<'a>, load_rule: LoadRule, plan: Option<Plan>) -> Self {
        Selector {
            editor,
            load_rule,
            plan,
            given_by: FxHashMap::default(),
            visits: Vec::new(),
        }
    }

    fn visit_all(&mut self) -> Step {
        for block in Cfg::of(self.editor).reverse_postorder {
            let insts: Vec<_> = self.editor.insts_of(block).collect();
            for inst in insts {
                self.visit(inst)?;
            }
        }
        Ok(())
    }

    fn visit(&mut self, inst: InstId) -> Step {
        self.editor.focus_on(inst);
        let opcode = self.editor[inst].opcode;
        let is_selected = !opcode.is(Trait::GENERIC) && !opcode.is(Trait::PRE_ISEL);
        if is_selected || matches!(opcode, op::INLINEASM | op::INLINEASM_BR | op::IMPLICIT_DEF) {
            self.editor.note(
                inst,
                BankFacts::Map {
                    verdict: Mapped::Selected,
                    opcode,
                    follows: None,
                },
            );
            return Ok(());
        }

        let mapping = Mapping::of(self.editor, inst)?;
        if mapping.needs.is_empty() {
            return Ok(());
        }
        let side = match mapping.choice {
            Some(choice) => Some(self.open_choice(inst, choice)),
            None => {
                self.open_fixed(inst, &mapping);
                None
            }
        };
        let mut assigned = Vec::new();
        for &(index, reg, need) in &mapping.needs {
            let bank = match need {
                Need::Fixed(bank) => bank,
                Need::Chosen => side.map_or(Bank::Gpr, Side::bank),
                Need::SameAs(source) => self.editor.bank(source).ok_or(Crash::NoClass(source))?,
            };
            let is_hint = matches!(need, Need::SameAs(_)) && opcode != op::COPY;
            if self.provide(inst, index, reg, bank, is_hint)? {
                assigned.push(index);
            }
        }
        self.editor.close();
        self.visits.push(Visit {
            inst,
            mapping,
            side,
            assigned,
        });
        Ok(())
    }

    fn open_fixed(&mut self, inst: InstId, mapping: &Mapping) {
        let all_in = |bank| {
            mapping
                .needs
                .iter()
                .all(|&(.., need)| need == Need::Fixed(bank))
        };
        let follows = mapping.needs.iter().find_map(|&(.., need)| need.source());
        let verdict = match follows.and_then(|source| self.editor.bank(source)) {
            Some(Bank::Gpr) => Mapped::Gpr,
            Some(Bank::Fpr) => Mapped::Fpr,
            _ if all_in(Bank::Gpr) => Mapped::Gpr,
            _ if all_in(Bank::Fpr) => Mapped::Fpr,
            _ => Mapped::Mixed,
        };
        let decision = self.editor.open(
            Some(inst),
            BankFacts::Map {
                verdict,
                opcode: self.editor[inst].opcode,
                follows,
            },
        );
        self.editor
            .set_cause(decision, follows.and_then(|source| self.giver(source)));
    }

    fn open_choice(&mut self, inst: InstId, choice: Choice) -> Side {
        let guess = guess::guess(self.editor, inst, choice, self.load_rule);
        let planned = self
            .plan
            .as_ref()
            .and_then(|plan| Some((plan.decision, *plan.choices.get(&inst)?)));
        let (wanted, ground) = planned.map_or((guess.side, guess.ground), |(_, planned)| {
            (planned.side, Ground::Cheapest)
        });
        let is_flipped = choice.is_free && self.editor.is_to_flip(Kind::Bank, inst);
        let verdict = if is_flipped { wanted.other() } else { wanted };

        let search = guess.search;
        let facts = BankFacts::Choose {
            verdict,
            opcode: self.editor[inst].opcode,
            value: choice.value,
            ground,
            seen: search.seen.len() as u32,
            decider: guess.decider,
            stopped_at: search.stopped_at,
            copies_if_gpr: planned.map(|(_, planned)| planned.copies_if_gpr),
            copies_if_fpr: planned.map(|(_, planned)| planned.copies_if_fpr),
            llvm_bank: planned.map(|(_, planned)| planned.llvm_side.bank()),
        };
        let followed = guess
            .decider
            .and_then(|decider| self.giver(self.editor[decider].result()?));
        let decision = self.editor.open(Some(inst), facts);
        if choice.is_free {
            self.editor.offer_flip(decision, is_flipped);
        }
        self.editor
            .set_cause(decision, planned.map(|(plan, _)| plan).or(followed));
        for inst in search.seen {
            let role = match Some(inst) {
                seen if seen == guess.decider => Role::Decided,
                seen if seen == search.stopped_at => Role::DepthLimit,
                _ => Role::Seen,
            };
            self.editor.give_evidence(decision, role, [inst]);
        }
        verdict
    }

    fn giver(&self, reg: Reg) -> Option<DecisionId> {
        self.given_by.get(&reg.as_virtual()?).copied()
    }
}
