//! Phase 1: one walk over the function, which settles the easy cases and lists the rest.

use super::chain::Chains;
use super::classes::{Direction, is_whole_wave_mark, only_forwards};
use super::{Behaviour, Fixer, InputFix, SgprFacts};
use crate::mir::target::amdgpu::{class, op};
use crate::mir::target::{Bank, OperandName, Trait};
use crate::mir::{InstId, RegOperand, Text, VReg};
use crate::passes::record::{Step, operands};

#[derive(Default)]
pub struct Found {
    pub chains: Chains,
    pub copies_to_vgprs: Vec<InstId>,
    pub sequences: Vec<InstId>,
    pub phis: Vec<InstId>,
    /// Their scale operands fit only the low VGPRs, so they are legalised again at the end.
    pub scaled_wmmas: Vec<InstId>,
}

impl Fixer<'_, '_> {
    pub(super) fn scan(&mut self) -> Step<Found> {
        let mut found = Found::default();
        let mut place = 0;
        while let Some(&block) = self.editor.layout.get(place) {
            let mut next = self.editor.insts_of(block).next();
            while let Some(inst) = next {
                let follower = self.editor.next(inst);
                self.editor.focus_on(inst);
                self.visit(inst, &mut found)?;
                // When LLVM erases the instruction under its cursor it advances twice, and misses one.
                let cursor = if self.editor.block_of(inst).is_some() {
                    Some(inst)
                } else {
                    follower
                };
                next = cursor.and_then(|inst| self.editor.next(inst));
            }
            place += 1;
        }
        Ok(found)
    }

    fn visit(&mut self, inst: InstId, found: &mut Found) -> Step {
        let opcode = self.editor[inst].opcode;
        let acts_as_copy =
            is_whole_wave_mark(opcode) && !self.editor.does(Behaviour::WholeWaveMarksForward);
        if opcode == op::COPY || acts_as_copy {
            self.visit_copy(inst, found)?;
        } else if only_forwards(opcode) {
            self.give_scalar_inputs(inst, &mut found.chains)?;
            match opcode {
                op::PHI => found.phis.push(inst),
                op::REG_SEQUENCE => found.sequences.push(inst),
                _ => {}
            }
        } else if opcode == op::V_WRITELANE_B32 {
            self.fix_writelane(inst)?;
        } else if self.editor[inst].is(Trait::WMMA)
            && self.editor[inst].named(OperandName::SCALE_SRC0).is_some()
            && self.editor.does(Behaviour::RelegalizesScaledWmmas)
        {
            found.scaled_wmmas.push(inst);
        }
        Ok(())
    }

    fn visit_copy(&mut self, copy: InstId, found: &mut Found) -> Step {
        match self.editor.banks_crossed(copy) {
            Direction::ScalarToVector => {
                if !self.make_copy_scalar(copy)? {
                    found.copies_to_vgprs.push(copy);
                }
            }
            Direction::VectorToScalar => {
                if !self.lower_special_copy(copy)? {
                    self.collect_chain(copy, &mut found.chains)?;
                }
            }
            Direction::Neither => {}
        }
        Ok(())
    }

    /// A scalar PHI or REG_SEQUENCE with a vector input hides an illegal copy. This spells it out, to be scored.
    fn give_scalar_inputs(&mut self, inst: InstId, chains: &mut Chains) -> Step {
        let result = self.editor[inst].result();
        if !result.is_some_and(|result| self.editor.is_in(result, Bank::Sgpr)) {
            return Ok(());
        }
        for index in 1..self.editor[inst].operands.len() {
            let Some(input) = self.editor[inst].operands[index].as_virtual() else {
                continue;
            };
            let needs_copy = match self.editor.class(input) {
                Some(class::VREG_1) => !self.editor.does(Behaviour::SkipsBooleanInputs),
                Some(class) => class.has_vectors(),
                None => false,
            };
            if needs_copy {
                self.give_scalar_input(inst, index, input, chains)?;
            }
        }
        Ok(())
    }

    fn give_scalar_input(
        &mut self,
        inst: InstId,
        index: usize,
        input: VReg,
        chains: &mut Chains,
    ) -> Step {
        let at = self.where_input_arrives(inst, index)?;
        let vector_class = self.editor.virtual_class(input)?;
        let scalar_class = self.editor.equivalent(vector_class, Bank::Sgpr)?;
        let constant = self.constant_in(input.into());
        let verdict = match constant {
            Some(_) => InputFix::Constant,
            None => InputFix::Copied,
        };
        let facts = SgprFacts::ScalarInput {
            verdict,
            input,
            block: at.block,
        };
        self.decide(inst, facts, |fixer| {
            let scalar = fixer.editor.new_reg(scalar_class);
            let mut draft = match constant {
                Some(constant) => fixer.scalar_move_of(constant, scalar.into())?,
                None => fixer
                    .editor
                    .draft(op::COPY, operands![RegOperand::write(scalar), input]),
            };
            if !fixer.editor.does(Behaviour::InputsKeepLocation) {
                draft.debug_location = at
                    .before
                    .map_or(Text::EMPTY, |next| fixer.editor[next].debug_location);
            }
            let made = fixer.editor.insert(at, draft);
            match constant {
                Some(constant) => {
                    fixer.drop_if_read_once(constant);
                    fixer.editor.set_reg(inst, index, scalar);
                    Ok(())
                }
                None => {
                    fixer.editor.set_reg(inst, index, scalar);
                    fixer.collect_chain(made, chains)
                }
            }
        })
    }
}
