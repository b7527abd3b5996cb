//! Instructions whose names do not say all of their types: mixed-precision multiply-adds, dot
//! products, and conversions of 8-bit floats, whose format depends on the chip.

use super::Alu;
use super::convert::Conversion;
use super::encoding::{Given, HIGH_HALF, HIGH_HALF_FOR_HIGH, NEGATE, sub_word};
use super::float::fused_to_odd;
use super::float8::Float8;
use super::meaning::{Function, Ints, MOST_INPUTS, Meaning};
use super::name::{meaning_of, plain_name};
use super::number::Type::{self, BFloat, Float, Signed, Unsigned};
use super::number::sign_extend;
use crate::exec::program::Decoder;
use crate::exec::word::low_bits;

pub fn decode(inst: &Decoder, given: &[Given]) -> Option<Alu> {
    let name = plain_name(inst.name)
        .trim_end_matches("_OP_SEL")
        .trim_end_matches("_t16");
    let words: Vec<_> = name.split('_').collect();
    match words[..] {
        ["V", "FMA" | "MAD", "MIX", "F32"] | ["V", "FMA" | "MAD", "MIXLO" | "MIXHI", "F16"] => {
            multiply_add(inst, given, words[1] == "FMA", words[2])
        }
        ["V", "CVT", ..] => conversion(inst, given, &words[2..]),
        ["V", verb, sum, factor] if verb.starts_with("DOT") => dot(inst, given, sum, factor),
        _ => None,
    }
}

/// Each input's modifiers say whether it is a half or a single.
fn multiply_add(inst: &Decoder, given: &[Given], is_fused: bool, form: &str) -> Option<Alu> {
    let mut meaning = meaning_of(
        if is_fused { "FMA" } else { "MAD" },
        Float(32),
        Float(32),
        false,
    )?;
    for (ty, given) in meaning.inputs.iter_mut().zip(given) {
        if given.modifiers & HIGH_HALF_FOR_HIGH != 0 {
            *ty = Float(16);
        } else if given
            .operand
            .as_imm()
            .is_some_and(|bits| (65..=0xffff).contains(&bits))
        {
            // The constant is spelled as a half, and may be encoded as the single of the same value.
            return None;
        }
    }
    if form != "MIX" {
        meaning.output = Float(16);
        if is_fused {
            meaning.function = Function::Partial(fused_to_half);
        }
    }
    let mut alu = Alu::single(inst, meaning, given)?;
    let output = alu.output.as_mut()?;
    output.start = if form == "MIXHI" && output.place.bits == 32 {
        16
    } else {
        0
    };
    Some(alu)
}

/// The manuals round twice, and LLVM takes it to round once. Where that matters there is no answer.
fn fused_to_half([a, b, c, _]: [f64; MOST_INPUTS]) -> f64 {
    let sum = fused_to_odd(a, b, c);
    if Float(16).rounded(sum) == Float(16).rounded((sum as f32).into()) {
        sum
    } else {
        f64::NAN
    }
}

/// Such as `F32 FP8`, `PK BF8 F32` or `SCALEF32 PK F16 FP8`.
fn conversion(inst: &Decoder, given: &[Given], words: &[&str]) -> Option<Alu> {
    let subtarget = &inst.layout.function.subtarget;
    let ty = |name| {
        Float8::named(name, subtarget)
            .map(Type::Float8)
            .or(Type::named(name))
    };
    let (form, &[to, from]) = words.split_last_chunk()?;
    let (to, from) = (ty(to)?, ty(from)?);
    if !to.is_float() || !from.is_float() || to.bits().min(from.bits()) != 8 {
        return None;
    }
    let meaning = match form {
        [] if to == Float(32) && given.first()?.modifiers == 0 => {
            meaning_of("CVT", to, from, false)?
        }
        ["PK"] => Conversion::new(from, to).meaning(),
        ["SCALEF32", "PK"] => Conversion {
            is_scaled: true,
            ..Conversion::new(from, to)
        }
        .meaning(),
        _ => return None,
    };
    let count = meaning.inputs.len();
    let mut alu = Alu::single(inst, meaning, given)?;
    if from.bits() == 8 {
        // An operand after the sources chooses the bytes. Otherwise a modifier has chosen a half.
        let pick = &mut alu.inputs[0].picks[0];
        match &given[count..] {
            [] => {}
            [selection] if inst.name.ends_with("_sdwa") => {
                pick.start = sub_word(selection.operand.as_imm()?)?.0
            }
            [byte] if form.is_empty() => pick.start = 8 * (byte.operand.as_imm()? as u32 % 4),
            _ => return None,
        }
    }
    Some(alu)
}

/// A sum of floats is rounded once, as a matrix instruction's is.
fn dot(inst: &Decoder, given: &[Given], sum: &str, factor: &str) -> Option<Alu> {
    let mut given = given.get(..3)?.to_vec();
    let mut are_signed = [factor.starts_with('I'); 2];
    if factor.starts_with("IU") {
        for (is_signed, given) in are_signed.iter_mut().zip(&mut given) {
            *is_signed = given.modifiers & NEGATE != 0;
            given.modifiers &= !NEGATE;
        }
    }
    let is_usual = |given: &Given| given.modifiers & !HIGH_HALF_FOR_HIGH & (HIGH_HALF | 3) == 0;
    let is_constant = |given: &Given| given.operand.as_imm().is_some();
    if !given.iter().all(is_usual) || (factor.ends_with("16") && given[..2].iter().any(is_constant))
    {
        return None;
    }
    let word = Unsigned(32);
    let meaning = match (sum, factor) {
        ("F32", "F16") => float_dot(|x| float_products(Float(16), x)),
        ("F32", "BF16") => float_dot(|x| float_products(BFloat, x)),
        ("I32" | "U32", _) => {
            let function: fn(Ints) -> i128 =
                match (factor.trim_start_matches(['I', 'U']), are_signed) {
                    ("4", [true, true]) => |x| products(4, [true, true], x),
                    ("4", [false, false]) => |x| products(4, [false, false], x),
                    ("8", [true, true]) => |x| products(8, [true, true], x),
                    ("8", [true, false]) => |x| products(8, [true, false], x),
                    ("8", [false, true]) => |x| products(8, [false, true], x),
                    ("8", [false, false]) => |x| products(8, [false, false], x),
                    ("16", [true, true]) => |x| products(16, [true, true], x),
                    ("16", [false, false]) => |x| products(16, [false, false], x),
                    _ => return None,
                };
            let sum = if sum == "I32" { Signed(32) } else { word };
            Meaning::new(&[word, word, sum], sum, Function::Integer(function))
        }
        _ => return None,
    };
    let alu = Alu::single(inst, meaning, &given)?;
    // The float forms ignore a clamp on some chips.
    (!alu.finish.clamps || sum != "F32").then_some(alu)
}

fn products(width: u32, are_signed: [bool; 2], x: Ints) -> i128 {
    let mut sum = x.c;
    for start in (0..32).step_by(width as usize) {
        let element = |bits: i128, is_signed: bool| {
            let bits = bits >> start & i128::from(low_bits(width));
            if is_signed {
                sign_extend(bits, width)
            } else {
                bits
            }
        };
        sum += element(x.a, are_signed[0]) * element(x.b, are_signed[1]);
    }
    sum
}

fn float_dot(function: fn([f64; MOST_INPUTS]) -> f64) -> Meaning {
    Meaning {
        flushes_denormals: true,
        ..Meaning::new(
            &[Unsigned(32), Unsigned(32), Float(32)],
            Float(32),
            Function::Partial(function),
        )
    }
}

/// Chips differ on denormal factors, so those have no answer.
fn float_products(ty: Type, [a, b, mut sum, _]: [f64; MOST_INPUTS]) -> f64 {
    for start in [0, 16] {
        let factors = [a, b].map(|bits| bits as u64 >> start & 0xffff);
        if factors.iter().any(|&bits| ty.is_denormal(bits)) {
            return f64::NAN;
        }
        sum += ty.float(factors[0]) * ty.float(factors[1]);
    }
    sum
}
