//! Copies, PHIs and the like work in any bank. Moving one means giving it a vector result.

use super::Scalar;
use crate::mir::target::amdgpu::{op, sub};
use crate::mir::target::{Bank, Class};
use crate::mir::{Reg, RegOperand, VReg};
use crate::passes::fix_sgpr_copies::{Behaviour, Fixer, Lowering};
use crate::passes::record::{Crash, Step};

impl Fixer<'_, '_> {
    pub(super) fn choose_forwarding(&self, scalar: Scalar) -> Step<Lowering> {
        let editor = &*self.editor;
        let source = editor.reg_operand(scalar.id, 1)?.reg;
        if scalar.opcode != op::COPY {
            return Ok(Lowering::VectorResult);
        }
        let has_vector_source = if editor.does(Behaviour::FollowsPhysicalCopies) {
            source.is_virtual()
        } else {
            editor.is_in(source, Bank::Vgpr)
        };
        if has_vector_source && let Reg::Physical(sgpr) = self.result_of(scalar)? {
            return Ok(self.choose_for_physical(scalar.id, sgpr));
        }
        let (Ok(from), to) = (editor.virtual_class(source), self.forwarded_class(scalar)?) else {
            return Ok(Lowering::VectorResult);
        };
        let has_halves = self.matches_sizes() && from.is(Bank::Vgpr);
        let is_needless = if editor.does(Behaviour::RemovesCompatibleCopies) {
            to.common_subclass(from, editor.llvm()).is_some()
        } else {
            to == from
        };
        Ok(if is_needless {
            Lowering::CopyRemoved
        } else if has_halves && editor.has_low_half_in(to, from) {
            Lowering::CopyWidened
        } else if has_halves && editor.has_low_half_in(from, to) {
            Lowering::CopyNarrowed
        } else {
            Lowering::VectorResult
        })
    }

    /// VGPRs, unless the instruction gathers values and the first of them is in AGPRs.
    fn forwarded_class(&self, scalar: Scalar) -> Step<Class> {
        let editor = &*self.editor;
        let result = self.result_of(scalar)?;
        let own = editor.class(result).ok_or(Crash::NoClass(result))?;
        let gathers = matches!(
            scalar.opcode,
            op::PHI | op::REG_SEQUENCE | op::INSERT_SUBREG
        );
        let reads_agpr = editor.is_in(editor.reg_operand(scalar.id, 1)?.reg, Bank::Agpr);
        if own.is(if reads_agpr { Bank::Agpr } else { Bank::Vgpr }) {
            return Err(Crash::NoEquivalent(own));
        }
        editor.equivalent(
            own,
            if gathers && reads_agpr {
                Bank::Agpr
            } else {
                Bank::Vgpr
            },
        )
    }

    pub(super) fn give_vector_result(&mut self, scalar: Scalar, reads_low_half: bool) -> Step {
        let old = self.result_of(scalar)?;
        let result = self.editor.new_reg(self.forwarded_class(scalar)?);
        if reads_low_half {
            self.editor.set_operand(
                scalar.id,
                1,
                self.editor.reg_operand(scalar.id, 1)?.with_part(sub::LO16),
            );
        }
        self.editor.replace_everywhere(old, result);
        self.legalize(scalar.id)?;
        self.queue_users(result)
    }

    /// Both sides would be in the same class, so the users read the source itself.
    pub(super) fn remove_copy(&mut self, scalar: Scalar) -> Step {
        let class = self.forwarded_class(scalar)?;
        let old = self.result_of(scalar)?;
        let source = self
            .editor
            .operand(scalar.id, 1)?
            .as_virtual()
            .ok_or(Crash::UnexpectedOperand)?;
        self.queue_users_of_scalar(old.as_virtual().ok_or(Crash::NoClass(old))?);
        if self.editor.does(Behaviour::RemovedCopiesKeepPart)
            && let Some(part) = self.editor.reg_operand(scalar.id, 1)?.part
        {
            for mention in self.editor.mentions(old) {
                let operand = self.editor.reg_operand(mention.inst, mention.index())?;
                let inner = operand
                    .part
                    .map_or(Some(part), |inner| inner.within(Some(part)));
                self.editor
                    .set_operand(mention.inst, mention.index(), operand.with_part(inner));
            }
        }
        if self.editor.does(Behaviour::ErasesRemovedCopies) {
            self.retire(scalar, source)?;
        } else {
            // What is left of the copy defines a register that nothing reads.
            for index in (1..self.editor[scalar.id].operands.len()).rev() {
                self.editor.remove_operand(scalar.id, index);
            }
            self.editor.set_opcode(scalar.id, op::IMPLICIT_DEF);
            self.editor.replace_everywhere(old, source);
            self.editor.set_reg(scalar.id, 0, old);
        }
        self.editor.clear_kills(source.into());
        self.editor.constrain(source, class);
        let narrows = self.editor.does(Behaviour::NarrowsReplacedSources);
        if !self.matches_sizes() && !narrows {
            return Ok(());
        }
        for mention in self.editor.lists().uses(source).collect::<Vec<_>>() {
            self.match_operand_sizes(mention.inst)?;
            let user = self.editor[mention.inst].opcode;
            if narrows
                && let Some(wanted) = self.editor.subtarget.operand_class(user, mention.index())
            {
                self.editor.constrain(source, wanted);
            }
        }
        Ok(())
    }

    fn queue_users_of_scalar(&mut self, reg: VReg) {
        for mention in self.editor.lists().uses(reg).collect::<Vec<_>>() {
            if self
                .class_needed_by(mention)
                .is_some_and(|(_, needed)| !needed.has_vectors())
            {
                self.queue(mention.inst);
            }
        }
    }

    pub(super) fn widen_copy(&mut self, scalar: Scalar) -> Step {
        let half = RegOperand::read(self.editor.reg_operand(scalar.id, 1)?.reg);
        let result = self.widen_to_32_bits(scalar.at, self.forwarded_class(scalar)?, half);
        self.replace(scalar, result, &[])
    }
}
