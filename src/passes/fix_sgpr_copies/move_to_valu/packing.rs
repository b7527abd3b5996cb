//! Instructions that pick 16-bit halves. With true16 a half is a subregister; without, it takes shifts and masks.

use super::Scalar;
use super::direct::with_modifiers;
use crate::mir::target::amdgpu::{class, op, sub};
use crate::mir::target::{Bank, Opcode};
use crate::mir::{Operand, Reg, RegFlags, RegOperand, VReg};
use crate::passes::fix_sgpr_copies::{Behaviour, Fixer};
use crate::passes::record::{Step, operands};

impl Fixer<'_, '_> {
    pub(super) fn lower_pack(&mut self, scalar: Scalar) -> Step {
        let sources = self.sources(scalar)?;
        let result = self.editor.new_reg(class::VGPR_32);
        let has_halves = self.editor.subtarget.uses_true16()
            && self.editor.does(Behaviour::PacksWithSubregisters);
        let (opcode, mut inputs) = match has_halves {
            true => (op::REG_SEQUENCE, self.pack_subregisters(scalar, sources)),
            false => self.pack_with_masks(scalar, sources),
        };
        inputs.insert(0, RegOperand::write(result).into());
        self.editor.build(scalar.at, opcode, inputs);
        self.replace(scalar, result, &[])
    }

    fn pack_subregisters(&mut self, scalar: Scalar, sources: [Operand; 2]) -> Vec<Operand> {
        let takes_high = [
            matches!(scalar.opcode, op::S_PACK_HL_B32_B16 | op::S_PACK_HH_B32_B16),
            matches!(scalar.opcode, op::S_PACK_LH_B32_B16 | op::S_PACK_HH_B32_B16),
        ];
        let [low, high] = [0, 1].map(|side| {
            let in_vgpr = sources[side]
                .as_reg()
                .map(|read| read.reg)
                .filter(|&reg| self.editor.is_in(reg, Bank::Vgpr));
            let reg: Reg = in_vgpr.unwrap_or_else(|| {
                let is_copied = sources[side].as_imm().is_none()
                    && self.editor.does(Behaviour::PacksFromCopies);
                let opcode = if is_copied {
                    op::COPY
                } else {
                    op::V_MOV_B32_e32
                };
                self.vgpr(scalar, opcode, vec![sources[side]]).into()
            });
            let is_half_already = self.editor.constrain(reg, class::VGPR_16);
            RegOperand::read(reg).with_part(if takes_high[side] {
                Some(sub::HI16)
            } else {
                (!is_half_already).then_some(sub::LO16)
            })
        });
        operands![low, sub::LO16, high, sub::HI16]
    }

    /// Builds the steps before the last, and returns the last.
    fn pack_with_masks(
        &mut self,
        scalar: Scalar,
        [first, second]: [Operand; 2],
    ) -> (Opcode, Vec<Operand>) {
        let mut step = |opcode, inputs| {
            RegOperand::read(self.vgpr(scalar, opcode, inputs)).with(RegFlags::KILLED)
        };
        match scalar.opcode {
            op::S_PACK_LL_B32_B16 => {
                let mask = step(op::V_MOV_B32_e32, operands![0xffff]);
                (
                    op::V_LSHL_OR_B32_e64,
                    operands![second, 16, step(op::V_AND_B32_e64, operands![mask, first])],
                )
            }
            op::S_PACK_LH_B32_B16 => (
                op::V_BFI_B32_e64,
                operands![step(op::V_MOV_B32_e32, operands![0xffff]), first, second],
            ),
            op::S_PACK_HL_B32_B16 => (
                op::V_LSHL_OR_B32_e64,
                operands![
                    second,
                    16,
                    step(op::V_LSHRREV_B32_e64, operands![16, first])
                ],
            ),
            _ => {
                let lowered = step(op::V_LSHRREV_B32_e64, operands![16, first]);
                (
                    op::V_AND_OR_B32_e64,
                    operands![
                        second,
                        step(op::V_MOV_B32_e32, operands![0xffff_0000]),
                        lowered
                    ],
                )
            }
        }
    }

    pub(super) fn convert_high_half(&mut self, scalar: Scalar, convert: Opcode) -> Step {
        let [source] = self.sources(scalar)?;
        let has_halves =
            self.editor.subtarget.uses_true16() && self.editor.does(Behaviour::LowersTrue16Halves);
        let half = match has_halves {
            true => {
                RegOperand::read(self.vgpr(scalar, op::COPY, vec![source])).with_part(sub::HI16)
            }
            false => {
                RegOperand::read(self.vgpr(scalar, op::V_LSHRREV_B32_e64, operands![16, source]))
            }
        };
        let inputs = with_modifiers(convert.under(self.editor.llvm()), &[half.into()]);
        let result = self.vgpr(scalar, convert, inputs);
        self.replace(scalar, result, &[])
    }

    fn vgpr(&mut self, scalar: Scalar, opcode: Opcode, inputs: Vec<Operand>) -> VReg {
        self.editor
            .compute(scalar.at, class::VGPR_32, opcode, inputs)
    }
}
