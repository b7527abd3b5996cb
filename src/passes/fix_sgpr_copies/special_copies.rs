//! Copies to an SGPR that are settled without a score: physical registers, AGPRs and constants.

use super::{Behaviour, Fixer, SgprFacts, Special};
use crate::mir::target::amdgpu::{class, op, reg};
use crate::mir::target::{Bank, Opcode, OperandName, Trait};
use crate::mir::{Inst, InstId, Operand, Reg, RegOperand, VReg};
use crate::passes::record::{Crash, Step, operands};

/// A constant that was put in a vector register.
#[derive(Clone, Copy)]
pub struct VectorConstant {
    holder: VReg,
    mov: InstId,
    value: Operand,
}

impl Fixer<'_, '_> {
    /// False for an ordinary copy, which is left for scoring.
    pub(super) fn lower_special_copy(&mut self, copy: InstId) -> Step<bool> {
        let result = self.editor.reg_operand(copy, 0)?.reg;
        let read = self.editor.reg_operand(copy, 1)?;
        let source = read.reg;
        let at = self.editor.before(copy)?;
        let facts = |verdict| SgprFacts::SpecialCopy {
            verdict,
            source,
            result,
        };

        if result == Reg::Physical(reg::M0) {
            self.editor.virtual_class(source)?;
            self.decide(copy, facts(Special::ReadIntoM0), |fixer| {
                let first_lane = fixer.editor.new_reg(class::SREG_32_XM0);
                fixer.read_one_channel(at, first_lane.into(), read);
                let mut scalar = read.renamed(first_lane);
                if fixer.editor.does(Behaviour::NarrowsReadfirstlaneSources) {
                    scalar.part = None;
                }
                fixer.editor.set_operand(copy, 1, scalar);
                Ok(())
            })?;
        } else if !result.is_virtual()
            && let Some(constant) = self.constant_in(source)
        {
            self.decide(copy, facts(Special::ConstantIntoPhysical), |fixer| {
                let scalar_move = fixer.scalar_move_of(constant, result)?;
                fixer.editor.insert(at, scalar_move);
                fixer.drop_if_read_once(constant);
                fixer.editor.erase(copy);
                Ok(())
            })?;
        } else if !(result.is_virtual()
            || source.is_virtual() && self.editor.does(Behaviour::FollowsPhysicalCopies))
        {
            self.editor.note(copy, facts(Special::LeftIllegal));
        } else if !source.is_virtual() || self.editor.is_in(source, Bank::Agpr) {
            let verdict = if source.is_virtual() {
                Special::AgprSource
            } else {
                Special::PhysicalSource
            };
            self.decide(copy, facts(verdict), |fixer| {
                fixer.queue(copy);
                fixer.move_queued_to_valu()
            })?;
            // A waterfall loop around a call takes in the copies of the call's sequence.
            if self
                .editor
                .block_of(copy)
                .is_some_and(|block| block != at.block)
            {
                self.editor.focus_on(copy);
                return Err(Crash::EndlessScan);
            }
        } else if self.editor[copy].opcode == op::COPY
            && let Some((scalar_move, value)) = self.foldable_constant(read)?
        {
            self.decide(copy, facts(Special::Constant), |fixer| {
                fixer.editor.set_operand(copy, 1, value);
                fixer.editor.set_opcode(copy, scalar_move);
                Ok(())
            })?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn foldable_constant(&self, read: RegOperand) -> Step<Option<(Opcode, i64)>> {
        // In a fragment the definition exists, but is not shown.
        if self.editor.gaps.lacks_lines && self.editor.def(read.reg).is_none() {
            return Ok(None);
        }
        let def = &self.editor[self
            .editor
            .def(read.reg)
            .ok_or(Crash::NoDefinition(read.reg))?];
        let scalar_move = match def.opcode {
            _ if read.part.is_some() => None,
            op::V_MOV_B32_e32 => Some(op::S_MOV_B32),
            op::AV_MOV_B32_IMM_PSEUDO if self.editor.does(Behaviour::FoldsEitherBankConstants) => {
                Some(op::S_MOV_B32)
            }
            op::V_MOV_B64_PSEUDO => Some(op::S_MOV_B64_IMM_PSEUDO),
            op::V_MOV_B64_e32 if self.editor.does(Behaviour::RebuildsWideConstants) => {
                Some(op::S_MOV_B64_IMM_PSEUDO)
            }
            _ => None,
        };
        Ok(scalar_move.zip(def.named(OperandName::SRC0).and_then(Operand::as_imm)))
    }

    pub(super) fn constant_in(&self, reg: Reg) -> Option<VectorConstant> {
        let mov = self
            .editor
            .def(reg)
            .filter(|&def| self.editor[def].is(Trait::MOVE_IMMEDIATE))?;
        let value = self.editor[mov]
            .named(OperandName::SRC0)
            .filter(|value| value.as_reg().is_none())?;
        Some(VectorConstant {
            holder: reg.as_virtual()?,
            mov,
            value,
        })
    }

    /// An instruction that makes the constant again, in an SGPR.
    pub(super) fn scalar_move_of(&self, constant: VectorConstant, scalar: Reg) -> Step<Inst> {
        let opcode = match self.editor.virtual_class(constant.holder)?.bits() {
            64 if self.editor.does(Behaviour::RebuildsWideConstants) => op::S_MOV_B64_IMM_PSEUDO,
            64 => op::S_MOV_B64,
            _ => op::S_MOV_B32,
        };
        Ok(self
            .editor
            .draft(opcode, operands![RegOperand::write(scalar), constant.value]))
    }

    /// The vector constant goes if the read that is being replaced is its only one.
    pub(super) fn drop_if_read_once(&mut self, constant: VectorConstant) {
        if self.editor.lists().uses(constant.holder).nth(1).is_none() {
            self.editor.erase(constant.mov);
        }
    }
}
