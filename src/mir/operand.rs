use super::target::{PhysReg, SubReg};
use super::{BlockId, Text, arena_id};
use std::num::NonZeroU16;

arena_id!(
    /// A virtual register. This is its place in the function, not the number that it is printed with.
    VReg
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reg {
    Virtual(VReg),
    Physical(PhysReg),
}

impl Reg {
    pub fn as_virtual(self) -> Option<VReg> {
        match self {
            Reg::Virtual(reg) => Some(reg),
            Reg::Physical(_) => None,
        }
    }

    pub fn as_physical(self) -> Option<PhysReg> {
        match self {
            Reg::Virtual(_) => None,
            Reg::Physical(reg) => Some(reg),
        }
    }

    pub fn is_virtual(self) -> bool {
        self.as_virtual().is_some()
    }

    pub fn overlaps(self, other: PhysReg) -> bool {
        self.as_physical().is_some_and(|reg| reg.overlaps(other))
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct RegFlags: u16 {
        const DEF = 1;
        const IMPLICIT = 1 << 1;
        const INTERNAL = 1 << 2;
        const DEAD = 1 << 3;
        const KILLED = 1 << 4;
        const UNDEF = 1 << 5;
        const EARLY_CLOBBER = 1 << 6;
        const RENAMABLE = 1 << 7;
        const DEBUG_USE = 1 << 8;
        /// The input repeats the register's type here.
        const SHOWS_TYPE = 1 << 9;
    }
}

impl RegFlags {
    /// The flags that are written as one word, in the order in which LLVM prints them.
    pub const WORDS: [(&str, RegFlags); 7] = [
        ("internal", RegFlags::INTERNAL),
        ("dead", RegFlags::DEAD),
        ("killed", RegFlags::KILLED),
        ("undef", RegFlags::UNDEF),
        ("early-clobber", RegFlags::EARLY_CLOBBER),
        ("renamable", RegFlags::RENAMABLE),
        ("debug-use", RegFlags::DEBUG_USE),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegOperand {
    pub reg: Reg,
    pub part: Option<SubReg>,
    pub flags: RegFlags,
    /// A tie that the opcode does not imply, as inline assembly has.
    pub tied_to: Option<Tie>,
}

/// The index of a result. It is kept plus one, which makes every operand a third smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tie(NonZeroU16);

impl Tie {
    pub fn to(index: u16) -> Tie {
        Tie(NonZeroU16::MIN.saturating_add(index))
    }

    pub fn index(self) -> u16 {
        self.0.get() - 1
    }
}

impl RegOperand {
    pub fn read(reg: impl Into<Reg>) -> RegOperand {
        RegOperand {
            reg: reg.into(),
            part: None,
            flags: RegFlags::empty(),
            tied_to: None,
        }
    }

    pub fn write(reg: impl Into<Reg>) -> RegOperand {
        RegOperand::read(reg).with(RegFlags::DEF)
    }

    pub fn with(self, flags: RegFlags) -> RegOperand {
        RegOperand {
            flags: self.flags | flags,
            ..self
        }
    }

    pub fn without(self, flags: RegFlags) -> RegOperand {
        RegOperand {
            flags: self.flags - flags,
            ..self
        }
    }

    pub fn with_part(self, part: impl Into<Option<SubReg>>) -> RegOperand {
        RegOperand {
            part: part.into(),
            ..self
        }
    }

    /// Another register in the same role: the part and the flags stay.
    pub fn renamed(self, reg: impl Into<Reg>) -> RegOperand {
        RegOperand {
            reg: reg.into(),
            ..self.without(RegFlags::RENAMABLE)
        }
    }

    pub fn has(self, flags: RegFlags) -> bool {
        self.flags.contains(flags)
    }

    pub fn is_def(self) -> bool {
        self.has(RegFlags::DEF)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Reg(RegOperand),
    Imm(i64),
    Block(BlockId),
    Part(SubReg),
    /// The registers that a call preserves.
    RegMask(Text),
    /// A symbol, frame index, metadata or anything else that passes only carry along.
    Other(Text),
}

impl Operand {
    pub fn as_reg(self) -> Option<RegOperand> {
        match self {
            Operand::Reg(operand) => Some(operand),
            _ => None,
        }
    }

    pub fn as_virtual(self) -> Option<VReg> {
        self.as_reg()?.reg.as_virtual()
    }

    pub fn as_imm(self) -> Option<i64> {
        match self {
            Operand::Imm(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_block(self) -> Option<BlockId> {
        match self {
            Operand::Block(block) => Some(block),
            _ => None,
        }
    }

    pub fn as_part(self) -> Option<SubReg> {
        match self {
            Operand::Part(part) => Some(part),
            Operand::Imm(number) => SubReg::numbered(number),
            _ => None,
        }
    }

    pub fn is_implicit(self) -> bool {
        self.as_reg()
            .is_some_and(|operand| operand.has(RegFlags::IMPLICIT))
    }
}

macro_rules! conversions {
    ($($from:ty => $to:ty: $convert:expr;)*) => {$(
        impl From<$from> for $to {
            fn from(value: $from) -> $to {
                $convert(value)
            }
        }
    )*};
}

conversions! {
    VReg => Reg: Reg::Virtual;
    PhysReg => Reg: Reg::Physical;
    RegOperand => Operand: Operand::Reg;
    Reg => Operand: |reg| Operand::Reg(RegOperand::read(reg));
    VReg => Operand: |reg| Operand::Reg(RegOperand::read(reg));
    PhysReg => Operand: |reg| Operand::Reg(RegOperand::read(reg));
    i64 => Operand: Operand::Imm;
    BlockId => Operand: Operand::Block;
    SubReg => Operand: Operand::Part;
}
