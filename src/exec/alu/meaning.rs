//! What an arithmetic instruction computes in one lane, apart from how it is encoded.

use super::super::word::{Value, low_bits};
use super::number::Type;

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
    pub reads_lane_number: bool,
    /// It has no vector form, so LLVM reads the first lane of its input.
    pub takes_one_value: bool,
    pub flushes_denormals: bool,
}

/// What an encoding or the wave's mode does to a result.
#[derive(Clone, Copy, Default)]
pub struct Finish {
    pub clamps: bool,
    /// The output modifier, as a factor.
    pub scale: Option<f64>,
    pub flushes_single: bool,
    pub flushes_half_and_double: bool,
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
            reads_lane_number: false,
            takes_one_value: false,
            flushes_denormals: false,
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
        let mut outcome = self.compute(inputs.map(|input| input.bits), lane, finish);
        if inputs.iter().any(|input| input.undefined != 0) {
            let undefined = self.undefined_bits(inputs, lane, finish, outcome.value.bits);
            outcome.value.undefined = undefined & low_bits(self.output.bits());
            outcome.value.bits &= !undefined;
            outcome.flag = Value::UNDEFINED;
        }
        outcome.value.is_opaque |= inputs.iter().any(|input| input.is_opaque);
        outcome.flag.is_opaque = outcome.value.is_opaque;
        if matches!(self.flag, Flag::NonZero) {
            outcome.flag = outcome.value.is_nonzero();
        }
        outcome
    }

    fn undefined_bits(
        &self,
        inputs: &[Value; MOST_INPUTS],
        lane: usize,
        finish: Finish,
        result: u64,
    ) -> u64 {
        let mut spoilt: u8 = 0;
        for (index, input) in inputs.iter().enumerate() {
            spoilt |= u8::from(input.undefined != 0) << index;
        }
        if spoilt & self.steering != 0 || finish.clamps {
            return u64::MAX;
        }
        match self.spread {
            Spread::Everywhere => u64::MAX,
            Spread::Upward => {
                let any = inputs.iter().fold(0, |any, input| any | input.undefined);
                any | any.wrapping_neg()
            }
            // Trying each input's undefined bits as all zeros and as all ones covers every case.
            Spread::BitByBit | Spread::Search => {
                let mut varying = 0;
                for filled in (1..=spoilt).filter(|filled| filled & !spoilt == 0) {
                    let bits = std::array::from_fn(|index| match filled >> index & 1 {
                        0 => inputs[index].bits,
                        _ => inputs[index].bits | inputs[index].undefined,
                    });
                    varying |= self.compute(bits, lane, finish).value.bits ^ result;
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
            Function::Float(function) => Outcome {
                value: self.compute_float(function, bits, finish),
                flag: Value::known(0),
            },
            Function::Compare(outcomes) => {
                let order = self.inputs[0].compare(bits[0], bits[1]);
                let holds = Value::known(super::compare::holds(outcomes, order).into());
                let value = holds.opaque_if(self.meets_flushed_input(bits, finish));
                Outcome { value, flag: value }
            }
        }
    }

    fn compute_integer(
        &self,
        function: fn(Ints) -> i128,
        bits: [u64; MOST_INPUTS],
        lane: usize,
        finish: Finish,
    ) -> Outcome {
        let input = |index: usize| {
            self.inputs
                .get(index)
                .map_or(0, |ty| ty.integer(bits[index]))
        };
        let ints = Ints {
            a: input(0),
            b: input(1),
            c: input(2),
            d: input(3),
            bits: self.inputs[0].bits(),
            lane: lane as u32,
        };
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

    /// The result is opaque where chips differ: in the bits of a NaN, and where denormals are flushed.
    fn compute_float(
        &self,
        function: fn(f64, f64, f64) -> f64,
        bits: [u64; MOST_INPUTS],
        finish: Finish,
    ) -> Value {
        let input = |index: usize| {
            self.inputs
                .get(index)
                .map_or(0.0, |ty| ty.float(bits[index]))
        };
        let a = input(0);
        let b = input(1);
        let c = input(2);
        let mut result = function(a, b, c);
        let is_float = matches!(self.output, Type::Float(_));
        let meets_nan = is_float && [a, b, c, result].iter().any(|number| number.is_nan());
        if let Some(scale) = finish.scale {
            result = self.output.float(self.output.rounded(result)) * scale;
        }
        if finish.clamps && is_float {
            result = result.clamp(0.0, 1.0);
        }
        let rounded = self.output.rounded(result);
        let is_flushed = self.flushes(self.output, finish) && self.output.is_denormal(rounded);
        // Only `V_DIV_FMAS` has a fourth input, which says that the result is to be scaled.
        let is_scaled = bits[3] != 0;
        Value::known(rounded).opaque_if(
            meets_nan || is_flushed || is_scaled || self.meets_flushed_input(bits, finish),
        )
    }

    fn meets_flushed_input(&self, bits: [u64; MOST_INPUTS], finish: Finish) -> bool {
        let mut inputs = self.inputs.iter().zip(bits);
        inputs.any(|(&ty, bits)| self.flushes(ty, finish) && ty.is_denormal(bits))
    }

    fn flushes(&self, ty: Type, finish: Finish) -> bool {
        let mode_flushes = match ty {
            Type::Float(32) => finish.flushes_single,
            _ => finish.flushes_half_and_double,
        };
        mode_flushes || self.flushes_denormals
    }
}
