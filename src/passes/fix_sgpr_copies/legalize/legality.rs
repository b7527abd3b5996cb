//! Which operands an instruction can take. Nothing here edits.

use crate::mir::target::amdgpu::{class, feature, op, reg};
use crate::mir::target::{Bank, FreeConstants, Generation, Opcode, OperandName, Trait};
use crate::mir::{Inst, InstId, Mention, Operand, Reg, RegFlags, RegOperand};
use crate::passes::fix_sgpr_copies::Behaviour;
use crate::passes::record::Editor;

impl Editor<'_> {
    pub(super) fn fits(&self, opcode: Opcode, index: usize, operand: Operand) -> bool {
        let (Some(operand), Some(wanted)) = (
            operand.as_reg(),
            self.subtarget.operand_class(opcode, index),
        ) else {
            return false;
        };
        let llvm = self.llvm();
        if let Reg::Physical(reg) = operand.reg {
            return reg.is_in(wanted, llvm);
        }
        let Some(class) = self.class(operand.reg) else {
            return false;
        };
        let suitable = match operand.part {
            Some(_) => self
                .subtarget
                .widest(class)
                .with_part_in(operand.part, wanted, llvm),
            None => class.common_subclass(wanted, llvm),
        };
        match suitable {
            Some(suitable) => {
                self.does(Behaviour::AcceptsOverlappingClasses) || suitable.includes(class, llvm)
            }
            None => false,
        }
    }

    /// Whether a source is a constant that takes its own 32 bits after the instruction.
    pub(super) fn is_literal(&self, inst: InstId, index: usize) -> bool {
        let family = self[inst]
            .signature()
            .slot(index)
            .map_or(FreeConstants::ANY, |slot| slot.free_constants());
        match self[inst].operands[index] {
            Operand::Reg(_) => false,
            Operand::Imm(value) => !self.subtarget.is_inline_constant(value, family),
            _ => !matches!(family, FreeConstants::ANY | FreeConstants::UNTYPED),
        }
    }

    /// Whether the operand could read this SGPR in place of the VGPR that it reads now.
    pub(in crate::passes::fix_sgpr_copies) fn accepts_sgpr(
        &self,
        at: Mention,
        sgpr: RegOperand,
    ) -> bool {
        let opcode = self[at.inst].opcode;
        let Some(slot) = self[at.inst].signature().slot(at.index()) else {
            return false;
        };
        if self[at.inst].is(Trait::VALU) && !self.has_bus_room(at, sgpr) {
            return false;
        }
        if self.subtarget.operand_class(opcode, at.index()).is_none() {
            return slot.free_constants() == FreeConstants::UNTYPED;
        }
        let writes_agpr_from_sgpr =
            opcode == op::V_ACCVGPR_WRITE_B32_e64 && !self.subtarget.has(feature::GFX90A_INSTS);
        let is_shuffled = self[at.inst].is(Trait::DPP) && slot.name() == OperandName::SRC1;
        self.fits(opcode, at.index(), sgpr.into())
            && (!is_shuffled || self.subtarget.has(feature::DPP_SRC1_SGPR))
            && !writes_agpr_from_sgpr
            && !self.selects_high_scalar(at.inst, at.index())
    }

    fn has_bus_room(&self, at: Mention, sgpr: RegOperand) -> bool {
        let inst = &self[at.inst];
        let mut sgprs = vec![(sgpr.reg, sgpr.part)];
        let mut literals = Vec::new();
        for (index, &operand) in inst
            .operands
            .iter()
            .enumerate()
            .filter(|&(index, _)| index != at.index())
        {
            match operand {
                Operand::Reg(read)
                    if self.rides_the_bus(read) && !sgprs.contains(&(read.reg, read.part)) =>
                {
                    sgprs.push((read.reg, read.part));
                }
                _ if literals.contains(&operand) && self.does(Behaviour::CountsLiteralsOnce) => {}
                _ if self.is_literal(at.inst, index) => literals.push(operand),
                _ => {}
            }
        }
        let literal_limit =
            usize::from(!inst.is(Trait::VOP3) || self.subtarget.has(feature::VOP3_LITERAL));
        literals.len() <= literal_limit
            && sgprs.len() + literals.len()
                <= self.subtarget.constant_bus_limit(inst.opcode) as usize
    }

    fn rides_the_bus(&self, read: RegOperand) -> bool {
        match read.reg {
            _ if read.is_def() => false,
            Reg::Virtual(reg) => self.is_in(reg, Bank::Sgpr),
            Reg::Physical(reg::SGPR_NULL | reg::SGPR_NULL64) => false,
            Reg::Physical(reg) if read.has(RegFlags::IMPLICIT) => {
                matches!(reg, reg::M0 | reg::VCC | reg::VCC_LO)
            }
            Reg::Physical(reg) => {
                reg.is_in(class::SREG_32, self.llvm()) || reg.is_in(class::SREG_64, self.llvm())
            }
        }
    }

    /// From gfx12, some packed instructions read only the low half of a scalar operand.
    pub(super) fn selects_high_scalar(&self, id: InstId, index: usize) -> bool {
        const OP_SEL_BITS: i64 = 0b1100;
        let inst = &self[id];
        let modifiers = match inst.signature().slot(index).map(|slot| slot.name()) {
            Some(OperandName::SRC0) => inst.named(OperandName::SRC0_MODIFIERS),
            Some(OperandName::SRC1) => inst.named(OperandName::SRC1_MODIFIERS),
            Some(OperandName::SRC2) => inst.named(OperandName::SRC2_MODIFIERS),
            _ => None,
        };
        inst.is(Trait::SINGLE_SGPR)
            && self.subtarget.generation >= Generation::Gfx12
            && modifiers
                .and_then(Operand::as_imm)
                .is_some_and(|bits| bits & OP_SEL_BITS != 0)
    }
}

/// An SGPR that the instruction reads without naming it, which uses up the constant bus all the same.
pub fn implicit_sgpr(inst: &Inst) -> Option<Reg> {
    let implicit = inst
        .inputs()
        .filter(|(_, read)| read.has(RegFlags::IMPLICIT))
        .map(|(_, read)| read.reg);
    implicit.into_iter().find(|read| {
        matches!(
            read,
            Reg::Physical(reg::VCC | reg::VCC_LO | reg::VCC_HI | reg::M0 | reg::FLAT_SCR)
        )
    })
}
