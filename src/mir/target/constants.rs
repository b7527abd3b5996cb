//! Inline constants: the few values that an instruction encodes for free, without the constant bus.

use super::amdgpu::feature;
use super::{FreeConstants, Subtarget};

/// The bit patterns of 0.5, 1.0, 2.0 and 4.0 in one float format, its sign bit, and its 1/(2π).
struct FloatFormat {
    magnitudes: [u64; 4],
    sign: u64,
    inverse_two_pi: u64,
}

const HALF: FloatFormat = FloatFormat {
    magnitudes: [0x3800, 0x3c00, 0x4000, 0x4400],
    sign: 1 << 15,
    inverse_two_pi: 0x3118,
};
const BFLOAT: FloatFormat = FloatFormat {
    magnitudes: [0x3f00, 0x3f80, 0x4000, 0x4080],
    sign: 1 << 15,
    inverse_two_pi: 0x3e22,
};
const SINGLE: FloatFormat = FloatFormat {
    magnitudes: [0x3f00 << 16, 0x3f80 << 16, 0x4000 << 16, 0x4080 << 16],
    sign: 1 << 31,
    inverse_two_pi: 0x3e22_f983,
};
const DOUBLE: FloatFormat = FloatFormat {
    magnitudes: [0x3fe0 << 48, 0x3ff0 << 48, 0x4000 << 48, 0x4010 << 48],
    sign: 1 << 63,
    inverse_two_pi: 0x3fc4_5f30_6dc9_c882,
};

impl Subtarget {
    pub fn is_inline_constant(&self, value: i64, family: FreeConstants) -> bool {
        let is_small = |value: i64| (-16..=64).contains(&value);
        let is_free = |value: i64, format: &FloatFormat| {
            let bits = value as u64 & (format.sign | (format.sign - 1));
            is_small(value)
                || format.magnitudes.contains(&(bits & !format.sign))
                || (bits == format.inverse_two_pi && self.has(feature::INV_2PI_INLINE_IMM))
        };
        let fits_16_bits = (-0x8000..=0xffff).contains(&value);
        match family {
            FreeConstants::B32 => is_free((value as i32).into(), &SINGLE),
            FreeConstants::B64 => is_free(value, &DOUBLE),
            FreeConstants::F16 => fits_16_bits && is_free((value as i16).into(), &HALF),
            FreeConstants::BF16 => fits_16_bits && is_free((value as i16).into(), &BFLOAT),
            FreeConstants::INTEGER => is_small(value),
            FreeConstants::NONE => false,
            _ => true,
        }
    }
}
