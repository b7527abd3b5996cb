//! The 8-bit floats. gfx942 has formats of its own, and later chips have those of the Open Compute Project.

use crate::mir::target::amdgpu::feature;
use crate::mir::target::{Generation, Subtarget};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Float8 {
    /// 3 for `fp8`, and 2 for `bf8`.
    pub fraction_bits: u32,
    /// gfx942's: the bias is one more, there is no infinity, and −0 is the only NaN.
    pub is_fnuz: bool,
}

impl Float8 {
    /// `name` is `FP8` or `BF8`.
    pub fn named(name: &str, subtarget: &Subtarget) -> Option<Float8> {
        let fraction_bits = match name {
            "FP8" => 3,
            "BF8" => 2,
            _ => return None,
        };
        Some(Float8 {
            fraction_bits,
            is_fnuz: subtarget.generation == Generation::Gfx9
                && !subtarget.has(feature::GFX950_INSTS),
        })
    }

    fn has_infinity(self) -> bool {
        self.fraction_bits == 2 && !self.is_fnuz
    }

    /// The bits of the largest finite number.
    fn largest(self) -> u8 {
        if self.is_fnuz {
            0x7f
        } else if self.has_infinity() {
            0x7b
        } else {
            0x7e
        }
    }

    /// The exponent of the smallest normal number.
    fn least_exponent(self) -> i32 {
        let bias = (1 << (6 - self.fraction_bits)) - 1 + i32::from(self.is_fnuz);
        1 - bias
    }

    pub fn number(self, bits: u8) -> f64 {
        let size = bits & 0x7f;
        let sign = if bits == size { 1.0 } else { -1.0 };
        if self.has_infinity() && size == self.largest() + 1 {
            return sign * f64::INFINITY;
        } else if size > self.largest() || (self.is_fnuz && bits == 0x80) {
            return f64::NAN;
        }
        let binade = (i32::from(size) >> self.fraction_bits).max(1) - 1;
        let units = i32::from(size) - (binade << self.fraction_bits);
        let unit = 2.0_f64.powi(self.least_exponent() + binade - self.fraction_bits as i32);
        sign * f64::from(units) * unit
    }

    /// To the nearest, and ties to even. A finite number that is too large saturates, or else becomes
    /// an infinity or a NaN.
    pub fn rounded(self, number: f64, saturates: bool) -> u8 {
        let nan = if self.is_fnuz { 0x80 } else { 0x7f };
        let sign = if number.is_sign_negative() { 0x80 } else { 0 };
        let exponent = (number.to_bits() >> 52 & 0x7ff) as i32 - 1023;
        let binade = (exponent - self.least_exponent()).clamp(0, 64);
        let unit = 2.0_f64.powi(self.least_exponent() + binade - self.fraction_bits as i32);
        let size =
            (number.abs() / unit).round_ties_even() + f64::from(binade << self.fraction_bits);
        if number.is_nan() {
            nan
        } else if size == 0.0 && self.is_fnuz {
            0
        } else if size <= f64::from(self.largest()) {
            sign | size as u8
        } else if saturates && number.is_finite() {
            sign | self.largest()
        } else if self.has_infinity() {
            sign | (self.largest() + 1)
        } else {
            nan
        }
    }
}
