//! Which parts of a register an operand names.

use crate::mir::target::{Arch, PhysReg};
use crate::mir::{Function, Reg, RegOperand};
use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub};

/// One bit for each 16 bits of a register. The widest has 1,024.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parts(u64);

impl Parts {
    pub const NONE: Parts = Parts(0);
    pub const ALL: Parts = Parts(u64::MAX);

    fn of_bits(bits: Range<u32>) -> Parts {
        let below = |half: u32| !u64::MAX.checked_shl(half).unwrap_or(0);
        Parts(below(bits.end.div_ceil(16)) & !below(bits.start / 16))
    }

    /// How many 32-bit registers they lie in.
    pub fn registers(self) -> u32 {
        const LOW_HALVES: u64 = 0x5555_5555_5555_5555;
        ((self.0 | self.0 >> 1) & LOW_HALVES).count_ones()
    }
}

impl BitOr for Parts {
    type Output = Parts;

    fn bitor(self, other: Parts) -> Parts {
        Parts(self.0 | other.0)
    }
}

impl BitOrAssign for Parts {
    fn bitor_assign(&mut self, other: Parts) {
        self.0 |= other.0;
    }
}

impl BitAnd for Parts {
    type Output = Parts;

    fn bitand(self, other: Parts) -> Parts {
        Parts(self.0 & other.0)
    }
}

impl Sub for Parts {
    type Output = Parts;

    fn sub(self, other: Parts) -> Parts {
        Parts(self.0 & !other.0)
    }
}

/// A virtual register is one piece. A physical one is cut into the VGPRs, AGPRs or SGPRs that it covers, and one such
/// as EXEC or VCC has none.
pub fn pieces_of(function: &Function, operand: RegOperand) -> impl Iterator<Item = (Reg, Parts)> {
    let (whole, name) = match operand.reg {
        Reg::Virtual(_) => (Some(Parts::of_bits(function.named_bits(operand))), ""),
        Reg::Physical(reg) => (None, reg.name()),
    };
    let bits = match name.rsplit_once('_') {
        Some((_, "lo16")) => 0..16,
        Some((_, "hi16")) => 16..32,
        _ => 0..32,
    };
    let parts = Parts::of_bits(bits);
    let is_numbered = |piece: &&str| piece.get(1..4) == Some("gpr");
    let pieces = name.split('_').filter(is_numbered);
    let physical = pieces.filter_map(|piece| PhysReg::named(Arch::Amdgpu, piece));
    let whole = whole.map(|parts| (operand.reg, parts));
    whole
        .into_iter()
        .chain(physical.map(move |reg| (reg.into(), parts)))
}
