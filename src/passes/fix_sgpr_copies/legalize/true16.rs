//! With true16, a 16-bit value fills half a VGPR but a whole SGPR. Moving code across leaves sizes that differ.

use crate::mir::target::amdgpu::{class, op, sub};
use crate::mir::target::{Bank, Class};
use crate::mir::{InstId, Position, RegOperand, VReg};
use crate::passes::fix_sgpr_copies::{Behaviour, Fixer, OperandFix};
use crate::passes::record::{Step, operands};

impl Fixer<'_, '_> {
    pub(in crate::passes::fix_sgpr_copies) fn matches_sizes(&self) -> bool {
        self.editor.subtarget.uses_true16() && self.editor.does(Behaviour::MatchesOperandSizes)
    }

    pub(in crate::passes::fix_sgpr_copies) fn match_operand_sizes(&mut self, inst: InstId) -> Step {
        for index in 1..self.editor[inst].explicit_count() {
            self.match_operand_size(inst, index)?;
        }
        Ok(())
    }

    pub(in crate::passes::fix_sgpr_copies) fn match_operand_size(
        &mut self,
        inst: InstId,
        index: usize,
    ) -> Step {
        let editor = &*self.editor;
        if !self.matches_sizes() || index == 0 {
            return Ok(());
        }
        let (Some(read), Some(wanted)) = (
            editor[inst].reg(index),
            editor.subtarget.operand_class(editor[inst].opcode, index),
        ) else {
            return Ok(());
        };
        match editor
            .virtual_class(read.reg)
            .ok()
            .filter(|actual| actual.is(Bank::Vgpr))
        {
            Some(actual)
                if editor.has_low_half_in(actual, wanted) && read.part != Some(sub::LO16) =>
            {
                self.fix_operand(inst, index, OperandFix::LowHalf, |fixer| {
                    fixer
                        .editor
                        .set_operand(inst, index, read.with_part(sub::LO16));
                    Ok(())
                })
            }
            Some(actual)
                if !editor.has_low_half_in(actual, wanted)
                    && editor.has_low_half_in(wanted, actual) =>
            {
                self.fix_operand(inst, index, OperandFix::Widened, |fixer| {
                    let wide = fixer.widen_to_32_bits(
                        fixer.editor.before(inst)?,
                        class::VGPR_32,
                        RegOperand::read(read.reg),
                    );
                    fixer.editor.set_reg(inst, index, wide);
                    Ok(())
                })
            }
            _ => Ok(()),
        }
    }

    /// Pairs a 16-bit value with an undefined high half.
    pub(in crate::passes::fix_sgpr_copies) fn widen_to_32_bits(
        &mut self,
        at: Position,
        class: Class,
        half: RegOperand,
    ) -> VReg {
        let wide = self.editor.new_reg(class);
        let undefined = self
            .editor
            .compute(at, class::VGPR_16, op::IMPLICIT_DEF, Vec::new());
        self.editor.build(
            at,
            op::REG_SEQUENCE,
            operands![
                RegOperand::write(wide),
                half,
                sub::LO16,
                undefined,
                sub::HI16
            ],
        );
        wide
    }
}
