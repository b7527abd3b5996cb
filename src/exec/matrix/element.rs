//! The types of a matrix's elements.

use crate::exec::alu::Float8;
use half::{bf16, f16};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    F64,
    F32,
    /// A float of which only ten bits of the fraction count.
    Xf32,
    F16,
    Bf16,
    /// E4M3 and E5M2, as the Open Compute Project defines them.
    Fp8,
    Bf8,
    /// gfx942's forms: the bias is one more, and the only special value is a NaN in place of −0.
    Fp8Fnuz,
    Bf8Fnuz,
    Signed(u32),
    Unsigned(u32),
}

impl Element {
    pub fn bits(self) -> u32 {
        match self {
            Element::F64 => 64,
            Element::F32 | Element::Xf32 => 32,
            Element::F16 | Element::Bf16 => 16,
            Element::Fp8 | Element::Bf8 | Element::Fp8Fnuz | Element::Bf8Fnuz => 8,
            Element::Signed(bits) | Element::Unsigned(bits) => bits,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Element::Signed(_) | Element::Unsigned(_))
    }

    /// The number in the low bits. A double holds every element exactly.
    #[inline]
    pub fn number(self, bits: u64) -> f64 {
        let small_float = |fraction_bits, is_fnuz| {
            Float8 {
                fraction_bits,
                is_fnuz,
            }
            .number(bits as u8)
        };
        let spare = 64 - self.bits();
        match self {
            Element::F64 => f64::from_bits(bits),
            Element::F32 => f32::from_bits(bits as u32).into(),
            Element::Xf32 => f32::from_bits(bits as u32 & 0xffff_e000).into(),
            Element::F16 => f16::from_bits(bits as u16).to_f32().into(),
            Element::Bf16 => f32::from_bits((bits as u32) << 16).into(),
            Element::Fp8 => small_float(3, false),
            Element::Bf8 => small_float(2, false),
            Element::Fp8Fnuz => small_float(3, true),
            Element::Bf8Fnuz => small_float(2, true),
            Element::Signed(_) => ((bits << spare) as i64 >> spare) as f64,
            Element::Unsigned(_) => (bits << spare >> spare) as f64,
        }
    }

    /// The bits of a sum, for the types that D can have. Integers wrap.
    #[inline]
    pub(super) fn rounded(self, sum: f64) -> u64 {
        match self {
            Element::F64 => sum.to_bits(),
            Element::F16 => f16::from_f64(sum).to_bits().into(),
            Element::Bf16 => bf16::from_f64(sum).to_bits().into(),
            Element::Signed(_) => (sum as i64 as u32).into(),
            _ => (sum as f32).to_bits().into(),
        }
    }

    pub(super) fn least_normal(self) -> f64 {
        match self {
            Element::F16 => f16::MIN_POSITIVE.to_f64(),
            _ => f32::MIN_POSITIVE.into(),
        }
    }
}
