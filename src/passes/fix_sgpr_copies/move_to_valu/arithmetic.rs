//! Additions, absolute values and multiplications whose vector form has another shape.

use super::Scalar;
use crate::mir::target::amdgpu::{class, feature, op, sub};
use crate::mir::target::{Bank, Opcode, SubReg};
use crate::mir::{Operand, RegOperand, implicit_operands};
use crate::passes::fix_sgpr_copies::Fixer;
use crate::passes::record::{Crash, Step, operands};

/// The register alone: LLVM drops the flags, and any subregister index, of these operands.
pub fn bare(operand: Operand) -> Step<RegOperand> {
    Ok(RegOperand::read(
        operand.as_reg().ok_or(Crash::UnexpectedOperand)?.reg,
    ))
}

impl Fixer<'_, '_> {
    /// From gfx9 on there is an add that writes no carry. The instruction is changed in place.
    pub(super) fn lower_add(&mut self, scalar: Scalar, vector_add: Opcode) -> Step {
        const SCC_RESULT: usize = 3;
        self.editor.reg_operand(scalar.id, SCC_RESULT)?;
        let old = self.result_of(scalar)?;
        let result = self.editor.new_reg(class::VGPR_32);
        self.editor.set_opcode(scalar.id, vector_add);
        // The clamp bit takes the place of SCC.
        self.editor.set_operand(scalar.id, SCC_RESULT, 0);
        let implicit = implicit_operands(self.editor[scalar.id].signature());
        self.editor.append_operands(scalar.id, implicit);
        self.editor.replace_everywhere(old, result);
        self.legalize(scalar.id)?;
        self.queue_users(result)
    }

    /// These pseudo-instructions keep their carries in lane masks already, so the carries need no change.
    pub(super) fn lower_carry(&mut self, scalar: Scalar, twin: Opcode) -> Step {
        let [left, right] = self.sources(scalar)?;
        let mut inputs = operands![
            RegOperand::write(self.editor.reg_operand(scalar.id, 1)?.reg),
            left,
            right
        ];
        if matches!(scalar.opcode, op::S_ADD_CO_PSEUDO | op::S_SUB_CO_PSEUDO) {
            let carry_in = bare(self.editor.operand(scalar.id, 4)?)?;
            let mask_class = self.editor.subtarget.lane_mask_class();
            if !self.editor.constrain(carry_in.reg, mask_class) {
                // LLVM makes this copy and then reads the original anyway.
                self.editor
                    .compute(scalar.at, mask_class, op::COPY, operands![carry_in]);
            }
            inputs.push(carry_in.into());
        }
        inputs.push(Operand::Imm(0));
        let (vector, result) = self.emit(scalar, self.vector_result_class(scalar)?, twin, inputs);
        self.replace(scalar, result, &[vector])
    }

    pub(super) fn lower_shift_add(&mut self, scalar: Scalar, twin: Opcode) -> Step {
        let [shifted, addend] = self.sources(scalar)?;
        let amount = match scalar.opcode {
            op::S_LSHL1_ADD_U32 => 1,
            op::S_LSHL2_ADD_U32 => 2,
            op::S_LSHL3_ADD_U32 => 3,
            _ => 4,
        };
        let (vector, result) = self.emit(
            scalar,
            self.vector_result_class(scalar)?,
            twin,
            operands![shifted, amount, addend],
        );
        self.replace(scalar, result, &[vector])
    }

    /// |x| = max(x, 0 − x)
    pub(super) fn lower_absolute(&mut self, scalar: Scalar) -> Step {
        let has_plain_subtract = self.editor.subtarget.has(feature::ADD_NO_CARRY_INSTS);
        let subtract = if has_plain_subtract {
            op::V_SUB_U32_e32
        } else {
            op::V_SUB_CO_U32_e32
        };
        let mut value = bare(self.editor.operand(scalar.id, 1)?)?;
        if scalar.opcode == op::S_ABSDIFF_I32 {
            let subtrahend = bare(self.editor.operand(scalar.id, 2)?)?;
            value = RegOperand::read(self.editor.compute(
                scalar.at,
                class::VGPR_32,
                subtract,
                operands![value, subtrahend],
            ));
        }
        let negated = self
            .editor
            .compute(scalar.at, class::VGPR_32, subtract, operands![0, value]);
        let result = self.editor.compute(
            scalar.at,
            class::VGPR_32,
            op::V_MAX_I32_e64,
            operands![value, negated],
        );
        self.replace(scalar, result, &[])
    }

    /// Schoolbook multiplication in base 2³², without the product of the two high halves, which overflows.
    pub(super) fn lower_long_multiply(&mut self, scalar: Scalar) -> Step {
        let [a_low, b_low] = self.factors(scalar, sub::SUB0)?;
        let [a_high, b_high] = self.factors(scalar, sub::SUB1)?;
        let mut steps = Vec::new();
        let mut step = |opcode, inputs| {
            let (inst, result) = self.emit(scalar, class::VGPR_32, opcode, inputs);
            steps.push(inst);
            result
        };
        let cross = [
            step(op::V_MUL_LO_U32_e64, vec![b_low, a_high]),
            step(op::V_MUL_LO_U32_e64, vec![b_high, a_low]),
        ];
        let carry = step(op::V_MUL_HI_U32_e64, vec![b_low, a_low]);
        let low = step(op::V_MUL_LO_U32_e64, vec![b_low, a_low]);
        let crosses = step(op::V_ADD_U32_e32, operands![cross[0], cross[1]]);
        let high = step(op::V_ADD_U32_e32, operands![crosses, carry]);
        let result = self.join(scalar, class::VREG_64, low, high);
        self.replace(scalar, result, &steps)
    }

    /// Both factors are known to fit in 32 bits.
    pub(super) fn lower_widening_multiply(
        &mut self,
        scalar: Scalar,
        multiply_high: Opcode,
    ) -> Step {
        let [a, b] = self.factors(scalar, sub::SUB0)?;
        let [high, low] = [multiply_high, op::V_MUL_LO_U32_e64]
            .map(|opcode| self.emit(scalar, class::VGPR_32, opcode, vec![b, a]));
        let result = self.join(scalar, class::VREG_64, low.1, high.1);
        self.replace(scalar, result, &[high.0, low.0])
    }

    /// One half of each factor, in VGPRs.
    fn factors(&mut self, scalar: Scalar, half: SubReg) -> Step<[Operand; 2]> {
        let [first, second] = self.sources(scalar)?.map(|factor| {
            let own = self.half_class(factor)?;
            let class = if own.is(Bank::Sgpr) {
                self.editor.equivalent(own, Bank::Vgpr)?
            } else {
                own
            };
            self.extract(scalar.at, factor, half, class)
        });
        Ok([first?, second?])
    }
}
