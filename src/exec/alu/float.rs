//! Floating-point operations, rounded to nearest. Reciprocals, roots, exponentials and logarithms
//! are correctly rounded, where the hardware may be one unit off in the last place.

use super::meaning::{Function, Ints, Meaning};
use super::number::Type::{self, Float, Signed, Unsigned};

pub fn meaning(stem: &str, to: Type, from: Type) -> Option<Meaning> {
    let row =
        |count: usize, function| Meaning::new(&[from; 3][..count], to, Function::Float(function));
    let unfused = |function| Meaning {
        flushes_denormals: true,
        ..row(3, function)
    };
    let from_bits = |function| Meaning::new(&[Unsigned(32)], to, Function::Float(function));
    let packing = |function| Meaning::new(&[from; 2], Unsigned(32), Function::Integer(function));
    Some(match (stem, to) {
        ("ADD", _) => row(2, |a, b, _| a + b),
        ("SUB", _) => row(2, |a, b, _| a - b),
        ("SUBREV", _) => row(2, |a, b, _| b - a),
        ("MUL", _) => row(2, |a, b, _| a * b),
        ("FMA" | "FMAC" | "FMAAK" | "FMAMK", Float(32)) => row(3, fused_single),
        ("FMA" | "FMAC" | "FMAAK" | "FMAMK", _) => row(3, f64::mul_add),
        ("MAD" | "MAC" | "MADAK" | "MADMK", Float(32)) => unfused(|a, b, c| product(32, a, b) + c),
        ("MAD" | "MAC" | "MADAK" | "MADMK", Float(16)) => unfused(|a, b, c| product(16, a, b) + c),
        ("MIN" | "MIN_NUM" | "MINIMUM", _) => row(2, |a, b, _| least(a, b)),
        ("MAX" | "MAX_NUM" | "MAXIMUM", _) => row(2, |a, b, _| greatest(a, b)),
        ("MIN3" | "MINIMUM3", _) => row(3, |a, b, c| least(least(a, b), c)),
        ("MAX3" | "MAXIMUM3", _) => row(3, |a, b, c| greatest(greatest(a, b), c)),
        ("MINMAX" | "MINIMUMMAXIMUM", _) => row(3, |a, b, c| greatest(least(a, b), c)),
        ("MAXMIN" | "MAXIMUMMINIMUM", _) => row(3, |a, b, c| least(greatest(a, b), c)),
        ("MED3", _) => row(3, |a, b, c| greatest(least(a, b), least(greatest(a, b), c))),
        ("CEIL", _) => row(1, |a, _, _| a.ceil()),
        ("FLOOR", _) => row(1, |a, _, _| a.floor()),
        ("TRUNC", _) => row(1, |a, _, _| a.trunc()),
        ("RNDNE", _) => row(1, |a, _, _| a.round_ties_even()),
        // The 64-bit forms are far from correctly rounded.
        ("RCP" | "RCP_IFLAG", Float(16 | 32)) => estimate(row(1, |a, _, _| a.recip())),
        ("RSQ", Float(16 | 32)) => estimate(row(1, |a, _, _| a.sqrt().recip())),
        ("SQRT", Float(16 | 32)) => estimate(row(1, |a, _, _| a.sqrt())),
        ("EXP", _) => estimate(row(1, |a, _, _| a.exp2())),
        ("LOG", _) => estimate(row(1, |a, _, _| a.log2())),
        // A division scales numbers near the ends of the range. Those become NaN here, and so opaque.
        ("DIV_SCALE", Float(32)) => row(3, if_moderate),
        ("DIV_FIXUP", Float(32)) => row(3, |a, b, c| if_moderate(a.copysign(b * c), b, c)),
        ("DIV_FMAS", Float(32)) => Meaning::new(
            &[from, from, from, Type::Condition],
            to,
            Function::Float(fused_single),
        ),
        ("LDEXP", Float(bits)) => {
            Meaning::new(&[from, Signed(bits.min(32))], to, Function::Float(scaled))
        }
        ("CVT", _) => row(1, |a, _, _| a),
        ("CVT_FLR", _) => row(1, |a, _, _| a.floor()),
        ("CVT_HI", _) => from_bits(|a, _, _| Float(16).float(a as u64 >> 16)),
        ("CVT_UBYTE0", _) => Meaning::new(&[Unsigned(8)], to, Function::Float(|a, _, _| a)),
        ("CVT_UBYTE1", _) => from_bits(|a, _, _| ((a as u32 >> 8) as u8).into()),
        ("CVT_UBYTE2", _) => from_bits(|a, _, _| ((a as u32 >> 16) as u8).into()),
        ("CVT_UBYTE3", _) => from_bits(|a, _, _| (a as u32 >> 24).into()),
        ("CVT_PKRTZ" | "CVT_PK_RTZ", Float(16)) => packing(|x| two_halves(x, half_towards_zero)),
        ("CVT_PK", Float(16)) if from == Float(32) => {
            packing(|x| two_halves(x, |number| Float(16).rounded(number)))
        }
        _ => return None,
    })
}

/// The 32-bit estimates take a denormal for zero in every mode.
fn estimate(meaning: Meaning) -> Meaning {
    Meaning {
        flushes_denormals: meaning.output == Float(32),
        ..meaning
    }
}

fn fused_single(a: f64, b: f64, c: f64) -> f64 {
    (a as f32).mul_add(b as f32, c as f32).into()
}

fn if_moderate(result: f64, denominator: f64, numerator: f64) -> f64 {
    let is_moderate = |number: f64| (1e-12..1e12).contains(&number.abs());
    if is_moderate(denominator) && is_moderate(numerator) {
        result
    } else {
        f64::NAN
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

/// In three steps, since no one power of two spans the whole range.
fn scaled(number: f64, exponent: f64, _: f64) -> f64 {
    let exponent = exponent.clamp(-3000.0, 3000.0) as i32;
    let third = 2.0_f64.powi(exponent / 3);
    number * 2.0_f64.powi(exponent - 2 * (exponent / 3)) * third * third
}

fn two_halves(x: Ints, convert: fn(f64) -> u64) -> i128 {
    let [low, high] = [x.a, x.b].map(|bits| convert(Float(32).float(bits as u64)));
    (high << 16 | low).into()
}

fn half_towards_zero(number: f64) -> u64 {
    let nearest = Float(16).rounded(number);
    nearest - u64::from(Float(16).float(nearest).abs() > number.abs())
}
