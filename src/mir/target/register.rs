//! Physical registers, and the indices that name parts of a register.

use super::packed::Row;
use super::tables::{
    CLASS_SETS, MEMBERS, REGISTER_NAMES, REGISTER_UNITS, REGISTERS, SUBREGISTER_BITS,
    SUBREGISTER_NAMES,
};
use super::{Arch, Bank, Class, Llvm};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PhysReg(pub(super) u16);

impl PhysReg {
    /// `$noreg`.
    pub const NONE: PhysReg = PhysReg(0);

    pub fn named(arch: Arch, name: &str) -> Option<PhysReg> {
        REGISTER_NAMES.find(arch, name).map(PhysReg)
    }

    pub fn name(self) -> &'static str {
        REGISTER_NAMES.name(self.0)
    }

    pub fn all(arch: Arch) -> impl Iterator<Item = PhysReg> {
        REGISTER_NAMES.ids(arch).map(PhysReg)
    }

    fn classes(self, llvm: Llvm) -> Option<Row> {
        Some(MEMBERS.row(REGISTERS.row(self.0).under(llvm)?))
    }

    /// The usual class of registers like this one. AArch64 names none, so there the smallest stands in.
    pub fn base_class(self, llvm: Llvm) -> Option<Class> {
        if let Some(base) = self.classes(llvm)?.get(0) {
            return Some(Class(base));
        }
        self.smallest_class(llvm)
            .filter(|class| matches!(class.bank(), Some(Bank::Gpr | Bank::Fpr | Bank::Cc)))
    }

    pub fn smallest_class(self, llvm: Llvm) -> Option<Class> {
        self.classes(llvm)?.get(1).map(Class)
    }

    pub fn is_in(self, class: Class, llvm: Llvm) -> bool {
        match (self.classes(llvm), class.number(llvm)) {
            (Some(classes), Some(number)) => CLASS_SETS.row(classes.at(2)).has_bit(number),
            _ => false,
        }
    }

    /// The indivisible pieces of storage that the register covers.
    pub fn units(self) -> impl Iterator<Item = u16> + Clone {
        REGISTER_UNITS.row(self.0).cells()
    }

    pub fn overlaps(self, other: PhysReg) -> bool {
        self.units()
            .any(|unit| other.units().any(|theirs| theirs == unit))
    }

    /// A part of an AMDGPU register, whose units are 16 bits each.
    pub fn part(self, part: SubReg) -> Option<PhysReg> {
        let units = self
            .units()
            .skip(part.bits().start as usize / 16)
            .take(part.bits().len() / 16);
        REGISTER_NAMES
            .ids(Arch::Amdgpu)
            .map(PhysReg)
            .find(|candidate| candidate.units().eq(units.clone()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SubReg(pub(super) u16);

impl SubReg {
    pub fn named(arch: Arch, name: &str) -> Option<SubReg> {
        SUBREGISTER_NAMES
            .find(arch, name)
            .map(SubReg)
            .filter(|part| !part.bits().is_empty())
    }

    /// The AMDGPU index that LLVM prints as this number where it has lost the name.
    pub fn numbered(number: i64) -> Option<SubReg> {
        SUBREGISTER_NAMES
            .ids(Arch::Amdgpu)
            .find(|&id| id != 0 && i64::from(id) == number)
            .map(SubReg)
    }

    pub fn name(self) -> &'static str {
        SUBREGISTER_NAMES.name(self.0)
    }

    pub fn bits(self) -> Range<u32> {
        let row = SUBREGISTER_BITS.row(self.0);
        u32::from(row.at(0))..u32::from(row.at(0)) + u32::from(row.at(1))
    }

    /// The AMDGPU index that selects exactly these bits.
    fn covering(bits: Range<u32>) -> Option<SubReg> {
        SUBREGISTER_NAMES
            .ids(Arch::Amdgpu)
            .map(SubReg)
            .find(|part| part.bits() == bits)
    }

    /// The AMDGPU index of `count` 32-bit channels.
    pub fn channels(first: u32, count: u32) -> Option<SubReg> {
        SubReg::covering(32 * first..32 * (first + count))
    }

    /// This part of `outer`, as a part of the whole register.
    pub fn within(self, outer: Option<SubReg>) -> Option<SubReg> {
        let Some(outer) = outer else {
            return Some(self);
        };
        let offset = outer.bits().start;
        SubReg::covering(offset + self.bits().start..offset + self.bits().end)
    }
}
