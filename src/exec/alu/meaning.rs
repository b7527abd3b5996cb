//! What an arithmetic instruction computes in one lane, apart from how it is encoded.

use super::super::word::{Value, low_bits};
use super::convert::Conversion;
use super::number::Type;
use crate::exec::mode::FloatMode;

/// The inputs of an integer function: exact, and sign-extended if their types are signed.
#[derive(Clone, Copy)]
pub struct Ints {
    pub a: i128,
    pub b: i128,
    pub c: i128,
    pub d: i128,
    /// The width of the first input.
    pub bits: u32,
    pub lane: u32,
}

#[derive(Clone, Copy)]
pub enum Function {
    /// The exact result, which is then wrapped or clamped to the output's type.
    Integer(fn(Ints) -> i128),
    /// The result is then rounded to the output's type.
    Float(fn(f64, f64, f64) -> f64),
    /// The same, but only a NaN in the result, not one in an input, leaves it unknown.
    Partial(fn([f64; MOST_INPUTS]) -> f64),
    Convert(Conversion),
    /// True for these outcomes: see `compare.rs`.
    Compare(u8),
}

/// What goes to SCC, or to the carry.
#[derive(Clone, Copy)]
pub enum Flag {
    Undefined,
    NonZero,
    /// The exact result does not fit the output's type: a carry, a borrow or a signed overflow.
    Overflow,
    Test(fn(Ints) -> bool),
}

/// Which bits of the result an undefined bit of an input spoils. 16-bit values are often computed
/// in 32 bits with an undefined top, and lane masks have undefined bits for inactive lanes.
#[derive(Clone, Copy, PartialEq)]
pub enum Spread {
    Everywhere,
    /// As in a sum or a product.
    Upward,
    /// Each bit of the result depends on at most one bit of each input.
    BitByBit,
    /// A search for a set bit, whose answer stands if it ends before the first undefined one.
    Search,
}

#[derive(Clone)]
pub struct Meaning {
    pub inputs: Vec<Type>,
    pub output: Type,
    pub function: Function,
    pub flag: Flag,
    pub spread: Spread,
    /// A bit for each input that says where the others' bits go, such as a shift's amount.
    pub steering: u8,
    /// Where its first input starts in the operand.
    pub first_bit: u32,
    pub reads_lane_number: bool,
    /// It has no vector form, so LLVM reads the first lane of its input.
    pub takes_one_value: bool,
    /// It may take a denormal for zero in any mode.
    pub flushes_denormals: bool,
    /// A bit for each input that these values of the others leave out of the result.
    pub unused: fn(&[Value; MOST_INPUTS]) -> u8,
}

/// What an encoding or the wave's mode does to a result.
#[derive(Clone, Copy, Default)]
pub struct Finish {
    pub clamps: bool,
    /// The output modifier, as a factor.
    pub scale: Option<f64>,
    /// Whether the chip heeds the output modifier is not known.
    pub is_unsure: bool,
    pub mode: FloatMode,
}

impl Finish {
    pub fn may_flush(self, ty: Type, bits: u64) -> bool {
        let width = if ty == Type::BFloat { 32 } else { ty.bits() };
        self.mode.flushes(width) && ty.is_denormal(bits)
    }

    /// Whether a chip may give other bits for this result.
    pub fn may_change(self, ty: Type, bits: u64) -> bool {
        let number = ty.float(bits);
        let may_saturate = self.mode.saturates() && ty.bits() == 16 && number.is_infinite();
        number.is_nan()
            || may_saturate
            || self.may_flush(ty, bits)
            || self.is_unsure
            || !self.mode.rounds_to_nearest()
    }
}

#[derive(Clone, Copy)]
pub struct Outcome {
    pub value: Value,
    pub flag: Value,
}

pub const MOST_INPUTS: usize = 4;

impl Meaning {
    pub fn new(inputs: &[Type], output: Type, function: Function) -> Meaning {
        Meaning {
            inputs: inputs.to_vec(),
            output,
            function,
            flag: Flag::Undefined,
            spread: Spread::Everywhere,
            steering: 0,
            first_bit: 0,
            reads_lane_number: false,
            takes_one_value: false,
            flushes_denormals: false,
            unused: |_| 0,
        }
    }

    pub fn flag(self, flag: Flag) -> Meaning {
        Meaning { flag, ..self }
    }

    pub fn spread(self, spread: Spread) -> Meaning {
        Meaning { spread, ..self }
    }

    pub fn steered_by(mut self, input: usize) -> Meaning {
        self.steering |= 1 << input;
        self
    }

    /// Each input has been cut to the width of its type.
    pub fn apply(&self, inputs: &[Value; MOST_INPUTS], lane: usize, finish: Finish) -> Outcome {
        if let Function::Convert(conversion) = self.function {
            return Outcome {
                value: conversion.apply(inputs, finish),
                flag: Value::UNDEFINED,
            };
        }
        let mut outcome = self.compute(inputs.map(|input| input.bits), lane, finish);
        if inputs.iter().any(|input| input.undefined != 0) {
            let undefined = inputs.map(|input| input.undefined);
            outcome.value.undefined = self.dependent_bits(inputs, undefined, lane, finish);
            outcome.flag = Value::UNDEFINED;
        }
        if inputs.iter().any(|input| input.is_opaque()) {
            // An undefined bit may hide an opaque one's effect for only some of its values.
            let unused = (self.unused)(inputs);
            let unknown = std::array::from_fn(|index| match unused >> index & 1 {
                0 => inputs[index].opaque | inputs[index].undefined,
                _ => 0,
            });
            outcome.value.opaque |= self.dependent_bits(inputs, unknown, lane, finish);
            outcome.flag.opaque = u64::MAX;
        }
        outcome.value.bits &= !outcome.value.undefined;
        outcome.value = outcome.value.field(0, self.output.bits());
        if matches!(self.flag, Flag::NonZero) {
            outcome.flag = outcome.value.is_nonzero();
        }
        outcome
    }

    /// The same for an integer operation that nothing modifies, on inputs that are all known.
    #[inline(always)]
    pub fn apply_to_known(&self, bits: [u64; MOST_INPUTS]) -> Outcome {
        let mut outcome = match self.function {
            Function::Integer(function) => {
                self.compute_integer(function, bits, 0, Finish::default())
            }
            Function::Compare(outcomes) => self.compare(outcomes, bits),
            _ => self.compute(bits, 0, Finish::default()),
        };
        if matches!(self.flag, Flag::NonZero) {
            outcome.flag = outcome.value.is_nonzero();
        }
        outcome
    }

    #[inline(always)]
    fn compare(&self, outcomes: u8, bits: [u64; MOST_INPUTS]) -> Outcome {
        let order = self.inputs[0].compare(bits[0], bits[1]);
        let value = Value::known(super::compare::holds(outcomes, order).into());
        Outcome { value, flag: value }
    }

    /// The bits of the result that depend on these bits of the inputs.
    fn dependent_bits(
        &self,
        inputs: &[Value; MOST_INPUTS],
        unknown: [u64; MOST_INPUTS],
        lane: usize,
        finish: Finish,
    ) -> u64 {
        let mut spoilt: u8 = 0;
        for (index, &bits) in unknown.iter().enumerate() {
            spoilt |= u8::from(bits != 0) << index;
        }
        if spoilt == 0 {
            return 0;
        } else if spoilt & self.steering != 0 || finish.clamps {
            return u64::MAX;
        }
        match self.spread {
            Spread::Everywhere => u64::MAX,
            Spread::Upward => {
                let any = unknown.iter().fold(0, |any, bits| any | bits);
                any | any.wrapping_neg()
            }
            // Trying each input's unknown bits as all zeros and as all ones covers every case.
            Spread::BitByBit | Spread::Search => {
                let result = |filled: u8| {
                    let bits = std::array::from_fn(|index| match filled >> index & 1 {
                        0 => inputs[index].bits & !unknown[index],
                        _ => inputs[index].bits | unknown[index],
                    });
                    self.compute(bits, lane, finish).value.bits
                };
                let with_zeros = result(0);
                let mut varying = 0;
                for filled in (1..=spoilt).filter(|filled| filled & !spoilt == 0) {
                    varying |= result(filled) ^ with_zeros;
                }
                match self.spread {
                    Spread::Search if varying != 0 => u64::MAX,
                    _ => varying,
                }
            }
        }
    }

    fn compute(&self, bits: [u64; MOST_INPUTS], lane: usize, finish: Finish) -> Outcome {
        match self.function {
            Function::Integer(function) => self.compute_integer(function, bits, lane, finish),
            Function::Float(function) => {
                let [a, b, c, _] = self.floats(bits);
                let meets_nan = self.output.is_float() && (a.is_nan() || b.is_nan() || c.is_nan());
                let mut outcome = self.rounded(function(a, b, c), bits, finish);
                outcome.value = outcome.value.opaque_if(meets_nan);
                outcome
            }
            Function::Partial(function) => self.rounded(function(self.floats(bits)), bits, finish),
            Function::Convert(conversion) => Outcome {
                value: conversion.apply(&bits.map(Value::known), finish),
                flag: Value::UNDEFINED,
            },
            Function::Compare(outcomes) => {
                let holds = self.compare(outcomes, bits).value;
                let value = holds.opaque_if(self.meets_flushed_input(bits, finish));
                Outcome { value, flag: value }
            }
        }
    }

    #[inline(always)]
    fn compute_integer(
        &self,
        function: fn(Ints) -> i128,
        bits: [u64; MOST_INPUTS],
        lane: usize,
        finish: Finish,
    ) -> Outcome {
        let ints = self.ints(bits, lane);
        let exact = function(ints);
        let clamped = self.output.clamp(exact);
        let result = if finish.clamps { clamped } else { exact };
        Outcome {
            value: Value::known(result as u64 & low_bits(self.output.bits())),
            flag: match self.flag {
                Flag::Undefined | Flag::NonZero => Value::UNDEFINED,
                Flag::Overflow => Value::known((clamped != exact).into()),
                Flag::Test(test) => Value::known(test(ints).into()),
            },
        }
    }

    #[inline(always)]
    fn ints(&self, bits: [u64; MOST_INPUTS], lane: usize) -> Ints {
        let input = |index: usize| {
            self.inputs
                .get(index)
                .map_or(0, |ty| ty.integer(bits[index]))
        };
        Ints {
            a: input(0),
            b: input(1),
            c: input(2),
            d: input(3),
            bits: self.inputs[0].bits(),
            lane: lane as u32,
        }
    }

    fn floats(&self, bits: [u64; MOST_INPUTS]) -> [f64; MOST_INPUTS] {
        std::array::from_fn(|index| {
            self.inputs
                .get(index)
                .map_or(0.0, |ty| ty.float(bits[index]))
        })
    }

    /// The result is opaque where chips differ: in the bits of a NaN, and where denormals are flushed.
    fn rounded(&self, mut result: f64, bits: [u64; MOST_INPUTS], finish: Finish) -> Outcome {
        let ty = self.output;
        // Adding +0 turns −0 into +0, as both modifiers do.
        if let Some(scale) = finish.scale {
            result = ty.float(ty.rounded(result)) * scale + 0.0;
        }
        if finish.clamps && ty.is_float() {
            result = result.clamp(0.0, 1.0) + 0.0;
        }
        let rounded = ty.rounded(result);
        let is_unknown = finish.may_change(ty, rounded)
            || (self.flushes_denormals && ty.is_denormal(rounded))
            || self.meets_flushed_input(bits, finish);
        Outcome {
            value: Value::known(rounded).opaque_if(is_unknown),
            flag: match self.flag {
                Flag::Test(test) => Value::known(test(self.ints(bits, 0)).into())
                    .opaque_if(self.meets_flushed_input(bits, finish)),
                _ => Value::UNDEFINED,
            },
        }
    }

    fn meets_flushed_input(&self, bits: [u64; MOST_INPUTS], finish: Finish) -> bool {
        let mut inputs = self.inputs.iter().zip(bits);
        inputs.any(|(&ty, bits)| {
            (self.flushes_denormals && ty.is_denormal(bits)) || finish.may_flush(ty, bits)
        })
    }
}
