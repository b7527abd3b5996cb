//! Opcodes, as far as they are the same in every version. The rest is in `Signature`.

use super::amdgpu::op;
use super::tables::{OPCODE_NAMES, OPCODES};
use super::{Arch, Llvm, Signature, Trait};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opcode(pub(super) u16);

impl Opcode {
    pub const PHI: Opcode = op::PHI;
    pub const COPY: Opcode = op::COPY;
    pub const REG_SEQUENCE: Opcode = op::REG_SEQUENCE;
    pub const INSERT_SUBREG: Opcode = op::INSERT_SUBREG;
    pub const IMPLICIT_DEF: Opcode = op::IMPLICIT_DEF;
    /// Stands in for an opcode that the tables lack. Like it, this takes any operands and promises nothing.
    pub const UNKNOWN: Opcode = op::KILL;

    /// In any version.
    pub fn named(arch: Arch, name: &str) -> Option<Opcode> {
        OPCODE_NAMES.find(arch, name).map(Opcode)
    }

    pub fn all(arch: Arch) -> impl Iterator<Item = Opcode> {
        OPCODE_NAMES.ids(arch).map(Opcode)
    }

    #[inline]
    pub fn name(self) -> &'static str {
        OPCODE_NAMES.name(self.0)
    }

    #[inline]
    pub fn exists_in(self, llvm: Llvm) -> bool {
        OPCODES.row(self.0).under(llvm).is_some()
    }

    /// Its operands and relatives in one version.
    #[inline]
    pub fn under(self, llvm: Llvm) -> Signature {
        Signature::of(self, llvm)
    }

    /// As in the default version, or in another if that one lacks the opcode. A few traits of a few opcodes differ by
    /// version, so a pass asks the instruction or the `Signature`.
    pub fn is(self, wanted: Trait) -> bool {
        self.under(Llvm::DEFAULT).is(wanted)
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
}
