//! Operands that must be scalar, and that were selected only because their value is the same in every lane.
//! Reading the first lane is therefore enough.

use crate::mir::target::amdgpu::{class, feature, op};
use crate::mir::target::{Bank, Class, Opcode, OperandName, Relation, Trait};
use crate::mir::{InstId, Operand, RegOperand};
use crate::passes::fix_sgpr_copies::classes::channels;
use crate::passes::fix_sgpr_copies::{Behaviour, Fixer, OperandFix};
use crate::passes::record::{Crash, Step, operands};

/// The scalar instructions with no vector form whose inputs LLVM reads back from VGPRs.
pub fn reads_only_scalars(opcode: Opcode) -> bool {
    matches!(
        opcode,
        op::SI_INIT_M0
            | op::S_BITREPLICATE_B64_B32
            | op::S_QUADMASK_B32
            | op::S_QUADMASK_B64
            | op::S_WQM_B32
            | op::S_WQM_B64
            | op::S_INVERSE_BALLOT_U32
            | op::S_INVERSE_BALLOT_U64
            | op::S_SLEEP_VAR
            | op::TENSOR_LOAD_TO_LDS
            | op::TENSOR_LOAD_TO_LDS_D2
            | op::TENSOR_STORE_FROM_LDS
            | op::TENSOR_STORE_FROM_LDS_D2
            | op::TENSOR_LOAD_TO_LDS_d2
            | op::TENSOR_LOAD_TO_LDS_d4
            | op::TENSOR_STORE_FROM_LDS_d2
            | op::TENSOR_STORE_FROM_LDS_d4
    )
}

impl Fixer<'_, '_> {
    pub(super) fn read_all_into_sgprs(&mut self, inst: InstId) -> Step {
        if self.editor[inst].opcode == op::S_SLEEP_VAR {
            return self.read_operand_lane(inst, 0);
        }
        let signature = self.editor[inst].signature();
        for index in signature.result_count()..signature.slots().len() {
            self.read_into_sgprs(inst, index, None)?;
        }
        Ok(())
    }

    pub(super) fn legalize_scalar_load(&mut self, inst: InstId) -> Step {
        let address = [OperandName::SBASE, OperandName::SOFFSET]
            .map(|name| self.editor[inst].signature().position(name));
        address
            .into_iter()
            .flatten()
            .try_for_each(|index| self.read_into_sgprs(inst, index, None))
    }

    pub(super) fn legalize_flat(&mut self, inst: InstId) -> Step {
        let opcode = self.editor[inst].opcode;
        let signature = self.editor[inst].signature();
        let flat_has_base = self.editor.subtarget.has(feature::FLAT_GVS_MODE)
            && self.editor.does(Behaviour::LegalizesFlatBases);
        let Some(base) = signature.position(OperandName::SADDR) else {
            return Ok(());
        };
        if !(signature.is(Trait::SEGMENT) || flat_has_base) || !self.is_vector(inst, base) {
            return Ok(());
        }
        let offset = signature.position(OperandName::VADDR);
        let zero = offset.and_then(|offset| self.zero_behind(inst, offset));
        let vector_form = signature.related(Relation::VECTOR_ADDRESS);
        let address = vector_form
            .and_then(|form| form.under(self.editor.llvm()).position(OperandName::VADDR));
        let adds_nothing = offset.is_none() || zero.is_some();
        let Some(vector_form) = vector_form.filter(|_| address.is_some() && adds_nothing) else {
            let required = self.editor.subtarget.operand_class(opcode, base);
            return self.read_into_sgprs(
                inst,
                base,
                required.filter(|_| self.editor.does(Behaviour::ScalarBaseFitsOperand)),
            );
        };

        // With no per-lane offset to add, the base can itself be the per-lane address.
        self.fix_operand(
            inst,
            base,
            OperandFix::VectorAddress,
            |Fixer { editor, .. }| {
                editor.set_opcode(inst, vector_form);
                match offset {
                    Some(offset) if address == Some(offset) => {
                        editor.set_operand(inst, offset, editor.operand(inst, base)?);
                        editor.remove_operand(inst, base);
                    }
                    Some(offset) => editor.remove_operand(inst, offset),
                    None => {}
                }
                let is_unused = |&zero: &InstId| {
                    editor[zero].operands[0]
                        .as_virtual()
                        .is_some_and(|reg| editor.lists().real_uses(editor, reg).next().is_none())
                };
                if let Some(zero) = zero.filter(is_unused) {
                    editor.erase(zero);
                }
                Ok(())
            },
        )
    }

    /// The instruction that puts 0 in this operand.
    fn zero_behind(&self, inst: InstId, index: usize) -> Option<InstId> {
        let def = self.editor.def(self.editor[inst].reg(index)?.reg)?;
        let is_move = if self.editor.does(Behaviour::LegalizesFlatBases) {
            self.editor[def].is(Trait::MOVE_IMMEDIATE)
        } else {
            self.editor[def].opcode == op::V_MOV_B32_e32
        };
        let is_zero = self.editor[def].operands.get(1) == Some(&Operand::Imm(0));
        (is_move && is_zero).then_some(def)
    }

    pub(super) fn is_vector(&self, inst: InstId, index: usize) -> bool {
        self.editor[inst]
            .reg(index)
            .and_then(|read| self.editor.class(read.reg))
            .is_some_and(Class::has_vectors)
    }

    /// Does nothing to an operand that is scalar already.
    fn read_into_sgprs(&mut self, inst: InstId, index: usize, required: Option<Class>) -> Step {
        if !self.is_vector(inst, index) {
            return Ok(());
        }
        self.fix_operand(
            inst,
            index,
            OperandFix::Readfirstlane,
            |Fixer { editor, .. }| {
                let at = editor.before(inst)?;
                let mut source = editor.reg_operand(inst, index)?.reg;
                let vector_class = editor.virtual_class(source)?;
                let natural = editor.equivalent(vector_class, Bank::Sgpr)?;
                let scalar = editor.new_reg(
                    natural
                        .common_subclass(required.unwrap_or(natural), editor.llvm())
                        .ok_or(Crash::NoEquivalent(natural))?,
                );
                if vector_class.has_agprs() {
                    source = editor
                        .compute(
                            at,
                            editor.equivalent(vector_class, Bank::Vgpr)?,
                            op::COPY,
                            operands![source],
                        )
                        .into();
                }
                if vector_class.bits() == 32 {
                    editor.build(
                        at,
                        op::V_READFIRSTLANE_B32,
                        operands![RegOperand::write(scalar), source],
                    );
                } else {
                    let mut sequence = operands![RegOperand::write(scalar)];
                    for channel in 0..vector_class.bits() / 32 {
                        let part = channels(channel, 1)?;
                        let piece = operands![RegOperand::read(source).with_part(part)];
                        sequence.extend(operands![
                            editor.compute(at, class::SGPR_32, op::V_READFIRSTLANE_B32, piece),
                            part
                        ]);
                    }
                    editor.build(at, op::REG_SEQUENCE, sequence);
                }
                editor.set_reg(inst, index, scalar);
                Ok(())
            },
        )
    }
}
