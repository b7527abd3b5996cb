//! The types of a matrix's elements.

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
        let byte = bits as u8;
        let spare = 64 - self.bits();
        match self {
            Element::F64 => f64::from_bits(bits),
            Element::F32 => f32::from_bits(bits as u32).into(),
            Element::Xf32 => f32::from_bits(bits as u32 & 0xffff_e000).into(),
            Element::F16 => f16::from_bits(bits as u16).to_f32().into(),
            Element::Bf16 => f32::from_bits((bits as u32) << 16).into(),
            Element::Fp8 if byte & 0x7f == 0x7f => f64::NAN,
            Element::Fp8 => small_float(byte, 3, 7),
            Element::Bf8 => f16::from_bits(u16::from(byte) << 8).to_f64(),
            Element::Fp8Fnuz | Element::Bf8Fnuz if byte == 0x80 => f64::NAN,
            Element::Fp8Fnuz => small_float(byte, 3, 8),
            Element::Bf8Fnuz => small_float(byte, 2, 16),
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

fn small_float(byte: u8, fraction_bits: i32, bias: i32) -> f64 {
    let exponent = i32::from(byte & 0x7f) >> fraction_bits;
    let mut significand = i32::from(byte) & ((1 << fraction_bits) - 1);
    if exponent > 0 {
        significand += 1 << fraction_bits;
    }
    let size = f64::from(significand) * 2.0_f64.powi(exponent.max(1) - bias - fraction_bits);
    if byte < 0x80 { size } else { -size }
}
