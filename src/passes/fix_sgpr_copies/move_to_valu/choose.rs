//! Which lowering each scalar instruction gets. Those with a plain vector twin come from the tables.

use super::Scalar;
use crate::mir::target::amdgpu::{feature, op, reg};
use crate::mir::target::{Generation, Opcode, Relation, Trait};
use crate::mir::{Operand, Reg};
use crate::passes::fix_sgpr_copies::classes::only_forwards;
use crate::passes::fix_sgpr_copies::{Behaviour, Fixer, Lowering};
use crate::passes::record::{Crash, Step};

impl Fixer<'_, '_> {
    /// The lowering, and the opcode that it is built around.
    pub(super) fn choose_lowering(&self, scalar: Scalar) -> Step<(Lowering, Option<Opcode>)> {
        use Lowering::*;
        let subtarget = &self.editor.subtarget;
        let does = |behaviour| self.editor.does(behaviour);
        // From gfx8 on, the only vector shifts are those that take the amount first.
        let shifts_reversed = subtarget.generation >= Generation::Gfx8;
        let (lowering, with) = match scalar.opcode {
            opcode if only_forwards(opcode) => return Ok((self.choose_forwarding(scalar)?, None)),
            op::S_BFE_U64 | op::S_BFM_B64 => return Err(Crash::NotImplemented(scalar.opcode)),

            op::S_ADD_I32 if subtarget.has(feature::ADD_NO_CARRY_INSTS) => {
                (AddWithoutCarry, op::V_ADD_U32_e64)
            }
            op::S_SUB_I32 if subtarget.has(feature::ADD_NO_CARRY_INSTS) => {
                (AddWithoutCarry, op::V_SUB_U32_e64)
            }
            op::S_ADD_U64_PSEUDO => (Direct, op::V_ADD_U64_PSEUDO),
            op::S_SUB_U64_PSEUDO => (Direct, op::V_SUB_U64_PSEUDO),
            op::S_ADD_CO_PSEUDO => (Carry, op::V_ADDC_U32_e64),
            op::S_SUB_CO_PSEUDO => (Carry, op::V_SUBB_U32_e64),
            op::S_UADDO_PSEUDO => (Carry, op::V_ADD_CO_U32_e64),
            op::S_USUBO_PSEUDO => (Carry, op::V_SUB_CO_U32_e64),
            op::S_LSHL1_ADD_U32
            | op::S_LSHL2_ADD_U32
            | op::S_LSHL3_ADD_U32
            | op::S_LSHL4_ADD_U32
                if does(Behaviour::MovesShiftAdd) =>
            {
                (ShiftAdd, op::V_LSHL_ADD_U32_e64)
            }
            op::S_ABS_I32 => (Absolute, op::V_MAX_I32_e64),
            op::S_ABSDIFF_I32 if does(Behaviour::MovesAbsoluteDifference) => {
                (AbsoluteDifference, op::V_MAX_I32_e64)
            }
            op::S_MUL_U64
                if subtarget.has(feature::GFX1250_INSTS) && does(Behaviour::MultipliesIn64Bits) =>
            {
                (Direct, op::V_MUL_U64_e64)
            }
            op::S_MUL_U64 => (LongMultiply, op::V_MUL_LO_U32_e64),
            op::S_MUL_U64_U32_PSEUDO => (WideningMultiply, op::V_MUL_HI_U32_e64),
            op::S_MUL_I64_I32_PSEUDO => (WideningMultiply, op::V_MUL_HI_I32_e64),

            op::S_LSHL_B32 if shifts_reversed => (ReversedShift, op::V_LSHLREV_B32_e64),
            op::S_LSHR_B32 if shifts_reversed => (ReversedShift, op::V_LSHRREV_B32_e64),
            op::S_ASHR_I32 if shifts_reversed => (ReversedShift, op::V_ASHRREV_I32_e64),
            op::S_LSHL_B64 if subtarget.generation >= Generation::Gfx12 => {
                (ReversedShift, op::V_LSHLREV_B64_pseudo_e64)
            }
            op::S_LSHL_B64 if shifts_reversed => (ReversedShift, op::V_LSHLREV_B64_e64),
            op::S_LSHR_B64 if shifts_reversed => (ReversedShift, op::V_LSHRREV_B64_e64),
            op::S_ASHR_I64 if shifts_reversed => (ReversedShift, op::V_ASHRREV_I64_e64),

            op::S_AND_B64 => (BinaryHalves, op::S_AND_B32),
            op::S_OR_B64 => (BinaryHalves, op::S_OR_B32),
            op::S_XOR_B64 => (BinaryHalves, op::S_XOR_B32),
            op::S_NAND_B64 => (BinaryHalves, op::S_NAND_B32),
            op::S_NOR_B64 => (BinaryHalves, op::S_NOR_B32),
            op::S_ANDN2_B64 => (BinaryHalves, op::S_ANDN2_B32),
            op::S_ORN2_B64 => (BinaryHalves, op::S_ORN2_B32),
            op::S_XNOR_B64 if subtarget.has(feature::DL_INSTS) => (BinaryHalves, op::S_XNOR_B32),
            op::S_XNOR_B64 => (WideXnor, op::S_XOR_B64),
            op::S_NOT_B64 => (UnaryHalves, op::S_NOT_B32),
            op::S_BREV_B64 => (UnaryHalves, op::S_BREV_B32),
            op::S_BCNT1_I32_B64 => (CountBits, op::V_BCNT_U32_B32_e64),
            op::S_FLBIT_I32_B64 => (FindBit, op::V_FFBH_U32_e32),
            op::S_FF1_I32_B64 => (FindBit, op::V_FFBL_B32_e32),
            op::S_BFE_I64 => (SignExtend, op::V_ASHRREV_I32_e32),

            op::S_XNOR_B32 if subtarget.has(feature::DL_INSTS) => (Xnor, op::V_XNOR_B32_e64),
            op::S_XNOR_B32 => (Xnor, op::S_XOR_B32),
            op::S_NAND_B32 => (InvertResult, op::S_AND_B32),
            op::S_NOR_B32 => (InvertResult, op::S_OR_B32),
            op::S_ANDN2_B32 => (InvertOperand, op::S_AND_B32),
            op::S_ORN2_B32 => (InvertOperand, op::S_OR_B32),
            op::S_PACK_LL_B32_B16
            | op::S_PACK_LH_B32_B16
            | op::S_PACK_HL_B32_B16
            | op::S_PACK_HH_B32_B16 => {
                return Ok((Pack, None));
            }

            op::S_CSELECT_B32 | op::S_CSELECT_B64
                if self.selects_its_own_mask(scalar)? && self.mask_serves_all_users(scalar)? =>
            {
                return Ok((SelectIsMask, None));
            }
            op::S_CSELECT_B32 => (Select, op::V_CNDMASK_B32_e64),
            op::S_CSELECT_B64 => (Select, op::V_CNDMASK_B64_PSEUDO),

            opcode => match self.vector_twin(opcode) {
                None => return Ok((NoVectorForm, None)),
                Some(twin) if opcode == op::S_CVT_HI_F32_F16 => (ConvertHighHalf, twin),
                Some(twin) if opcode.is(Trait::COMPARE) => (Compare, twin),
                Some(twin) if opcode.is(Trait::BRANCH) => (Branch, twin),
                Some(twin) => (Direct, twin),
            },
        };
        Ok((lowering, Some(with)))
    }

    fn vector_twin(&self, opcode: Opcode) -> Option<Opcode> {
        let subtarget = &self.editor.subtarget;
        let signature = opcode.under(subtarget.llvm);
        let true16 = signature
            .related(Relation::VALU_TRUE16)
            .filter(|_| subtarget.uses_true16());
        let with_carry = signature
            .related(Relation::VALU_WITH_CARRY)
            .filter(|_| !subtarget.has(feature::ADD_NO_CARRY_INSTS));
        true16.or(with_carry).or(signature.related(Relation::VALU))
    }

    /// A choice of all ones or zero, on a condition that has already become a lane mask.
    pub(super) fn selects_its_own_mask(&self, scalar: Scalar) -> Step<bool> {
        let [yes, no, condition] = self.sources(scalar)?;
        let is_mask = condition
            .as_reg()
            .is_some_and(|read| read.reg != Reg::Physical(reg::SCC));
        Ok(is_mask && [yes, no] == [Operand::Imm(-1), Operand::Imm(0)])
    }
}
