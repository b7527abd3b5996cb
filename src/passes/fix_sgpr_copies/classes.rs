//! Questions about classes and lane masks that several phases ask.

use crate::mir::target::amdgpu::{class, op, reg, sub};
use crate::mir::target::{Bank, Class, Opcode, PhysReg, SubReg, Trait};
use crate::mir::{InstId, Reg, RegOperand};
use crate::passes::record::{Crash, Editor, Step};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    VectorToScalar,
    ScalarToVector,
    Neither,
}

/// The registers and opcodes that handle one bit for each lane.
pub struct LaneMasks {
    pub exec: PhysReg,
    pub vcc: PhysReg,
    pub any_class: Class,
    pub and: Opcode,
    pub and_saving_exec: Opcode,
    pub and_not_writing_exec: Opcode,
    pub mov: Opcode,
    pub select: Opcode,
    pub xor_terminator: Opcode,
}

const WAVE32: LaneMasks = LaneMasks {
    exec: reg::EXEC_LO,
    vcc: reg::VCC_LO,
    any_class: class::SREG_32,
    and: op::S_AND_B32,
    and_saving_exec: op::S_AND_SAVEEXEC_B32,
    and_not_writing_exec: op::S_ANDN2_WREXEC_B32,
    mov: op::S_MOV_B32,
    select: op::S_CSELECT_B32,
    xor_terminator: op::S_XOR_B32_term,
};

const WAVE64: LaneMasks = LaneMasks {
    exec: reg::EXEC,
    vcc: reg::VCC,
    any_class: class::SREG_64,
    and: op::S_AND_B64,
    and_saving_exec: op::S_AND_SAVEEXEC_B64,
    and_not_writing_exec: op::S_ANDN2_WREXEC_B64,
    mov: op::S_MOV_B64,
    select: op::S_CSELECT_B64,
    xor_terminator: op::S_XOR_B64_term,
};

/// Whether the opcode only passes values on, so that its result may be in any bank.
pub fn only_forwards(opcode: Opcode) -> bool {
    opcode.takes_any_bank() || is_whole_wave_mark(opcode)
}

/// A copy that also tells a later pass to compute its value in inactive lanes.
pub fn is_whole_wave_mark(opcode: Opcode) -> bool {
    matches!(
        opcode,
        op::WQM | op::SOFT_WQM | op::STRICT_WQM | op::STRICT_WWM
    )
}

pub fn channels(first: u32, count: u32) -> Step<SubReg> {
    SubReg::channels(first, count).ok_or(Crash::UnexpectedOperand)
}

impl Editor<'_> {
    pub(super) fn lane_masks(&self) -> &'static LaneMasks {
        if self.subtarget.wave_size == 32 {
            &WAVE32
        } else {
            &WAVE64
        }
    }

    pub(super) fn equivalent(&self, class: Class, bank: Bank) -> Step<Class> {
        self.subtarget
            .equivalent(class, bank)
            .ok_or(Crash::NoEquivalent(class))
    }

    /// The class of the bits that an operand names.
    pub(super) fn class_read(&self, operand: RegOperand) -> Step<Class> {
        let whole = self.class(operand.reg).ok_or(Crash::NoClass(operand.reg))?;
        whole
            .part(operand.part, self.llvm())
            .ok_or(Crash::NoEquivalent(whole))
    }

    /// The class that the opcode demands of an operand, or else the one that the operand has.
    pub(super) fn class_wanted(&self, inst: InstId, index: usize) -> Option<Class> {
        let opcode = self[inst].opcode;
        let demanded = self
            .subtarget
            .operand_class(opcode, index)
            .filter(|_| !self[inst].is(Trait::VARIADIC));
        demanded.or_else(|| self.class(self[inst].reg(index)?.reg))
    }

    pub(super) fn direction(&self, copy: InstId) -> Direction {
        match self[copy].opcode {
            op::COPY => self.banks_crossed(copy),
            _ => Direction::Neither,
        }
    }

    /// From operand 1 to operand 0. `vreg_1` holds booleans, which a later pass turns into lane masks. It counts as
    /// neither bank here.
    pub(super) fn banks_crossed(&self, inst: InstId) -> Direction {
        let class_at = |index| {
            let class = match self[inst].reg(index)?.reg {
                Reg::Physical(reg) => reg.smallest_class(self.llvm()),
                reg => self.class(reg),
            };
            class.filter(|&class| class != class::VREG_1)
        };
        match (class_at(1), class_at(0)) {
            (Some(from), Some(to)) if from.has_vectors() && to.is(Bank::Sgpr) => {
                Direction::VectorToScalar
            }
            (Some(from), Some(to)) if from.is(Bank::Sgpr) && to.has_vectors() => {
                Direction::ScalarToVector
            }
            _ => Direction::Neither,
        }
    }

    /// Whether `half` is a class of the low 16 bits of `whole`.
    pub(super) fn has_low_half_in(&self, whole: Class, half: Class) -> bool {
        whole
            .with_part_in(Some(sub::LO16), half, self.llvm())
            .is_some()
    }
}
