//! Buffer and image descriptors must be in SGPRs, and may really differ from lane to lane.

use crate::mir::target::amdgpu::{class, op, sub};
use crate::mir::target::{Generation, OperandName, Relation, Subtarget, Trait};
use crate::mir::{InstId, Operand, Position, RegFlags, RegOperand, VReg};
use crate::passes::fix_sgpr_copies::{Fixer, OperandFix};
use crate::passes::record::{Crash, Step, operands};

impl Fixer<'_, '_> {
    pub(super) fn legalize_descriptors(&mut self, inst: InstId) -> Step {
        let signature = self.editor[inst].signature();
        let in_vectors = |name| {
            signature
                .position(name)
                .filter(|&index| self.is_vector(inst, index))
        };
        let descriptor = in_vectors(OperandName::SRSRC).or(in_vectors(OperandName::RSRC));
        let is_buffer = signature.is(Trait::MUBUF) || signature.is(Trait::MTBUF);
        if signature.is(Trait::IMAGE) || (is_buffer && is_graphics(&self.editor.convention)) {
            let sampler = in_vectors(OperandName::SSAMP).or(in_vectors(OperandName::SAMP));
            return descriptor
                .into_iter()
                .chain(sampler)
                .try_for_each(|index| self.waterfall(inst, &[index]));
        }

        // gfx6 and gfx7 can take the descriptor's base as a per-lane address, which saves the loop.
        let can_gain_address = signature.position(OperandName::VADDR).is_none()
            && self.editor.subtarget.generation < Generation::Gfx8;
        let mut looped = Vec::from_iter(
            descriptor
                .into_iter()
                .chain(in_vectors(OperandName::SOFFSET)),
        );
        let mut inst = inst;
        if let Some(descriptor) =
            descriptor.filter(|_| signature.is(Trait::ADDR64) || can_gain_address)
        {
            self.fix_operand(inst, descriptor, OperandFix::Addr64, |fixer| {
                inst = fixer.address_through_vgprs(inst, descriptor)?;
                Ok(())
            })?;
            looped = Vec::from_iter(
                self.editor[inst]
                    .signature()
                    .position(OperandName::SOFFSET)
                    .filter(|_| looped.len() > 1),
            );
        }
        if looped.is_empty() {
            Ok(())
        } else {
            self.waterfall(inst, &looped)
        }
    }

    /// Returns the instruction, or its ADDR64 form if it had to be replaced.
    fn address_through_vgprs(&mut self, inst: InstId, descriptor: usize) -> Step<InstId> {
        let at = self.editor.before(inst)?;
        let base = self.extract(
            at,
            self.editor.operand(inst, descriptor)?,
            sub::SUB0_SUB1,
            class::VREG_64,
        )?;
        let base = base.as_reg().ok_or(Crash::UnexpectedOperand)?;
        let [base_low, base_high] = [sub::SUB0, sub::SUB1].map(|half| base.with_part(half));
        let baseless = self.descriptor_with_no_base(at);
        let editor = &mut *self.editor;

        let Some(index) = editor[inst].signature().position(OperandName::VADDR) else {
            let opcode = editor[inst]
                .signature()
                .related(Relation::ADDR64)
                .ok_or(Crash::NotImplemented(editor[inst].opcode))?;
            let address = editor.compute(
                at,
                class::VREG_64,
                op::REG_SEQUENCE,
                operands![base_low, sub::SUB0, base_high, sub::SUB1],
            );
            let mut operands = editor[inst].operands[..editor[inst].explicit_count()].to_vec();
            operands.splice(
                descriptor..=descriptor,
                [address, baseless].map(Operand::from),
            );
            let mut replacement = editor.draft(opcode, operands);
            replacement.memory = editor[inst].memory;
            let replacement = editor.insert(at, replacement);
            editor.erase(inst);
            return Ok(replacement);
        };

        let old = RegOperand::read(editor.reg_operand(inst, index)?.reg);
        let [carry, unused_carry] =
            [(); 2].map(|()| editor.new_reg(editor.subtarget.lane_mask_class()));
        let low = operands![
            RegOperand::write(carry),
            base_low,
            old.with_part(sub::SUB0),
            0
        ];
        let low = editor.compute(at, class::VGPR_32, op::V_ADD_CO_U32_e64, low);
        let carry_out = RegOperand::write(unused_carry).with(RegFlags::DEAD);
        let carry_in = RegOperand::read(carry).with(RegFlags::KILLED);
        let high = editor.compute(
            at,
            class::VGPR_32,
            op::V_ADDC_U32_e64,
            operands![carry_out, base_high, old.with_part(sub::SUB1), carry_in, 0],
        );
        let address = editor.compute(
            at,
            class::VREG_64,
            op::REG_SEQUENCE,
            operands![low, sub::SUB0, high, sub::SUB1],
        );
        editor.set_reg(inst, index, address);
        editor.set_reg(inst, descriptor, baseless);
        Ok(inst)
    }

    fn descriptor_with_no_base(&mut self, at: Position) -> VReg {
        let editor = &mut *self.editor;
        let base = editor.compute(at, class::SREG_64, op::S_MOV_B64, operands![0]);
        let words = [0, default_format(&editor.subtarget)];
        let [size, format] =
            words.map(|word| editor.compute(at, class::SGPR_32, op::S_MOV_B32, operands![word]));
        editor.compute(
            at,
            class::SGPR_128,
            op::REG_SEQUENCE,
            operands![base, sub::SUB0_SUB1, size, sub::SUB2, format, sub::SUB3],
        )
    }
}

/// The last word of a descriptor for plain 32-bit data.
fn default_format(subtarget: &Subtarget) -> i64 {
    const DATA_FORMAT: i64 = 0xf << 12;
    const TRANSLATED: i64 = 1 << 24;
    const UNCACHED: i64 = 2 << 27;
    const UNIFIED_FLOAT_FORMAT: i64 = 22 << 12 | 1 << 24 | 3 << 28;
    match (subtarget.generation, subtarget.is_hsa()) {
        (Generation::Gfx6 | Generation::Gfx7, true) => DATA_FORMAT | TRANSLATED,
        (Generation::Gfx8, true) => DATA_FORMAT | TRANSLATED | UNCACHED,
        (generation, _) if generation >= Generation::Gfx10 => UNIFIED_FLOAT_FORMAT,
        _ => DATA_FORMAT,
    }
}

/// Shaders, and the functions that they call.
fn is_graphics(convention: &str) -> bool {
    convention.starts_with("amdgpu_") && convention != "amdgpu_kernel"
}
