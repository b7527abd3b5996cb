//! Phase 1: one walk over the function, which settles the easy cases and lists the rest.

use super::chain::Chains;
use super::classes::{Direction, only_forwards};
use super::{Fixer, InputFix, SgprFacts};
use crate::mir::target::amdgpu::{class, op};
use crate::mir::target::{Bank, OperandName, Trait};
use crate::mir::{InstId, VReg};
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
        match self.editor[inst].opcode {
            op::COPY => match self.editor.direction(inst) {
                Direction::ScalarToVector if !self.make_copy_scalar(inst)? => {
                    found.copies_to_vgprs.push(inst)
                }
                Direction::VectorToScalar if !self.lower_special_copy(inst)? => {
                    self.collect_chain(inst, &mut found.chains)?
                }
                _ => {}
            },
            op::V_WRITELANE_B32 => self.fix_writelane(inst)?,
            opcode if only_forwards(opcode) => {
                self.give_scalar_inputs(inst, &mut found.chains)?;
                found.phis.extend((opcode == op::PHI).then_some(inst));
                found
                    .sequences
                    .extend((opcode == op::REG_SEQUENCE).then_some(inst));
            }
            opcode
                if opcode.is(Trait::WMMA) && opcode.position(OperandName::SCALE_SRC0).is_some() =>
            {
                found.scaled_wmmas.push(inst);
            }
            _ => {}
        }
        Ok(())
    }

    /// A scalar PHI or REG_SEQUENCE with a vector input hides an illegal copy. This spells it out, to be scored.
    fn give_scalar_inputs(&mut self, inst: InstId, chains: &mut Chains) -> Step {
        if !self.editor[inst]
            .result()
            .is_some_and(|result| self.editor.is_in(result, Bank::Sgpr))
        {
            return Ok(());
        }
        for index in 1..self.editor[inst].operands.len() {
            let is_vector = |&input: &VReg| {
                self.editor
                    .class(input)
                    .is_some_and(|class| class.has_vectors() && class != class::VREG_1)
            };
            if let Some(input) = self.editor[inst].operands[index]
                .as_virtual()
                .filter(is_vector)
            {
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
        let scalar_class = self
            .editor
            .equivalent(self.editor.virtual_class(input)?, Bank::Sgpr)?;
        let constant = self.constant_in(input.into());
        let verdict = if constant.is_some() {
            InputFix::Constant
        } else {
            InputFix::Copied
        };
        self.decide(
            inst,
            SgprFacts::ScalarInput {
                verdict,
                input,
                block: at.block,
            },
            |fixer| {
                if let Some(constant) = constant {
                    let scalar = fixer.editor.new_reg(scalar_class);
                    fixer.rebuild_constant(constant, at, scalar.into())?;
                    fixer.editor.set_reg(inst, index, scalar);
                    return Ok(());
                }
                let scalar = fixer
                    .editor
                    .compute(at, scalar_class, op::COPY, operands![input]);
                fixer.editor.set_reg(inst, index, scalar);
                fixer
                    .editor
                    .def(scalar.into())
                    .map_or(Ok(()), |copy| fixer.collect_chain(copy, chains))
            },
        )
    }
}
