//! An opcode as one version of LLVM has it: its traits, its operands, and its relatives.

use super::packed::Row;
use super::tables::{
    CPU_SETS, EARLY_CLOBBER, IMPLICIT_INPUTS, IMPLICIT_RESULTS, OPCODES, OPERANDS, RELATIONS,
    SIGNATURE_OPERANDS, SIGNATURES,
};
use super::{Class, Cpu, FreeConstants, Llvm, Opcode, OperandName, PhysReg, Relation, Trait};

const VERSIONS: usize = Llvm::ALL.len();

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signature {
    opcode: Opcode,
    llvm: Llvm,
    row: u16,
}

/// What an opcode asks of one operand. Its class depends on the CPU: see `Subtarget::operand_class`.
#[derive(Clone, Copy)]
pub struct OperandSlot(Row);

impl Signature {
    /// Where the version lacks the opcode, this is the signature of one that has it.
    #[inline]
    pub(super) fn of(opcode: Opcode, llvm: Llvm) -> Signature {
        let columns = OPCODES.row(opcode.0);
        let row = columns
            .under(llvm)
            .unwrap_or_else(|| columns.at(2 * VERSIONS));
        Signature { opcode, llvm, row }
    }

    #[inline]
    pub fn is(self, wanted: Trait) -> bool {
        // The traits follow the 16-bit count of results.
        SIGNATURES.row(self.row).has_bit(16 + wanted.0)
    }

    #[inline]
    pub fn result_count(self) -> usize {
        SIGNATURES.row(self.row).at(0).into()
    }

    /// The explicit operands, results first.
    #[inline]
    pub fn slots(self) -> impl ExactSizeIterator<Item = OperandSlot> {
        let rows = SIGNATURE_OPERANDS.row(self.row).cells();
        rows.map(|row| OperandSlot(OPERANDS.row(row)))
    }

    pub fn slot(self, index: usize) -> Option<OperandSlot> {
        let row = SIGNATURE_OPERANDS.row(self.row).get(index)?;
        Some(OperandSlot(OPERANDS.row(row)))
    }

    pub fn position(self, name: OperandName) -> Option<usize> {
        self.slots().position(|slot| slot.name() == name)
    }

    pub fn operand_name(self, index: usize) -> OperandName {
        self.slot(index)
            .map_or(OperandName::UNNAMED, OperandSlot::name)
    }

    /// Such as `src0`, or `operand 2` where the opcode gives it no name.
    pub fn operand_label(self, index: usize) -> String {
        match self.operand_name(index) {
            OperandName::UNNAMED => format!("operand {index}"),
            name => name.name().to_owned(),
        }
    }

    /// The index of the operand that an MFMA adds its product to.
    pub fn sum_operand(self) -> Option<usize> {
        if self.is(Trait::MAI) {
            self.position(OperandName::SRC2)
        } else {
            None
        }
    }

    pub fn implicit_results(self) -> impl Iterator<Item = PhysReg> {
        IMPLICIT_RESULTS.row(self.row).cells().map(PhysReg)
    }

    pub fn implicit_inputs(self) -> impl Iterator<Item = PhysReg> {
        IMPLICIT_INPUTS.row(self.row).cells().map(PhysReg)
    }

    pub fn related(self, relation: Relation) -> Option<Opcode> {
        // Each entry is a relation, then the relative in each version.
        let entries = RELATIONS.row(self.opcode.0);
        for start in (0..entries.cells().len()).step_by(1 + VERSIONS) {
            if entries.at(start) == relation.0
                && let Some(relative) = entries.get(start + 1 + self.llvm as usize)
            {
                return Some(Opcode(relative));
            }
        }
        None
    }

    /// Whether the CPU's instruction set has an encoding for it.
    pub fn exists_on(self, cpu: Cpu) -> bool {
        let Some(set) = OPCODES
            .row(self.opcode.0)
            .get(VERSIONS + self.llvm as usize)
        else {
            return false;
        };
        CPU_SETS.row(set).cells().any(|id| id == cpu.0)
    }
}

impl OperandSlot {
    const CONSTRAINT: usize = 2;
    const FIRST_CLASS: usize = 3;

    pub fn name(self) -> OperandName {
        OperandName(self.0.at(0))
    }

    pub fn free_constants(self) -> FreeConstants {
        FreeConstants(self.0.at(1))
    }

    pub fn is_early_clobber(self) -> bool {
        self.0.at(Self::CONSTRAINT) == EARLY_CLOBBER
    }

    /// The result that must get the same register as this input.
    pub fn tied_to(self) -> Option<usize> {
        if self.is_early_clobber() {
            return None;
        }
        self.0.get(Self::CONSTRAINT).map(usize::from)
    }

    /// The row ends with one class for all modes, or with one for each.
    pub(super) fn class(self, mode: u16) -> Option<Class> {
        let has_one = self.0.cells().len() == Self::FIRST_CLASS + 1;
        let column = if has_one { 0 } else { usize::from(mode) };
        self.0.get(Self::FIRST_CLASS + column).map(Class)
    }
}
