//! mirstep's own rule: one bank for each whole accumulator. `docs/preserve-agpr.md` says why it is correct.

mod accumulators;
mod choice;
mod placement;
mod pressure;
mod rotation;
#[cfg(test)]
mod same_values;
mod stretches;

use super::result_class::ResultClass;
use super::{InputClass, PhiRule, Plan};
use crate::mir::target::{Bank, Opcode, Trait};
use crate::mir::{InstId, Mention, RegFlags, RegOperand, VReg};
use crate::passes::fix_sgpr_copies::{self, AccumulatorBank, BankReason, SgprFacts};
use crate::passes::record::{Editor, Step, operands};
use crate::passes::{DecisionId, Rule};
use crate::passes::{Kind, Role};
use choice::{Choice, Choices};
use placement::Placement;
use rustc_hash::FxHashMap;

pub const RULE: Rule = Rule {
    name: "preserve-agpr",
    summary: "mirstep: chooses one bank for each whole MFMA accumulator",
    is_sound: true,
    run: |editor| fix_sgpr_copies::run(editor, &PreserveAgpr),
};

pub struct PreserveAgpr;

impl PhiRule for PreserveAgpr {
    fn plan(&self, editor: &Editor) -> Box<dyn Plan> {
        let Choices {
            choices,
            needs_no_agprs,
        } = choice::choose(editor, accumulators::find(editor));
        let mut owners = FxHashMap::default();
        for (index, choice) in choices.iter().enumerate() {
            for (result, _) in choice.accumulator.phis(editor) {
                owners.insert(result, index);
            }
        }
        let is_to_flip =
            |choice: &Choice| editor.is_to_flip(Kind::Accumulator, choice.accumulator.mfmas[0]);
        Box::new(BankPlan {
            owners,
            flips: choices.iter().map(is_to_flip).collect(),
            decisions: vec![None; choices.len()],
            choices,
            needs_no_agprs,
        })
    }

    fn input_class(&self, editor: &Editor, phi: InstId) -> Step<InputClass> {
        ResultClass.input_class(editor, phi)
    }
}

/// The inputs of a PHI that may be in either bank go to VGPRs, as in LLVM 22.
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
    /// For each choice, whether it is to be reversed.
    flips: Vec<bool>,
    /// For each choice, the decision that carried it out.
    decisions: Vec<Option<DecisionId>>,
}

impl BankPlan {
    /// `None` if the accumulator is left open. Flipped, such a one goes in VGPRs.
    fn bank(&self, index: usize) -> Option<Bank> {
        let choice = &self.choices[index];
        match (choice.is_left_open, self.flips[index]) {
            (false, false) => Some(choice.bank),
            (false, true) => Some(placement::other(choice.bank)),
            (true, false) => None,
            (true, true) => Some(Bank::Vgpr),
        }
    }

    fn decide(&mut self, editor: &mut Editor, index: usize) -> Step {
        let choice = &self.choices[index];
        let accumulator = &choice.accumulator;
        let bank = self.bank(index);
        let decision = editor.open(Some(accumulator.mfmas[0]), facts(editor, choice, bank));
        editor.offer_flip(decision, self.flips[index]);
        let members = accumulator.members.iter().map(|&(_, def)| def);
        editor.give_evidence(decision, Role::Member, members);
        if let Some(bank) = bank {
            apply(editor, &choice.candidate(bank).placement)?;
        }
        editor.close();
        self.decisions[index] = Some(decision);
        Ok(())
    }
}

impl Plan for BankPlan {
    fn covers(&self, result: VReg) -> bool {
        let owner = self.owners.get(&result);
        owner.is_some_and(|&index| self.bank(index).is_some())
    }

    fn needs_no_agprs(&self) -> bool {
        self.needs_no_agprs
    }

    fn rule_for(&self, result: VReg) -> Option<&'static dyn PhiRule> {
        let leans_to_vgprs = match self.owners.get(&result) {
            // Where nothing needs AGPRs, the freedom to use them buys nothing.
            None => self.needs_no_agprs,
            Some(&index) => {
                let Choice { reason, bank, .. } = self.choices[index];
                // Inputs in VGPRs keep a later pass from moving the PHIs away from MFMAs that are in VGPR form.
                let is_pinned = reason == BankReason::Unsure && bank == Bank::Vgpr;
                self.bank(index).is_none() && (is_pinned || reason == BankReason::Rotates)
            }
        };
        leans_to_vgprs.then_some(&VgprInputs)
    }

    fn carry_out_for(&mut self, editor: &mut Editor, result: VReg) -> Step {
        let Some(&index) = self.owners.get(&result) else {
            return Ok(());
        };
        match (self.decisions[index], editor.open_decision()) {
            (None, _) => self.decide(editor, index)?,
            (earlier, Some(phi)) => editor.set_cause(phi, earlier),
            _ => {}
        }
        Ok(())
    }

    fn carry_out_rest(&mut self, editor: &mut Editor) -> Step {
        for index in 0..self.choices.len() {
            if self.decisions[index].is_none() {
                self.decide(editor, index)?;
            }
        }
        Ok(())
    }
}

fn facts(editor: &Editor, choice: &Choice, bank: Option<Bank>) -> SgprFacts {
    let accumulator = &choice.accumulator;
    let agprs = choice.candidate(Bank::Agpr);
    let vgprs = choice.candidate(Bank::Vgpr);
    let taken = bank.map(|bank| choice.candidate(bank));
    let opcodes = taken.into_iter().flat_map(|taken| &taken.placement.opcodes);
    let switched = opcodes
        .take(accumulator.mfmas.len())
        .filter(|&&(mfma, opcode)| editor[mfma].opcode != opcode);
    SgprFacts::Accumulator {
        verdict: match bank {
            Some(Bank::Agpr) => AccumulatorBank::Agpr,
            Some(_) => AccumulatorBank::Vgpr,
            None => AccumulatorBank::Open,
        },
        reason: choice.reason,
        members: accumulator.members.len() as u32,
        mfmas: accumulator.mfmas.len() as u32,
        phis: accumulator.phis(editor).count() as u32,
        width: choice.width,
        switched: switched.count() as u32,
        agpr_cost: agprs.placement.cost,
        vgpr_cost: vgprs.placement.cost,
        agpr_loop_moves: agprs.placement.loop_moves,
        vgpr_loop_moves: vgprs.placement.loop_moves,
        agpr_need: agprs.need,
        vgpr_need: vgprs.need,
        agpr_budget: agprs.budget,
        vgpr_budget: vgprs.budget,
        fits: taken.map_or(agprs.fits || vgprs.fits, |taken| taken.fits),
        was_left_open: choice.is_left_open,
    }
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
    for &(at, bank) in &placement.copies {
        copy_operand(editor, at, bank)?;
    }
    Ok(())
}

fn copy_operand(editor: &mut Editor, at: Mention, bank: Bank) -> Step {
    let read = editor.reg_operand(at.inst, at.index())?;
    let mut position = editor.before(at.inst)?;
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
