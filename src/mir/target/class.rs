//! Register classes: which bank they are in, and how they contain one another.

use super::packed::Row;
use super::tables::{CLASS_NAMES, CLASS_SETS, CLASSES, PARTS, PLACE_PARTS, PLACES};
use super::{Arch, Llvm, SubReg};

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

/// The columns of `CLASSES` that follow the class's place in each version.
const BITS: usize = Llvm::ALL.len();
const BANKS: usize = BITS + 1;
const NAMESAKE: usize = BITS + 2;

/// A class as one version has it. Each version derives its classes anew, and numbers them its own way.
#[derive(Clone, Copy)]
struct Place(u16);

impl Place {
    fn class(self) -> Class {
        Class(PLACES.row(self.0).at(0))
    }

    fn number(self) -> u16 {
        PLACES.row(self.0).at(1)
    }

    /// One bit for each, by its number.
    fn subclasses(self) -> Row {
        CLASS_SETS.row(PLACES.row(self.0).at(2))
    }

    /// The class with this number in the same version.
    fn sibling(self, number: u16) -> Place {
        Place(self.0 - self.number() + number)
    }

    fn part_facts(self, part: SubReg) -> Option<Row> {
        let row = PLACE_PARTS.row(self.0).get(part.0.into())?;
        Some(PARTS.row(row))
    }
}

impl Class {
    /// In any version.
    pub fn named(arch: Arch, name: &str) -> Option<Class> {
        CLASS_NAMES.find(arch, name).map(Class)
    }

    pub fn named_in(arch: Arch, llvm: Llvm, name: &str) -> Option<Class> {
        let mut class = Class::named(arch, name)?;
        while class.place(llvm).is_none() {
            class = Class(CLASSES.row(class.0).get(NAMESAKE)?);
        }
        Some(class)
    }

    pub fn name(self) -> &'static str {
        CLASS_NAMES.name(self.0)
    }

    fn place(self, llvm: Llvm) -> Option<Place> {
        CLASSES.row(self.0).under(llvm).map(Place)
    }

    /// LLVM's own number for it, which the flags of inline assembly hold.
    pub fn number(self, llvm: Llvm) -> Option<u16> {
        Some(self.place(llvm)?.number())
    }

    pub fn bits(self) -> u32 {
        CLASSES.row(self.0).at(BITS).into()
    }

    /// One bit for each bank that the class has a register of.
    fn holdings(self) -> u16 {
        CLASSES.row(self.0).at(BANKS)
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

    pub fn includes(self, other: Class, llvm: Llvm) -> bool {
        match (self.place(llvm), other.number(llvm)) {
            (Some(place), Some(other)) => place.subclasses().has_bit(other),
            _ => false,
        }
    }

    /// The largest class inside both. LLVM numbers classes so that it is the first.
    pub fn common_subclass(self, other: Class, llvm: Llvm) -> Option<Class> {
        let place = self.place(llvm)?;
        let theirs = other.place(llvm)?.subclasses();
        let first = place.subclasses().first_common_bit(theirs)?;
        Some(place.sibling(first).class())
    }

    /// The largest subclass whose registers all have this part.
    pub fn having(self, part: Option<SubReg>, llvm: Llvm) -> Option<Class> {
        let Some(part) = part else { return Some(self) };
        let facts = self.place(llvm)?.part_facts(part)?;
        Some(facts.get(0).map_or(self, Class))
    }

    /// The class of this part of a register.
    pub fn part(self, part: Option<SubReg>, llvm: Llvm) -> Option<Class> {
        let Some(part) = part else { return Some(self) };
        self.place(llvm)?.part_facts(part)?.get(1).map(Class)
    }

    /// The largest subclass whose registers all have this part in `holder`.
    pub fn with_part_in(self, part: Option<SubReg>, holder: Class, llvm: Llvm) -> Option<Class> {
        let Some(part) = part else {
            return self.common_subclass(holder, llvm);
        };
        let place = self.place(llvm)?;
        let holder = holder.number(llvm)?;
        let subclasses = place.subclasses();
        // A subclass never comes before its class.
        for number in place.number()..subclasses.cells().len() as u16 * 16 {
            if subclasses.has_bit(number)
                && let Some(facts) = place.sibling(number).part_facts(part)
                && CLASS_SETS.row(facts.at(2)).has_bit(holder)
            {
                return Some(place.sibling(number).class());
            }
        }
        None
    }
}
