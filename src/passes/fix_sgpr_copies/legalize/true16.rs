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
        if !self.matches_sizes() {
            return Ok(());
        }
        for index in 0..self.editor[inst].explicit_count() {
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
        let knows_parts = editor.does(Behaviour::MatchesSizesEverywhere);
        if !self.matches_sizes() || (index == 0 && !knows_parts) {
            return Ok(());
        }
        let Some(read) = editor[inst]
            .reg(index)
            .filter(|read| !(knows_parts && read.is_def()))
        else {
            return Ok(());
        };
        let Some(wanted) = editor.subtarget.operand_class(editor[inst].opcode, index) else {
            return Ok(());
        };
        let Some(whole) = editor
            .virtual_class(read.reg)
            .ok()
            .filter(|class| class.is(Bank::Vgpr))
        else {
            return Ok(());
        };

        if editor.has_low_half_in(whole, wanted) {
            let names_a_half = read.part == Some(sub::LO16) || (knows_parts && read.part.is_some());
            if names_a_half {
                return Ok(());
            }
            return self.fix_operand(inst, index, OperandFix::LowHalf, |fixer| {
                fixer
                    .editor
                    .set_operand(inst, index, read.with_part(sub::LO16));
                Ok(())
            });
        }

        let part = read.part.filter(|_| knows_parts);
        let actual = whole.part(part, editor.llvm());
        if !actual.is_some_and(|actual| editor.has_low_half_in(wanted, actual)) {
            return Ok(());
        }
        self.fix_operand(inst, index, OperandFix::Widened, |fixer| {
            let half = RegOperand::read(read.reg).with_part(part);
            let wide = fixer.widen_to_32_bits(fixer.editor.before(inst)?, class::VGPR_32, half);
            fixer
                .editor
                .set_operand(inst, index, read.renamed(wide).with_part(None));
            Ok(())
        })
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
