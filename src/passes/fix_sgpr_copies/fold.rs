//! Phase 6: a scalar REG_SEQUENCE that is only copied to VGPRs is built in VGPRs instead.
//!
//! Each piece then has its own copy, which a later pass can replace with a constant.

use super::classes::Direction;
use super::{CopyResult, Fixer, Folding, SgprFacts};
use crate::mir::target::Bank;
use crate::mir::target::amdgpu::{class, op};
use crate::mir::{InstId, Reg, RegFlags, RegOperand};
use crate::passes::record::{Step, operands};

impl Fixer<'_, '_> {
    pub(super) fn fold_copy_into_sequence(&mut self, sequence: InstId) -> Step {
        self.editor.focus_on(sequence);
        let (verdict, user) = self.judge_fold(sequence)?;
        self.decide(
            sequence,
            SgprFacts::Fold { verdict, user },
            |fixer| match (verdict, user) {
                (Folding::CopyMadeScalar, Some(copy)) => fixer.make_copy_scalar(copy).map(drop),
                (Folding::Folded, Some(copy)) => fixer.build_in_vectors(sequence, copy),
                _ => Ok(()),
            },
        )
    }

    fn judge_fold(&self, sequence: InstId) -> Step<(Folding, Option<InstId>)> {
        let editor = &*self.editor;
        let result = editor.reg_operand(sequence, 0)?.reg;
        let (Reg::Virtual(result), true) = (result, editor.is_in(result, Bank::Sgpr)) else {
            return Ok((Folding::AlreadyVector, None));
        };
        let mut uses = editor.lists().uses(result).map(|mention| mention.inst);
        let (Some(user), None) = (uses.next(), uses.next()) else {
            return Ok((Folding::NotOneUse, None));
        };
        let verdict = if editor.direction(user) != Direction::ScalarToVector
            || !editor.reg_operand(user, 0)?.reg.is_virtual()
        {
            Folding::NotCopiedToVgpr
        } else if self.judge_scalar_result(user)?.0 == CopyResult::MadeScalar {
            Folding::CopyMadeScalar
        } else if editor.reg_operand(user, 1)?.part.is_some() {
            Folding::PartCopied
        } else {
            Folding::Folded
        };
        Ok((verdict, Some(user)))
    }

    fn build_in_vectors(&mut self, sequence: InstId, copy: InstId) -> Step {
        let editor = &mut *self.editor;
        let at = editor.before(sequence)?;
        let vector = editor.reg_operand(copy, 0)?.reg;
        editor.erase(copy);
        editor.set_reg(sequence, 0, vector);
        for index in (1..editor[sequence].explicit_count()).step_by(2) {
            let input = editor.reg_operand(sequence, index)?;
            let scalar_class = editor.class_read(input)?;
            let mut piece = editor.compute(
                at,
                editor.equivalent(scalar_class, Bank::Vgpr)?,
                op::COPY,
                operands![input],
            );
            // An SGPR reaches an AGPR only by way of a VGPR.
            if editor.is_in(vector, Bank::Agpr) {
                let agpr_class = editor.equivalent(scalar_class, Bank::Agpr)?;
                let opcode = if agpr_class == class::AGPR_32 {
                    op::V_ACCVGPR_WRITE_B32_e64
                } else {
                    op::COPY
                };
                piece = editor.compute(
                    at,
                    agpr_class,
                    opcode,
                    operands![RegOperand::read(piece).with(RegFlags::KILLED)],
                );
            }
            editor.set_reg(sequence, index, piece);
        }
        Ok(())
    }
}
