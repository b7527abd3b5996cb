//! Comparisons. A predicate is the set of outcomes for which it holds.

use super::meaning::{Flag, Function, Ints, Meaning};
use super::number::Type;
use std::cmp::Ordering;

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

pub fn holds(outcomes: u8, order: Option<Ordering>) -> bool {
    let outcome = match order {
        Some(Ordering::Less) => LESS,
        Some(Ordering::Equal) => EQUAL,
        Some(Ordering::Greater) => GREATER,
        None => UNORDERED,
    };
    outcomes & outcome != 0
}

fn predicate(name: &str) -> Option<u8> {
    Some(match name {
        "F" => 0,
        "LT" => LESS,
        "EQ" => EQUAL,
        "LE" => LESS | EQUAL,
        "GT" => GREATER,
        "LG" | "NE" => LESS | GREATER,
        "GE" => GREATER | EQUAL,
        "O" => !UNORDERED,
        "U" => UNORDERED,
        "T" | "TRU" => u8::MAX,
        _ => !predicate(name.strip_prefix('N')?)?,
    })
}

pub fn meaning(stem: &str, ty: Type) -> Option<Meaning> {
    let bit_number = Type::Unsigned(ty.bits().ilog2());
    let test = |inputs: &[Type], function| {
        Meaning::new(inputs, Type::Condition, Function::Integer(function)).flag(Flag::NonZero)
    };
    Some(match stem.split_once('_').unwrap_or((stem, "")) {
        ("BITCMP0", "") => test(&[ty, bit_number], |x| !x.a >> x.b & 1),
        ("BITCMP1", "") => test(&[ty, bit_number], |x| x.a >> x.b & 1),
        ("CMP" | "CMPX", "CLASS") => test(&[ty, Type::Unsigned(10)], |x| x.b >> float_class(x) & 1),
        ("CMP" | "CMPX" | "CMPK", name) => Meaning::new(
            &[ty, ty],
            Type::Condition,
            Function::Compare(predicate(name)?),
        ),
        _ => return None,
    })
}

/// From 0 to 9: a signalling NaN, a quiet one, and then each kind of number from −∞ up to +∞.
fn float_class(x: Ints) -> u32 {
    let ty = Type::Float(x.bits);
    let bits = x.a as u64;
    let number = ty.float(bits);
    if number.is_nan() {
        let quiet = ty.rounded(f64::NAN);
        return u32::from(bits & quiet == quiet);
    }
    let size = if number == 0.0 {
        0
    } else if ty.is_denormal(bits) {
        1
    } else if number.is_finite() {
        2
    } else {
        3
    };
    if number.is_sign_negative() {
        5 - size
    } else {
        6 + size
    }
}
