//! Logic with a built-in NOT, which the vector unit lacks. Each becomes two scalar instructions, queued in turn.

use super::Scalar;
use crate::mir::target::amdgpu::{class, feature, op};
use crate::mir::target::{Bank, Opcode};
use crate::mir::{Operand, RegFlags};
use crate::passes::fix_sgpr_copies::Fixer;
use crate::passes::fix_sgpr_copies::phi_rules::InputClass;
use crate::passes::record::{Step, operands};

impl Fixer<'_, '_> {
    /// NAND and NOR.
    pub(super) fn invert_result(&mut self, scalar: Scalar, plain: Opcode) -> Step {
        let (first, value) = self.emit(
            scalar,
            class::SREG_32,
            plain,
            self.sources::<2>(scalar)?.to_vec(),
        );
        let (second, result) = self.emit(scalar, class::SREG_32, op::S_NOT_B32, operands![value]);
        let order = if scalar.opcode == op::S_XNOR_B32 {
            [second, first]
        } else {
            [first, second]
        };
        for inst in order {
            self.queue(inst);
        }
        self.replace(scalar, result, &[])
    }

    /// ANDN2 and ORN2.
    pub(super) fn invert_operand(&mut self, scalar: Scalar, plain: Opcode) -> Step {
        let [left, right] = self.sources(scalar)?;
        let (first, inverted) = self.emit(scalar, class::SREG_32_XM0, op::S_NOT_B32, vec![right]);
        let (second, result) =
            self.emit(scalar, class::SREG_32_XM0, plain, operands![left, inverted]);
        self.queue(first);
        self.queue(second);
        self.replace(scalar, result, &[])
    }

    /// The NOT of an XNOR may go on either input. On a scalar one it can stay on the scalar unit.
    pub(super) fn lower_xnor(&mut self, scalar: Scalar) -> Step {
        if self.editor.subtarget.has(feature::DL_INSTS) {
            for index in [1, 2] {
                // LLVM takes both inputs for registers here. For a constant it reads garbage, and mostly dies.
                self.editor.reg_operand(scalar.id, index)?;
                self.copy_input(
                    scalar.id,
                    index,
                    InputClass::OfWholeRegister(class::VGPR_32),
                    RegFlags::empty(),
                )?;
            }
            let (_, result) = self.emit(
                scalar,
                class::VGPR_32,
                op::V_XNOR_B32_e64,
                self.sources::<2>(scalar)?.to_vec(),
            );
            return self.replace(scalar, result, &[]);
        }
        let mut inputs: [_; 2] = self.sources(scalar)?;
        let Some(side) = inputs.iter().position(|&input| self.is_scalar(input)) else {
            return self.invert_result(scalar, op::S_XOR_B32);
        };
        inputs[side] = self
            .editor
            .compute(scalar.at, class::SREG_32, op::S_NOT_B32, vec![inputs[side]])
            .into();
        let (xor, result) = self.emit(scalar, class::SREG_32, op::S_XOR_B32, inputs.to_vec());
        self.queue(xor);
        self.replace(scalar, result, &[])
    }

    pub(super) fn lower_wide_xnor(&mut self, scalar: Scalar) -> Step {
        let [left, right] = self.sources(scalar)?;
        let (to_invert, other) = if self.is_scalar(left) {
            (left, right)
        } else {
            (right, left)
        };
        let class = self.editor.virtual_class(self.result_of(scalar)?)?;
        let inverted =
            self.editor
                .compute(scalar.at, class::SREG_64, op::S_NOT_B64, vec![to_invert]);
        let (xor, result) = self.emit(scalar, class, op::S_XOR_B64, operands![inverted, other]);
        self.queue(xor);
        self.retire(scalar, result)
    }

    fn is_scalar(&self, input: Operand) -> bool {
        input
            .as_reg()
            .is_some_and(|read| self.editor.is_in(read.reg, Bank::Sgpr))
    }
}
