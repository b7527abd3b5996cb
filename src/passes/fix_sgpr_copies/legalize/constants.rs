//! An input that holds a constant need not be copied: the constant can be made afresh in the class that is wanted.

use crate::mir::target::amdgpu::{class, op};
use crate::mir::target::{Bank, Class, FreeConstants, Opcode, SubReg, Trait};
use crate::mir::{Inst, VReg};
use crate::passes::fix_sgpr_copies::Behaviour;
use crate::passes::record::Editor;

/// How an input gets into a class.
#[derive(Clone, Copy)]
pub enum Transfer {
    /// The class may be narrower than the one wanted, where LLVM tried a move and then gave up.
    Copy(Class),
    Move {
        opcode: Opcode,
        value: i64,
        class: Class,
    },
}

impl Editor<'_> {
    pub(super) fn transfer(&self, input: VReg, part: Option<SubReg>, to: Class) -> Transfer {
        let constant = self
            .def(input.into())
            .and_then(|def| self.constant_made_by(&self[def]));
        let Some(value) = constant.filter(|_| to != class::VREG_1) else {
            return Transfer::Copy(to);
        };
        let is_shared = self.lists().real_uses(self, input).nth(1).is_some();
        if self.does(Behaviour::FoldsSharedConstants) {
            self.first_move_that_fits(input, part, value, is_shared, to)
        } else if is_shared {
            Transfer::Copy(to)
        } else {
            self.move_by_bank(part_of(value, part), to)
        }
    }

    fn constant_made_by(&self, def: &Inst) -> Option<i64> {
        let is_known_move = if self.does(Behaviour::FoldsMoreMoves) {
            def.is(Trait::CONSTANT_MOVE)
        } else {
            matches!(
                def.opcode,
                op::S_MOV_B32
                    | op::S_MOV_B64
                    | op::S_MOV_B64_IMM_PSEUDO
                    | op::V_MOV_B32_e32
                    | op::V_MOV_B64_e32
                    | op::V_MOV_B64_PSEUDO
                    | op::V_ACCVGPR_WRITE_B32_e64
            )
        };
        if !is_known_move || !def.is(Trait::MOVE_IMMEDIATE) {
            return None;
        }
        def.operands.get(1)?.as_imm()
    }

    fn first_move_that_fits(
        &self,
        input: VReg,
        part: Option<SubReg>,
        value: i64,
        is_shared: bool,
        to: Class,
    ) -> Transfer {
        // A constant that has other readers is made twice only where that takes no more room.
        let bits = self.class(input).map_or(0, Class::bits);
        let is_dear = (bits == 32 && !self.is_free(value)) || (bits == 64 && part.is_some());
        let is_half = part.is_some_and(|part| part.bits().len() == 16);
        if (is_shared && is_dear) || is_half {
            return Transfer::Copy(to);
        }

        let value = part_of(value, part);
        let moves = [
            op::S_MOV_B32,
            op::V_MOV_B32_e32,
            op::S_MOV_B64,
            op::V_MOV_B64_PSEUDO,
            op::V_ACCVGPR_WRITE_B32_e64,
        ];
        for opcode in moves {
            let written = self.subtarget.operand_class(opcode, 0);
            let Some(class) = written.and_then(|written| to.common_subclass(written, self.llvm()))
            else {
                continue;
            };
            if opcode == op::V_ACCVGPR_WRITE_B32_e64 && !self.is_free(value) {
                return Transfer::Copy(class);
            }
            return Transfer::Move {
                opcode,
                value,
                class,
            };
        }
        Transfer::Copy(to)
    }

    fn move_by_bank(&self, value: i64, class: Class) -> Transfer {
        let value = if class.bits() == 64 {
            value
        } else {
            (value as i32).into()
        };
        let opcode = match (class.bank(), class.bits()) {
            (Some(Bank::Vgpr), 64) => op::V_MOV_B64_PSEUDO,
            (Some(Bank::Vgpr), 32) => op::V_MOV_B32_e32,
            (Some(Bank::Sgpr), 64) => op::S_MOV_B64_IMM_PSEUDO,
            (Some(Bank::Sgpr), 32) => op::S_MOV_B32,
            (Some(Bank::Agpr), 32) if self.is_free(value) => op::V_ACCVGPR_WRITE_B32_e64,
            _ => return Transfer::Copy(class),
        };
        Transfer::Move {
            opcode,
            value,
            class,
        }
    }

    fn is_free(&self, value: i64) -> bool {
        self.subtarget.is_inline_constant(value, FreeConstants::B32)
    }
}

/// Those bits of a constant, with their sign extended.
fn part_of(value: i64, part: Option<SubReg>) -> i64 {
    match part.map(SubReg::bits) {
        Some(bits) if bits.end <= 64 => value << (64 - bits.end) >> (64 - bits.len()),
        _ => value,
    }
}
