//! The types in an opcode's name, and how bits are read as each.

use super::super::word::low_bits;
use super::float8::Float8;
use half::{bf16, f16};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Unsigned(u32),
    Signed(u32),
    Float(u32),
    BFloat,
    Float8(Float8),
    /// SCC, or a lane's bit of a mask.
    Condition,
}

impl Type {
    /// Such as `U32`. Plain bits count as unsigned.
    pub fn named(name: &str) -> Option<Type> {
        if name == "BF16" {
            return Some(Type::BFloat);
        }
        let (letter, bits) = name.split_at_checked(1)?;
        match (letter, bits.parse().ok()?) {
            ("B" | "U", bits @ 8..=64) => Some(Type::Unsigned(bits)),
            ("I", bits @ 8..=64) => Some(Type::Signed(bits)),
            ("F", bits @ (16 | 32 | 64)) => Some(Type::Float(bits)),
            _ => None,
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Type::Unsigned(bits) | Type::Signed(bits) | Type::Float(bits) => bits,
            Type::BFloat => 16,
            Type::Float8(_) => 8,
            Type::Condition => 1,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::Float(_) | Type::BFloat | Type::Float8(_))
    }

    pub fn integer(self, bits: u64) -> i128 {
        match self {
            Type::Signed(width) => sign_extend(bits.into(), width),
            _ => bits.into(),
        }
    }

    pub fn clamp(self, number: i128) -> i128 {
        let all: i128 = low_bits(self.bits()).into();
        match self {
            Type::Signed(_) => number.clamp(-(all + 1) / 2, all / 2),
            _ => number.clamp(0, all),
        }
    }

    pub fn float(self, bits: u64) -> f64 {
        match self {
            Type::Float(16) => f16::from_bits(bits as u16).to_f64(),
            Type::Float(32) => f32::from_bits(bits as u32).into(),
            Type::Float(_) => f64::from_bits(bits),
            Type::BFloat => bf16::from_bits(bits as u16).to_f32().into(),
            Type::Float8(format) => format.number(bits as u8),
            _ => self.integer(bits) as f64,
        }
    }

    /// To the nearest float, or towards zero and into range for an integer. All NaNs become one.
    pub fn rounded(self, number: f64) -> u64 {
        match self {
            Type::Float(16) if number.is_nan() => 0x7e00,
            Type::Float(32) if number.is_nan() => 0x7fc0_0000,
            Type::Float(_) if number.is_nan() => 0x7ff8 << 48,
            Type::Float(16) => f16::from_f32(rounded_to_odd(number)).to_bits().into(),
            Type::Float(32) => (number as f32).to_bits().into(),
            Type::Float(_) => number.to_bits(),
            Type::BFloat if number.is_nan() => 0x7fc0,
            Type::BFloat => bf16::from_f32(rounded_to_odd(number)).to_bits().into(),
            Type::Float8(format) => format.rounded(number, false).into(),
            _ => self.clamp(number as i128) as u64 & low_bits(self.bits()),
        }
    }

    pub fn is_denormal(self, bits: u64) -> bool {
        match self {
            Type::Float(16) => bits & 0x7c00 == 0 && bits & 0x3ff != 0,
            Type::BFloat => bits & 0x7f80 == 0 && bits & 0x7f != 0,
            Type::Float(32) => f32::from_bits(bits as u32).is_subnormal(),
            Type::Float(_) => f64::from_bits(bits).is_subnormal(),
            _ => false,
        }
    }

    /// `None` if either is a NaN.
    pub fn compare(self, left: u64, right: u64) -> Option<Ordering> {
        match self {
            _ if self.is_float() => self.float(left).partial_cmp(&self.float(right)),
            _ => Some(self.integer(left).cmp(&self.integer(right))),
        }
    }
}

pub fn sign_extend(number: i128, width: u32) -> i128 {
    match width {
        0 => 0,
        _ => number << (128 - width) >> (128 - width),
    }
}

/// Rounding this again, to fewer bits, gives what one rounding would have.
fn rounded_to_odd(number: f64) -> f32 {
    let nearest = number as f32;
    if f64::from(nearest) == number {
        return nearest;
    }
    let overshoots = f64::from(nearest).abs() > number.abs();
    f32::from_bits((nearest.to_bits() - u32::from(overshoots)) | 1)
}
