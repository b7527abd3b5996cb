//! mirstep's own rule: one bank for each whole accumulator. `docs/preserve-agpr.md` says why it is correct.

mod accumulators;
mod budget;
mod choice;
mod liveness;
mod placement;
mod pressure;
#[cfg(test)]
mod same_values;

pub use budget::Budget;

use super::result_class::ResultClass;
use super::{InputClass, PhiRule, Plan};
use crate::mir::target::{Bank, Opcode, Trait};
use crate::mir::{InstId, Mention, RegFlags, RegOperand, VReg};
use crate::passes::fix_sgpr_copies::{self, AccumulatorBank, SgprFacts};
use crate::passes::record::{Editor, Step, operands};
use crate::passes::{DecisionId, Rule};
use crate::passes::{Kind, Role};
use choice::{Choice, Choices};
use placement::Placement;
use rustc_hash::FxHashMap;

pub const RULE: Rule = Rule {
    name: "preserve-agpr",
    summary: "mirstep: chooses one bank for each whole MFMA accumulator",
    run: |editor| fix_sgpr_copies::run(editor, &PreserveAgpr),
};

pub struct PreserveAgpr;

impl PhiRule for PreserveAgpr {
    fn plan(&self, editor: &Editor) -> Box<dyn Plan> {
        let Choices {
            choices,
            needs_no_agprs,
        } = choice::choose(editor, accumulators::find(editor));
        let phis = choices.iter().enumerate().flat_map(|(index, choice)| {
            choice
                .accumulator
                .phis(editor)
                .map(move |(result, _)| (result, index))
        });
        Box::new(BankPlan {
            owners: phis.collect(),
            decisions: vec![None; choices.len()],
            choices,
            needs_no_agprs,
        })
    }

    fn input_class(&self, editor: &Editor, phi: InstId) -> Step<InputClass> {
        ResultClass.input_class(editor, phi)
    }
}

/// Where nothing needs AGPRs, the freedom to use them buys nothing, so the other PHIs get VGPRs as in LLVM 22.
struct VgprInputs;

impl PhiRule for VgprInputs {
    fn input_class(&self, editor: &Editor, phi: InstId) -> Step<InputClass> {
        let own = editor.virtual_class(editor.reg_operand(phi, 0)?.reg)?;
        Ok(InputClass::OfBitsRead(if own.is(Bank::Either) {
            editor.equivalent(own, Bank::Vgpr)?
        } else {
            own
        }))
    }
}

struct BankPlan {
    choices: Vec<Choice>,
    needs_no_agprs: bool,
    /// The choice that each PHI belongs to.
    owners: FxHashMap<VReg, usize>,
    /// For each choice, the decision that carried it out.
    decisions: Vec<Option<DecisionId>>,
}

impl Plan for BankPlan {
    fn covers(&self, result: VReg) -> bool {
        self.owners.contains_key(&result)
    }

    fn needs_no_agprs(&self) -> bool {
        self.needs_no_agprs
    }

    fn successor(&self) -> Option<&'static dyn PhiRule> {
        self.needs_no_agprs.then_some(&VgprInputs)
    }

    fn carry_out_for(&mut self, editor: &mut Editor, result: VReg) -> Step {
        let Some(&index) = self.owners.get(&result) else {
            return Ok(());
        };
        match (self.decisions[index], editor.open_decision()) {
            (None, _) => self.decisions[index] = Some(decide(editor, &self.choices[index])?),
            (earlier, Some(phi)) => editor.set_cause(phi, earlier),
            _ => {}
        }
        Ok(())
    }

    fn carry_out_rest(&mut self, editor: &mut Editor) -> Step {
        let mut waiting = self
            .choices
            .iter()
            .zip(&self.decisions)
            .filter(|(_, decision)| decision.is_none());
        waiting.try_for_each(|(choice, _)| decide(editor, choice).map(drop))
    }
}

fn decide(editor: &mut Editor, choice: &Choice) -> Step<DecisionId> {
    let Choice {
        accumulator,
        width,
        reason,
        ..
    } = choice;
    let subject = accumulator.mfmas[0];
    let is_flipped = editor.is_to_flip(Kind::Accumulator, subject);
    let bank = if is_flipped {
        placement::other(choice.bank)
    } else {
        choice.bank
    };
    let [agprs, vgprs, taken] = [Bank::Agpr, Bank::Vgpr, bank].map(|bank| choice.candidate(bank));
    let switched = taken
        .placement
        .opcodes
        .iter()
        .take(accumulator.mfmas.len())
        .filter(|&&(mfma, opcode)| editor[mfma].opcode != opcode);
    let facts = SgprFacts::Accumulator {
        verdict: if bank == Bank::Agpr {
            AccumulatorBank::Agpr
        } else {
            AccumulatorBank::Vgpr
        },
        reason: *reason,
        members: accumulator.members.len() as u32,
        mfmas: accumulator.mfmas.len() as u32,
        phis: accumulator.phis(editor).count() as u32,
        width: *width,
        switched: switched.count() as u32,
        agpr_cost: agprs.placement.cost,
        vgpr_cost: vgprs.placement.cost,
        agpr_loop_moves: agprs.placement.loop_moves,
        vgpr_loop_moves: vgprs.placement.loop_moves,
        agpr_need: agprs.need,
        vgpr_need: vgprs.need,
        agpr_budget: agprs.budget,
        vgpr_budget: vgprs.budget,
        fits: taken.fits,
    };
    let decision = editor.open(Some(subject), facts);
    editor.offer_flip(decision, is_flipped);
    editor.give_evidence(
        decision,
        Role::Member,
        accumulator.members.iter().map(|&(_, def)| def),
    );
    apply(editor, &taken.placement)?;
    editor.close();
    Ok(decision)
}

fn apply(editor: &mut Editor, placement: &Placement) -> Step {
    for &(inst, opcode) in &placement.opcodes {
        if editor[inst].opcode != opcode {
            editor.set_opcode(inst, opcode);
        }
    }
    for &(reg, bank) in &placement.banks {
        if !editor.is_in(reg, bank) {
            editor.set_class(reg, editor.equivalent(editor.virtual_class(reg)?, bank)?);
        }
    }
    placement
        .copies
        .iter()
        .try_for_each(|&(at, bank)| copy_operand(editor, at, bank))
}

fn copy_operand(editor: &mut Editor, at: Mention, bank: Bank) -> Step {
    let (read, mut position) = (
        editor.reg_operand(at.inst, at.index())?,
        editor.before(at.inst)?,
    );
    if editor[at.inst].is(Trait::TERMINATOR) {
        position = editor.before_terminators(position.block);
    }
    let source = RegOperand::read(read.reg)
        .with_part(read.part)
        .with(read.flags & RegFlags::UNDEF);
    let class = editor.equivalent(editor.class_read(read)?, bank)?;
    let copy = editor.compute(position, class, Opcode::COPY, operands![source]);
    editor.set_operand(at.inst, at.index(), read.renamed(copy).with_part(None));
    Ok(())
}
