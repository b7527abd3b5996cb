//! The three helpers of a division. They scale its operands away from the ends of the range, undo
//! that, and supply the answer where an operand is zero or infinite.
//!
//! The thresholds are those that AMD's emulator measured on hardware, since the manuals' pseudo-code
//! does not give a correct division.

use super::float::fused_to_odd;
use super::meaning::{Flag, Function, Ints, MOST_INPUTS, Meaning};
use super::number::Type::{self, Float};
use crate::exec::word::Value;

const SCALE: f64 = (1_u128 << 64) as f64;
/// Exponents this far apart give a quotient near an end of the range.
const FAR: i32 = 96;

pub fn meaning(stem: &str, ty: Type) -> Option<Meaning> {
    let helper = |inputs: &[Type], function| Meaning::new(inputs, ty, Function::Partial(function));
    Some(match (stem, ty) {
        ("DIV_SCALE", Float(32)) => helper(&[ty; 3], scale).flag(Flag::Test(needs_scaling_back)),
        ("DIV_FMAS", Float(32)) => helper(&[ty, ty, ty, Type::Condition], fuse_and_scale_back),
        ("DIV_FIXUP", Float(16)) => Meaning {
            unused: |inputs| unused_by_fixup(Float(16), inputs),
            ..helper(&[ty; 3], fix_up)
        },
        ("DIV_FIXUP", Float(32)) => Meaning {
            unused: |inputs| unused_by_fixup(Float(32), inputs),
            ..helper(&[ty; 3], fix_up)
        },
        _ => return None,
    })
}

/// As it is encoded, with its bias.
fn exponent(number: f64) -> i32 {
    ((number as f32).to_bits() >> 23 & 0xff) as i32
}

/// `value` is one of the other two.
fn scale([value, denominator, numerator, _]: [f64; MOST_INPUTS]) -> f64 {
    if denominator == 0.0 || numerator == 0.0 || denominator.is_nan() || numerator.is_nan() {
        return f64::NAN;
    }
    let is_denominator = value == denominator;
    let distance = exponent(numerator) - exponent(denominator);
    let factor = if distance >= FAR {
        if is_denominator { SCALE } else { 1.0 }
    } else if exponent(denominator) == 0 {
        SCALE
    } else if exponent(denominator) >= 253 {
        if distance <= -FAR && !is_denominator {
            1.0
        } else {
            SCALE.recip()
        }
    } else if distance <= -FAR {
        if is_denominator { 1.0 } else { SCALE }
    } else if exponent(numerator) <= 24 {
        SCALE
    } else {
        1.0
    };
    value * factor
}

fn needs_scaling_back(x: Ints) -> bool {
    let [denominator, numerator] = [x.b, x.c].map(|bits| exponent(Float(32).float(bits as u64)));
    (numerator - denominator).abs() >= FAR
}

fn fuse_and_scale_back([a, b, c, is_scaled]: [f64; MOST_INPUTS]) -> f64 {
    let sum = fused_to_odd(a, b, c);
    if is_scaled == 0.0 {
        sum
    } else if c.abs() >= 2.0 {
        sum * SCALE
    } else {
        sum / SCALE
    }
}

/// The quotient, where it takes no division to know it.
fn evident_quotient(denominator: f64, numerator: f64) -> Option<f64> {
    let is_special = |number: f64| number == 0.0 || !number.is_finite();
    let underflows = exponent(numerator) - exponent(denominator) < -150;
    (is_special(denominator) || is_special(numerator) || underflows)
        .then(|| numerator / denominator)
}

fn fix_up([quotient, denominator, numerator, _]: [f64; MOST_INPUTS]) -> f64 {
    evident_quotient(denominator, numerator).unwrap_or_else(|| {
        let size = if quotient.is_nan() {
            f64::INFINITY
        } else {
            quotient
        };
        size.copysign(numerator / denominator)
    })
}

fn unused_by_fixup(ty: Type, inputs: &[Value; MOST_INPUTS]) -> u8 {
    evident_quotient(ty.float(inputs[1].bits), ty.float(inputs[2].bits))
        .is_some()
        .into()
}
