//! The scalar unit has 64-bit bit operations. The vector unit has to do them in two halves.

use super::Scalar;
use super::arithmetic::bare;
use super::direct::bit_field;
use crate::mir::target::amdgpu::{class, feature, op, sub};
use crate::mir::target::{Class, Opcode, SubReg};
use crate::mir::{Operand, Position, Reg, RegOperand, VReg};
use crate::passes::fix_sgpr_copies::Fixer;
use crate::passes::record::{Crash, Step, operands};

impl Fixer<'_, '_> {
    /// The halves are built as scalar instructions and queued, so that each gets its own lowering.
    pub(super) fn split_into_halves(&mut self, scalar: Scalar, half_opcode: Opcode) -> Step {
        let class = self.vector_result_class(scalar)?;
        let half_class = class
            .part(Some(sub::SUB0), self.editor.llvm())
            .ok_or(Crash::NoEquivalent(class))?;
        let mut halves = Vec::new();
        let mut emit = |fixer: &mut Self, inputs| {
            halves.push(fixer.emit(scalar, half_class, half_opcode, inputs))
        };
        if half_opcode.under(self.editor.llvm()).slots().len() == 2 {
            let [source] = self.sources(scalar)?;
            for half in [sub::SUB0, sub::SUB1] {
                let input = self.half(scalar, source, half)?;
                emit(self, vec![input]);
            }
        } else {
            let [left, right] = self.sources(scalar)?;
            let low = vec![
                self.half(scalar, left, sub::SUB0)?,
                self.half(scalar, right, sub::SUB0)?,
            ];
            let high = vec![
                self.half(scalar, left, sub::SUB1)?,
                self.half(scalar, right, sub::SUB1)?,
            ];
            emit(self, low);
            emit(self, high);
        }
        for &(inst, _) in halves.iter() {
            self.queue(inst);
        }
        if scalar.opcode == op::S_BREV_B64 {
            halves.reverse();
        }
        let result = self.join(scalar, class, halves[0].1, halves[1].1);
        self.replace(scalar, result, &[])
    }

    pub(super) fn lower_count_bits(&mut self, scalar: Scalar, count_and_add: Opcode) -> Step {
        let [low, high] = self.both_halves(scalar)?;
        let in_low =
            self.editor
                .compute(scalar.at, class::VGPR_32, count_and_add, operands![low, 0]);
        let result = self.editor.compute(
            scalar.at,
            class::VGPR_32,
            count_and_add,
            operands![high, in_low],
        );
        self.replace(scalar, result, &[])
    }

    /// The place of the first set bit is min(place in the near half, 32 + place in the far half).
    pub(super) fn lower_find_bit(&mut self, scalar: Scalar, find: Opcode) -> Step {
        let [low, high] = self.both_halves(scalar)?.map(|half| {
            self.editor
                .compute(scalar.at, class::VGPR_32, find, vec![half])
        });
        let (near, far) = if scalar.opcode == op::S_FLBIT_I32_B64 {
            (high, low)
        } else {
            (low, high)
        };
        let add = if self.editor.subtarget.has(feature::ADD_NO_CARRY_INSTS) {
            op::V_ADD_U32_e64
        } else {
            op::V_ADD_CO_U32_e32
        };
        // Clamping keeps "not found", which is all ones, from wrapping round.
        let beyond = self
            .editor
            .compute(scalar.at, class::VGPR_32, add, operands![far, 32, 1]);
        let result = self.editor.compute(
            scalar.at,
            class::VGPR_32,
            op::V_MIN_U32_e64,
            operands![beyond, near],
        );
        self.replace(scalar, result, &[])
    }

    /// LLVM selects S_BFE_I64 only to sign-extend the low bits, and lowers it as that whatever its offset.
    pub(super) fn lower_sign_extend(&mut self, scalar: Scalar) -> Step {
        let [source, field] = self.sources(scalar)?;
        let mut low = bare(source)?.with_part(sub::SUB0);
        let mut shift = op::V_ASHRREV_I32_e64;
        if let (_, width @ ..32) = bit_field(field)? {
            low = RegOperand::read(self.editor.compute(
                scalar.at,
                class::VGPR_32,
                op::V_BFE_I32_e64,
                operands![low, 0, width],
            ));
            shift = op::V_ASHRREV_I32_e32;
        }
        let signs = self
            .editor
            .compute(scalar.at, class::VGPR_32, shift, operands![31, low]);
        let result = self.join(scalar, class::VREG_64, low, signs);
        self.replace(scalar, result, &[])
    }

    pub(super) fn join(
        &mut self,
        scalar: Scalar,
        class: Class,
        low: impl Into<Operand>,
        high: VReg,
    ) -> VReg {
        self.editor.compute(
            scalar.at,
            class,
            op::REG_SEQUENCE,
            operands![low.into(), sub::SUB0, high, sub::SUB1],
        )
    }

    fn both_halves(&mut self, scalar: Scalar) -> Step<[Operand; 2]> {
        let [source] = self.sources(scalar)?;
        Ok([
            self.half(scalar, source, sub::SUB0)?,
            self.half(scalar, source, sub::SUB1)?,
        ])
    }

    fn half(&mut self, scalar: Scalar, whole: Operand, half: SubReg) -> Step<Operand> {
        self.extract(scalar.at, whole, half, self.half_class(whole)?)
    }

    pub(super) fn half_class(&self, whole: Operand) -> Step<Class> {
        let Some(reg) = whole.as_virtual() else {
            return Ok(class::SGPR_32);
        };
        self.editor
            .class_read(RegOperand::read(reg).with_part(sub::SUB0))
    }

    /// A part of a register or constant. A part of a virtual register is copied into a new one of this class.
    pub(in crate::passes::fix_sgpr_copies) fn extract(
        &mut self,
        at: Position,
        whole: Operand,
        part: SubReg,
        class: Class,
    ) -> Step<Operand> {
        let piece = match whole {
            Operand::Imm(value) => Some(Operand::Imm(
                ((value >> part.bits().start.min(32)) as i32).into(),
            )),
            Operand::Reg(RegOperand {
                reg: Reg::Physical(reg),
                ..
            }) => reg.part(part).map(Operand::from),
            Operand::Reg(read) => part.within(read.part).map(|part| {
                self.editor
                    .compute(
                        at,
                        class,
                        op::COPY,
                        operands![RegOperand::read(read.reg).with_part(part)],
                    )
                    .into()
            }),
            _ => None,
        };
        piece.ok_or(Crash::UnexpectedOperand)
    }
}
