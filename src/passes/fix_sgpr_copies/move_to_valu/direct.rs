//! Instructions that have a vector twin. Only the layout of the operands differs.

use super::Scalar;
use crate::mir::target::amdgpu::{class, op, reg, sub};
use crate::mir::target::{Bank, Class, Opcode, OperandName, Signature, Trait};
use crate::mir::{InstId, Operand, Reg, RegFlags, RegOperand};
use crate::passes::fix_sgpr_copies::{Behaviour, Fixer};
use crate::passes::record::{Crash, Step, operands};

/// Lays sources out for a vector opcode, with zero for every modifier between and after them.
pub fn with_modifiers(signature: Signature, sources: &[Operand]) -> Vec<Operand> {
    let mut sources = sources.iter().copied();
    let is_source = |name| {
        matches!(
            name,
            OperandName::SRC0 | OperandName::SRC1 | OperandName::SRC2
        )
    };
    let inputs = signature.slots().skip(signature.result_count());
    inputs
        .filter_map(|slot| {
            if is_source(slot.name()) {
                sources.next()
            } else {
                Some(Operand::Imm(0))
            }
        })
        .collect()
}

/// The offset and the width that a scalar bit-field instruction packs into one operand.
pub fn bit_field(packed: Operand) -> Step<(i64, i64)> {
    let packed = packed.as_imm().ok_or(Crash::UnexpectedOperand)?;
    Ok((packed & 0x3f, packed >> 16 & 0x7f))
}

impl Fixer<'_, '_> {
    pub(super) fn lower_directly(
        &mut self,
        scalar: Scalar,
        twin: Opcode,
        is_reversed: bool,
    ) -> Step {
        let result = self.editor.new_reg(self.twin_result_class(scalar, twin)?);
        let mut operands = operands![self.editor.reg_operand(scalar.id, 0)?.renamed(result)];
        operands.extend(self.twin_inputs(scalar, twin, is_reversed)?);
        let vector = match scalar.opcode {
            // LLVM forgets the fast-math flags of these four.
            op::S_MINIMUM_F32 | op::S_MAXIMUM_F32 | op::S_MINIMUM_F16 | op::S_MAXIMUM_F16 => {
                self.editor.build(scalar.at, twin, operands)
            }
            _ => self.build_with_flags(scalar, twin, operands),
        };

        // The twin keeps its carry in VCC, so whatever shares SCC with this instruction must follow it.
        let uses_scc = |flags| {
            self.editor[scalar.id].regs().any(|(_, operand)| {
                operand.reg == Reg::Physical(reg::SCC)
                    && operand.flags & (RegFlags::DEF | RegFlags::DEAD) == flags
            })
        };
        let writes_live_scc = uses_scc(RegFlags::DEF);
        let reads_scc = uses_scc(RegFlags::empty());
        if writes_live_scc {
            self.bring_scc_readers(scalar.id, None)?;
        }
        if reads_scc {
            self.bring_scc_writer(vector)?;
        }
        self.retire(scalar, result)?;
        if !matches!(scalar.opcode, op::S_MINIMUM_F32 | op::S_MAXIMUM_F32) {
            self.match_operand_sizes(vector)?;
        }
        self.legalize(vector)?;
        self.queue_users(result)
    }

    fn twin_result_class(&self, scalar: Scalar, twin: Opcode) -> Step<Class> {
        match self.editor.subtarget.operand_class(twin, 0) {
            // The tables of older versions leave out the alignment that some CPUs need.
            Some(class::VREG_64) => self.editor.equivalent(class::VREG_64, Bank::Vgpr),
            Some(class) => Ok(class),
            None => self.vector_result_class(scalar),
        }
    }

    fn twin_inputs(&self, scalar: Scalar, twin: Opcode, is_reversed: bool) -> Step<Vec<Operand>> {
        let inst = &self.editor[scalar.id];
        let mut sources = inst.operands[1..inst.explicit_count()].to_vec();
        match scalar.opcode {
            _ if is_reversed => sources.reverse(),
            op::S_SEXT_I32_I8 => sources.extend(operands![0, 8]),
            op::S_SEXT_I32_I16 => sources.extend(operands![0, 16]),
            // The vector form adds its count to a second source.
            op::S_BCNT1_I32_B32 => sources.extend(operands![0]),
            op::S_BFE_I32 | op::S_BFE_U32 => {
                let (offset, width) = bit_field(sources.pop().ok_or(Crash::UnexpectedOperand)?)?;
                sources.extend(operands![offset, width]);
            }
            _ => {}
        }
        let twin = twin.under(self.editor.llvm());
        if inst.is(Trait::VOP3) {
            // A transcendental with a scalar result has its modifiers already, all but op_sel.
            sources.resize(twin.slots().len() - 1, Operand::Imm(0));
        } else if twin.is(Trait::VOP3) {
            // Before LLVM matched every operand's size, it took the low half of the first alone.
            if self.editor.subtarget.uses_true16()
                && !self.editor.does(Behaviour::MatchesOperandSizes)
                && twin.is(Trait::TRUE16)
                && !matches!(scalar.opcode, op::S_MINIMUM_F16 | op::S_MAXIMUM_F16)
                && let Some(Operand::Reg(first)) = sources.first_mut()
                && self.editor.is_in(first.reg, Bank::Vgpr)
            {
                *first = RegOperand::read(first.reg).with_part(sub::LO16);
            }
            sources = with_modifiers(twin, &sources);
        }
        Ok(sources)
    }

    pub(super) fn build_with_flags(
        &mut self,
        scalar: Scalar,
        opcode: Opcode,
        operands: Vec<Operand>,
    ) -> InstId {
        let mut inst = self.editor.draft(opcode, operands);
        inst.flags = self.editor[scalar.id].flags;
        self.editor.insert(scalar.at, inst)
    }
}
