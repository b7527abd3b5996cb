//! Floating-point operations, rounded to nearest. Reciprocals, roots, exponentials and logarithms
//! are correctly rounded, where the hardware may be one unit off in the last place.

use super::convert::Conversion;
use super::division;
use super::meaning::{Function, Meaning};
use super::number::Type::{self, Float, Signed, Unsigned};

pub fn meaning(stem: &str, to: Type, from: Type) -> Option<Meaning> {
    let row =
        |count: usize, function| Meaning::new(&[from; 3][..count], to, Function::Float(function));
    let unfused = |function| Meaning {
        flushes_denormals: true,
        ..row(3, function)
    };
    let from_part = |ty, first_bit| Meaning {
        first_bit,
        ..Meaning::new(&[ty], to, Function::Float(|a, _, _| a))
    };
    Some(match (stem, to) {
        ("ADD", _) => row(2, |a, b, _| a + b),
        ("SUB", _) => row(2, |a, b, _| a - b),
        ("SUBREV", _) => row(2, |a, b, _| b - a),
        ("MUL", _) => row(2, |a, b, _| a * b),
        ("FMA" | "FMAC" | "FMAAK" | "FMAMK", Float(64)) => row(3, f64::mul_add),
        ("FMA" | "FMAC" | "FMAAK" | "FMAMK", _) => row(3, fused_to_odd),
        ("MAD" | "MAC" | "MADAK" | "MADMK", Float(32)) => unfused(|a, b, c| product(32, a, b) + c),
        ("MAD" | "MAC" | "MADAK" | "MADMK", Float(16)) => unfused(|a, b, c| product(16, a, b) + c),
        ("MIN" | "MIN_NUM" | "MINIMUM", _) => row(2, |a, b, _| least(a, b)),
        ("MAX" | "MAX_NUM" | "MAXIMUM", _) => row(2, |a, b, _| greatest(a, b)),
        ("MIN3" | "MIN3_NUM" | "MINIMUM3", _) => row(3, |a, b, c| least(least(a, b), c)),
        ("MAX3" | "MAX3_NUM" | "MAXIMUM3", _) => row(3, |a, b, c| greatest(greatest(a, b), c)),
        ("MINMAX" | "MINIMUMMAXIMUM", _) => row(3, |a, b, c| greatest(least(a, b), c)),
        ("MAXMIN" | "MAXIMUMMINIMUM", _) => row(3, |a, b, c| least(greatest(a, b), c)),
        ("MED3", _) => row(3, |a, b, c| greatest(least(a, b), least(greatest(a, b), c))),
        ("CEIL", _) => row(1, |a, _, _| a.ceil()),
        ("FLOOR", _) => row(1, |a, _, _| a.floor()),
        ("TRUNC", _) => row(1, |a, _, _| a.trunc()),
        ("RNDNE", _) => row(1, |a, _, _| a.round_ties_even()),
        ("FRACT", Float(32)) => row(1, |a, _, _| {
            (a - a.floor()).clamp(0.0, 1.0_f32.next_down().into())
        }),
        ("FREXP_MANT", _) => row(1, |a, _, _| scaled(a, -binary_exponent(a), 0.0)),
        ("FREXP_EXP", _) => row(1, |a, _, _| binary_exponent(a)),
        // The 64-bit forms are far from correctly rounded.
        ("RCP" | "RCP_IFLAG", Float(32)) => estimate(|a, _, _| flushed(flushed(a).recip())),
        ("RSQ", Float(32)) => estimate(|a, _, _| flushed(a).sqrt().recip()),
        ("SQRT", Float(32)) => estimate(|a, _, _| flushed(a).sqrt()),
        ("EXP", Float(32)) => estimate(|a, _, _| flushed(a.exp2())),
        ("LOG", Float(32)) => estimate(|a, _, _| flushed(a).log2()),
        ("RCP", Float(16)) => row(1, |a, _, _| a.recip()),
        ("RSQ", Float(16)) => row(1, |a, _, _| a.sqrt().recip()),
        ("SQRT", Float(16)) => row(1, |a, _, _| a.sqrt()),
        ("EXP", Float(16)) => row(1, |a, _, _| a.exp2()),
        ("LOG", Float(16)) => row(1, |a, _, _| a.log2()),
        ("LDEXP", Float(bits)) => {
            Meaning::new(&[from, Signed(bits.min(32))], to, Function::Float(scaled))
        }
        ("CVT", _) => row(1, |a, _, _| a),
        ("CVT_FLR", _) => row(1, |a, _, _| a.floor()),
        ("CVT_HI", _) => from_part(Float(16), 16),
        ("CVT_UBYTE0", _) => from_part(Unsigned(8), 0),
        ("CVT_UBYTE1", _) => from_part(Unsigned(8), 8),
        ("CVT_UBYTE2", _) => from_part(Unsigned(8), 16),
        ("CVT_UBYTE3", _) => from_part(Unsigned(8), 24),
        ("CVT_PKRTZ" | "CVT_PK_RTZ", Float(16)) => {
            let conversion = Conversion {
                rounds_towards_zero: true,
                ..Conversion::new(from, to)
            };
            conversion.meaning()
        }
        ("CVT_PK", Float(16) | Type::BFloat) if from == Float(32) => {
            Conversion::new(from, to).meaning()
        }
        _ => return division::meaning(stem, to),
    })
}

fn estimate(function: fn(f64, f64, f64) -> f64) -> Meaning {
    Meaning::new(&[Float(32)], Float(32), Function::Float(function))
}

/// The 32-bit estimates take a denormal for zero in every mode.
fn flushed(number: f64) -> f64 {
    if (number as f32).abs() < f32::MIN_POSITIVE {
        0.0_f64.copysign(number)
    } else {
        number
    }
}

/// `a × b + c`, for factors of at most 32 bits. Rounding it again gives what one rounding would have.
pub fn fused_to_odd(a: f64, b: f64, c: f64) -> f64 {
    let product = a * b;
    let sum = product + c;
    let from_c = sum - product;
    let error = (product - (sum - from_c)) + (c - from_c);
    if !sum.is_finite() || error == 0.0 || sum.to_bits() & 1 == 1 {
        sum
    } else if error > 0.0 {
        sum.next_up()
    } else {
        sum.next_down()
    }
}

/// As `frexp` gives it: the number is this power of two times one from a half up to 1.
fn binary_exponent(number: f64) -> f64 {
    if number == 0.0 || !number.is_finite() {
        return 0.0;
    }
    let bits = number.abs().to_bits();
    match bits >> 52 {
        0 => f64::from(bits.ilog2()) - 1073.0,
        biased => biased as f64 - 1022.0,
    }
}

fn product(bits: u32, a: f64, b: f64) -> f64 {
    let rounded = Float(bits).rounded(a * b);
    if Float(bits).is_denormal(rounded) {
        0.0_f64.copysign(a * b)
    } else {
        Float(bits).float(rounded)
    }
}

/// −0 is less than +0. With a NaN the result is opaque, and need only be the same in either order.
fn least(a: f64, b: f64) -> f64 {
    if a == b && a.is_sign_negative() {
        a
    } else if a == b {
        b
    } else {
        a.min(b)
    }
}

fn greatest(a: f64, b: f64) -> f64 {
    -least(-a, -b)
}

/// No one power of two spans the whole range. So the number is first brought near 1, which is exact,
/// and only the last step can round.
fn scaled(number: f64, exponent: f64, _: f64) -> f64 {
    let power = |exponent: i32| f64::from_bits(((exponent + 1023) as u64) << 52);
    let own = binary_exponent(number) as i32;
    let fraction = number * power(-own / 2) * power(own / 2 - own);
    let total = (exponent + f64::from(own)).clamp(-1200.0, 1200.0) as i32;
    fraction * power(total / 2) * power(total - total / 2)
}
