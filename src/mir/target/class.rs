//! Register classes: which bank they are in, and how they contain one another.

use super::packed::Row;
use super::tables::{CLASS_NAMES, CLASS_PARTS, CLASS_SETS, CLASSES, PARTS};
use super::{Arch, SubReg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Class(pub(super) u16);

/// A register file, or a choice of them that is left to the register allocator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Bank {
    Sgpr,
    Vgpr,
    Agpr,
    /// A VGPR or an AGPR: the `av_*` classes.
    #[strum(to_string = "av")]
    Either,
    Vcc,
    Gpr,
    Fpr,
    Cc,
}

const VGPR_BIT: u16 = 2;
const AGPR_BIT: u16 = 4;

impl Bank {
    /// Reads the bits that the build script gives to banks.
    pub(super) fn of_bits(bits: u16) -> Option<Bank> {
        match bits {
            1 => Some(Bank::Sgpr),
            VGPR_BIT => Some(Bank::Vgpr),
            AGPR_BIT => Some(Bank::Agpr),
            8 => Some(Bank::Gpr),
            16 => Some(Bank::Fpr),
            32 => Some(Bank::Cc),
            _ => (bits == VGPR_BIT | AGPR_BIT).then_some(Bank::Either),
        }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Class {
    pub fn named(arch: Arch, name: &str) -> Option<Class> {
        CLASS_NAMES.find(arch, name).map(Class)
    }

    pub fn name(self) -> &'static str {
        CLASS_NAMES.name(self.0)
    }

    /// LLVM's own number for it, which the flags of inline assembly hold.
    pub fn number(self, arch: Arch) -> u16 {
        self.0 - CLASS_NAMES.ids(arch).min().unwrap_or(0)
    }

    pub fn bits(self) -> u32 {
        CLASSES.row(self.0).at(0).into()
    }

    /// One bit for each bank that the class has a register of.
    fn holdings(self) -> u16 {
        CLASSES.row(self.0).at(2)
    }

    /// `None` for the classes of operands that take a scalar or a vector, and for those that no bank covers.
    pub fn bank(self) -> Option<Bank> {
        Bank::of_bits(self.holdings())
    }

    pub fn is(self, bank: Bank) -> bool {
        self.bank() == Some(bank)
    }

    pub fn has_vgprs(self) -> bool {
        self.holdings() & VGPR_BIT != 0
    }

    pub fn has_agprs(self) -> bool {
        self.holdings() & AGPR_BIT != 0
    }

    pub fn has_vectors(self) -> bool {
        self.has_vgprs() || self.has_agprs()
    }

    fn subclasses(self) -> Row {
        CLASS_SETS.row(CLASSES.row(self.0).at(1))
    }

    pub fn includes(self, other: Class) -> bool {
        self.subclasses().has_bit(other.0)
    }

    /// The largest class inside both. LLVM numbers classes so that it is the first.
    pub fn common_subclass(self, other: Class) -> Option<Class> {
        self.subclasses()
            .first_common_bit(other.subclasses())
            .map(Class)
    }

    fn part_facts(self, part: SubReg) -> Option<Row> {
        CLASS_PARTS
            .row(self.0)
            .get(part.0.into())
            .map(|row| PARTS.row(row))
    }

    /// The largest subclass whose registers all have this part.
    pub fn having(self, part: Option<SubReg>) -> Option<Class> {
        let Some(part) = part else { return Some(self) };
        self.part_facts(part)
            .map(|facts| facts.get(0).map_or(self, Class))
    }

    /// The class of this part of a register.
    pub fn part(self, part: Option<SubReg>) -> Option<Class> {
        let Some(part) = part else { return Some(self) };
        self.part_facts(part)?.get(1).map(Class)
    }

    /// The largest subclass whose registers all have this part in `holder`.
    pub fn with_part_in(self, part: Option<SubReg>, holder: Class) -> Option<Class> {
        let Some(part) = part else {
            return self.common_subclass(holder);
        };
        let subclasses = self.subclasses();
        let candidates =
            (self.0..subclasses.cells().len() as u16 * 16).filter(|&id| subclasses.has_bit(id));
        candidates.map(Class).find(|candidate| {
            candidate
                .part_facts(part)
                .is_some_and(|facts| CLASS_SETS.row(facts.at(2)).has_bit(holder.0))
        })
    }
}
