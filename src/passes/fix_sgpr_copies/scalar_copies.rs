//! A copy from an SGPR to a VGPR is legal, but needless when every user can read the SGPR itself.

use super::classes::Direction;
use super::{CopyResult, Fixer, SgprFacts};
use crate::mir::target::{Bank, Trait};
use crate::mir::{InstId, Reg};
use crate::passes::record::Step;

impl Fixer<'_, '_> {
    /// Gives the copy an SGPR result if it can, and says whether it did.
    pub(super) fn make_copy_scalar(&mut self, copy: InstId) -> Step<bool> {
        let result = self.editor.reg_operand(copy, 0)?.reg;
        let (verdict, user) = self.judge_scalar_result(copy)?;
        self.decide(
            copy,
            SgprFacts::ScalarCopy {
                verdict,
                result,
                user,
            },
            |fixer| {
                let (CopyResult::MadeScalar, Reg::Virtual(result)) = (verdict, result) else {
                    return Ok(false);
                };
                let scalar_class = fixer
                    .editor
                    .equivalent(fixer.editor.virtual_class(result)?, Bank::Sgpr)?;
                fixer.editor.set_class(result, scalar_class);
                Ok(true)
            },
        )
    }

    /// The move to the VALU may have replaced the users that refused during the scan.
    pub(super) fn retry_scalar_copy(&mut self, copy: InstId) -> Step {
        if self.editor.block_of(copy).is_some()
            && self.editor.direction(copy) == Direction::ScalarToVector
        {
            self.make_copy_scalar(copy)?;
        }
        Ok(())
    }

    /// The verdict, and the first user that refuses.
    pub(super) fn judge_scalar_result(&self, copy: InstId) -> Step<(CopyResult, Option<InstId>)> {
        let editor = &*self.editor;
        let source = editor.reg_operand(copy, 1)?;
        let (Reg::Virtual(result), Reg::Virtual(_)) =
            (editor.reg_operand(copy, 0)?.reg, source.reg)
        else {
            return Ok((CopyResult::Physical, None));
        };
        let others = editor
            .lists()
            .mentions(result)
            .filter(|at| at.inst != copy && !editor[at.inst].opcode.is_debug());
        for at in others {
            let refusal = if editor.reg_operand(at.inst, at.index())?.is_def() {
                CopyResult::Redefined
            } else if editor.block_of(at.inst) != editor.block_of(copy) {
                CopyResult::UsedInAnotherBlock
            } else if editor[at.inst].is(Trait::GENERIC) {
                CopyResult::UsedByGeneric
            } else if !editor.accepts_sgpr(at, source) {
                CopyResult::OperandRefuses
            } else {
                continue;
            };
            return Ok((refusal, Some(at.inst)));
        }
        Ok((CopyResult::MadeScalar, None))
    }
}
