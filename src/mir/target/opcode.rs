//! Opcodes: their traits, their operands, and their relatives.

use super::amdgpu::op;
use super::packed::Row;
use super::tables::{
    CPU_SETS, EARLY_CLOBBER, IMPLICIT_INPUTS, IMPLICIT_RESULTS, OPCODE_NAMES, OPCODES, OPERANDS,
    RELATIONS, SIGNATURE_OPERANDS, SIGNATURES,
};
use super::{Arch, Cpu, FreeConstants, OperandName, PhysReg, Relation, Trait};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opcode(pub(super) u16);

/// What an opcode asks of one operand. Its class depends on the CPU: see `Subtarget::operand_class`.
#[derive(Clone, Copy)]
pub struct OperandSlot(pub(super) Row);

impl Opcode {
    pub const PHI: Opcode = op::PHI;
    pub const COPY: Opcode = op::COPY;
    pub const REG_SEQUENCE: Opcode = op::REG_SEQUENCE;
    pub const INSERT_SUBREG: Opcode = op::INSERT_SUBREG;
    pub const IMPLICIT_DEF: Opcode = op::IMPLICIT_DEF;
    /// Stands in for an opcode that the tables lack. Like it, this takes any operands and promises nothing.
    pub const UNKNOWN: Opcode = op::KILL;

    pub fn named(arch: Arch, name: &str) -> Option<Opcode> {
        OPCODE_NAMES.find(arch, name).map(Opcode)
    }

    pub fn all(arch: Arch) -> impl Iterator<Item = Opcode> {
        OPCODE_NAMES.ids(arch).map(Opcode)
    }

    pub fn name(self) -> &'static str {
        OPCODE_NAMES.name(self.0)
    }

    fn signature(self) -> u16 {
        OPCODES.row(self.0).at(0)
    }

    pub fn is(self, wanted: Trait) -> bool {
        // The traits follow the 16-bit count of results.
        SIGNATURES.row(self.signature()).has_bit(16 + wanted.0)
    }

    pub fn is_debug(self) -> bool {
        matches!(
            self,
            op::DBG_VALUE | op::DBG_VALUE_LIST | op::DBG_INSTR_REF | op::DBG_PHI | op::DBG_LABEL
        )
    }

    /// Before instruction selection or after it.
    pub fn is_phi(self) -> bool {
        matches!(self, op::PHI | op::G_PHI)
    }

    /// Whether it only passes values on, and so takes registers of any bank.
    pub fn takes_any_bank(self) -> bool {
        matches!(
            self,
            op::COPY | op::PHI | op::REG_SEQUENCE | op::INSERT_SUBREG
        )
    }

    /// The index of the operand that an MFMA adds its product to.
    pub fn sum_operand(self) -> Option<usize> {
        self.is(Trait::MAI)
            .then(|| self.position(OperandName::SRC2))?
    }

    pub fn result_count(self) -> usize {
        SIGNATURES.row(self.signature()).at(0).into()
    }

    /// The explicit operands, results first.
    pub fn slots(self) -> impl ExactSizeIterator<Item = OperandSlot> {
        SIGNATURE_OPERANDS
            .row(self.signature())
            .cells()
            .map(|row| OperandSlot(OPERANDS.row(row)))
    }

    pub fn slot(self, index: usize) -> Option<OperandSlot> {
        SIGNATURE_OPERANDS
            .row(self.signature())
            .get(index)
            .map(|row| OperandSlot(OPERANDS.row(row)))
    }

    pub fn position(self, name: OperandName) -> Option<usize> {
        self.slots().position(|slot| slot.name() == name)
    }

    /// Such as `src0`, or `operand 2` where the opcode gives it no name.
    pub fn operand_label(self, index: usize) -> String {
        let name = self
            .slot(index)
            .map(OperandSlot::name)
            .filter(|&name| name != OperandName::UNNAMED);
        name.map_or_else(|| format!("operand {index}"), |name| name.name().to_owned())
    }

    pub fn implicit_results(self) -> impl Iterator<Item = PhysReg> {
        IMPLICIT_RESULTS.row(self.signature()).cells().map(PhysReg)
    }

    pub fn implicit_inputs(self) -> impl Iterator<Item = PhysReg> {
        IMPLICIT_INPUTS.row(self.signature()).cells().map(PhysReg)
    }

    pub fn related(self, relation: Relation) -> Option<Opcode> {
        let pairs = RELATIONS.row(self.0);
        let found = (0..pairs.cells().len())
            .step_by(2)
            .find(|&at| pairs.at(at) == relation.0)?;
        Some(Opcode(pairs.at(found + 1)))
    }

    /// Whether the CPU's instruction set has an encoding for it.
    pub fn exists_on(self, cpu: Cpu) -> bool {
        CPU_SETS
            .row(OPCODES.row(self.0).at(1))
            .cells()
            .any(|id| id == cpu.0)
    }
}

impl OperandSlot {
    pub fn name(self) -> OperandName {
        OperandName(self.0.at(0))
    }

    pub fn free_constants(self) -> FreeConstants {
        FreeConstants(self.0.at(2))
    }

    pub fn is_early_clobber(self) -> bool {
        self.0.at(3) == EARLY_CLOBBER
    }

    /// The result that must get the same register as this input.
    pub fn tied_to(self) -> Option<usize> {
        self.0
            .get(3)
            .filter(|_| !self.is_early_clobber())
            .map(usize::from)
    }
}
