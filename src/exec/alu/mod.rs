//! Arithmetic, scalar and vector. A `Meaning` says what one lane computes. The encoding wraps it:
//! it says which bits of which operands go in, and where the result and the flag go.

mod compare;
mod convert;
mod division;
mod dpp;
mod encoding;
mod float;
mod float8;
mod integer;
mod lanewise;
mod meaning;
mod mixed;
mod name;
mod number;

pub use dpp::Dpp;
pub use encoding::truncates_literal;
pub use float8::Float8;
pub use meaning::{Finish, Meaning};
pub use name::{meaning_of, plain_name};
pub use number::Type;

use super::registers::{Kind, Place, Source};
use super::wave::Wave;
use super::word::{MOST_LANES, Pair, Value, lanes_of, low_bits, mask_from};
use lanewise::Lanewise;
use meaning::{MOST_INPUTS, Outcome};
pub use number::sign_extend;

/// One instruction.
pub struct Arithmetic {
    /// Two for a dual-issue instruction. Both read before either writes.
    parts: Vec<Alu>,
    /// Empty if it has no fast form.
    lanewise: Vec<Lanewise>,
}

/// An operation's operands in one lane, and then the old value of a result that it only partly writes.
type Operands = [Value; MOST_INPUTS + 1];

struct Alu {
    meaning: Meaning,
    inputs: Vec<Input>,
    finish: Finish,
    /// It computes a low and a high half side by side.
    is_packed: bool,
    is_scalar: bool,
    output: Option<Output>,
    /// SCC and lane masks, which get the meaning's flag.
    flags: Vec<Place>,
    /// Where `S_AND_SAVEEXEC_B64` and its like leave the old EXEC.
    saved_exec: Option<Place>,
}

struct Input {
    source: Source,
    /// For the only result, or for the low and the high one of a packed instruction.
    picks: [Pick; 2],
}

/// The bits of an operand that are used, and what is done to their sign.
#[derive(Clone, Copy, Default)]
struct Pick {
    start: u32,
    width: u32,
    sign_extends: bool,
    clears_sign: bool,
    flips_sign: bool,
}

/// The bits of a register that take the result, and what becomes of the others.
struct Output {
    place: Place,
    start: u32,
    width: u32,
    rest: Rest,
}

#[derive(Clone, Copy, PartialEq)]
enum Rest {
    Zero,
    SignExtended,
    Undefined,
    /// They come from this.
    Kept(Place),
}

impl Pick {
    fn apply(self, operand: Value, ty: Type) -> Value {
        let mut value = operand.field(self.start, self.width);
        if self.sign_extends {
            value = sign_extended(value, self.width);
        }
        let sign = 1 << (ty.bits() - 1);
        if self.clears_sign {
            value.bits &= !sign;
        }
        if self.flips_sign {
            value.bits ^= sign & !value.undefined;
        }
        value.field(0, ty.bits())
    }
}

fn sign_extended(value: Value, width: u32) -> Value {
    Value {
        bits: sign_extend(value.bits.into(), width) as u64,
        undefined: sign_extend(value.undefined.into(), width) as u64,
        opaque: sign_extend(value.opaque.into(), width) as u64,
    }
}

impl Output {
    fn placed(&self, result: Value, old: Value) -> Value {
        let result = result.field(0, self.width);
        let field = low_bits(self.width) << self.start;
        let (result, rest) = match self.rest {
            Rest::Zero => (result, Value::known(0)),
            Rest::SignExtended => (sign_extended(result, self.width), Value::known(0)),
            Rest::Undefined => (result, Value::UNDEFINED),
            Rest::Kept(_) => (result, old),
        };
        rest.masked(!field).joined(result, self.start)
    }
}

impl Arithmetic {
    pub fn run(&self, wave: &mut Wave) {
        if let [only] = self.parts.as_slice()
            && only.run_scalar(wave).is_some()
        {
            return;
        }
        if !Lanewise::run_together(&self.lanewise, wave) {
            Alu::run_together(&self.parts, wave);
        }
    }
}

impl Alu {
    /// `None`, with nothing done, unless it is a scalar operation on one value for the wave.
    fn run_scalar(&self, wave: &mut Wave) -> Option<()> {
        if !self.is_scalar {
            return None;
        }
        let mut operands = [Value::UNDEFINED; MOST_INPUTS + 1];
        for (operand, input) in operands.iter_mut().zip(&self.inputs) {
            *operand = wave.read_same(input.source)?;
        }
        let outcome = self
            .on_known_integers(&operands)
            .unwrap_or_else(|| self.in_lane(wave, &operands, 0));
        if let Some(saved) = self.saved_exec {
            wave.write_one(saved, Value::known(wave.exec));
        }
        if let Some(output) = &self.output {
            wave.write_one(output.place, outcome.value);
        }
        for &place in &self.flags {
            wave.write_one(place, outcome.flag.spread());
        }
        Some(())
    }

    /// A short way for most scalar instructions, which have no modifiers and no mode.
    #[inline(always)]
    fn on_known_integers(&self, operands: &Operands) -> Option<Outcome> {
        let is_whole = self
            .output
            .as_ref()
            .is_none_or(|output| output.rest == Rest::Zero);
        if !is_whole || self.meaning.inputs[0].is_float() || self.meaning.output.is_float() {
            return None;
        }
        let mut bits = [0; MOST_INPUTS];
        for ((bits, operand), input) in bits.iter_mut().zip(operands).zip(&self.inputs) {
            let operand = operand.field(0, input.picks[0].width);
            if operand.undefined | operand.opaque != 0 {
                return None;
            }
            *bits = operand.bits;
        }
        Some(self.meaning.apply_to_known(bits))
    }

    fn run_together(parts: &[Alu], wave: &mut Wave) {
        let mut writes = Vec::new();
        for part in parts {
            part.compute(wave, &mut writes);
        }
        for (place, value) in writes {
            wave.write(place, value);
        }
    }

    fn compute(&self, wave: &Wave, writes: &mut Vec<(Place, Pair)>) {
        let mut operands: Vec<_> = (0..self.inputs.len())
            .map(|at| self.read(wave, at))
            .collect();
        if let Some(Output {
            rest: Rest::Kept(old),
            ..
        }) = self.output
        {
            operands.push(wave.read(Source::Register(old), 32));
        }
        let is_same = operands.iter().all(Pair::is_same) && !self.meaning.reads_lane_number;
        let mut outcomes = [Outcome {
            value: Value::UNDEFINED,
            flag: Value::UNDEFINED,
        }; MOST_LANES];
        for lane in lanes_of(if is_same { 1 } else { wave.exec }) {
            let mut values = [Value::UNDEFINED; MOST_INPUTS + 1];
            for (value, operand) in values.iter_mut().zip(&operands) {
                *value = operand.lane(lane);
            }
            outcomes[lane] = self.in_lane(wave, &values, lane);
        }
        let outcome = |lane: usize| outcomes[if is_same { 0 } else { lane }];
        let in_each_lane = |bits, value: &dyn Fn(Outcome) -> Value| match is_same {
            true => Pair::same(value(outcome(0))),
            false => Pair::in_lanes(wave.exec, bits, |lane| value(outcome(lane))),
        };

        if let Some(saved) = self.saved_exec {
            writes.push((saved, Pair::same(Value::known(wave.exec))));
        }
        if let Some(Output { place, .. }) = self.output {
            writes.push((place, in_each_lane(place.bits, &|outcome| outcome.value)));
        }
        for &place in &self.flags {
            let flag = if self.is_scalar {
                in_each_lane(place.bits, &|outcome| outcome.flag.spread())
            } else {
                Pair::same(mask_from(wave.exec, |lane| outcome(lane).flag))
            };
            writes.push((place, flag));
        }
    }

    fn read(&self, wave: &Wave, index: usize) -> Pair {
        let Input { source, picks } = self.inputs[index];
        let is_scc = source.place().is_some_and(Place::is_scc);
        if self.meaning.inputs[index] == Type::Condition && !is_scc {
            return wave.read_booleans(source);
        }
        if source
            .place()
            .is_some_and(|place| place.kind == Kind::Boolean)
        {
            return Pair::same(wave.read_mask(source));
        }
        let bits = picks.iter().map(|pick| pick.start + pick.width).max();
        let operand = wave.read(source, bits.unwrap_or(0));
        if self.meaning.takes_one_value {
            Pair::same(operand.agreed(wave.exec))
        } else {
            operand
        }
    }

    fn in_lane(&self, wave: &Wave, operands: &Operands, lane: usize) -> Outcome {
        let finish = Finish {
            mode: wave.mode,
            ..self.finish
        };
        let half = |which: usize| {
            let mut values = [Value::known(0); MOST_INPUTS];
            for (index, input) in self.inputs.iter().enumerate() {
                values[index] =
                    input.picks[which].apply(operands[index], self.meaning.inputs[index]);
            }
            self.meaning.apply(&values, lane, finish)
        };
        let mut outcome = half(0);
        if self.is_packed {
            outcome.value = outcome
                .value
                .joined(half(1).value, self.meaning.output.bits());
        }
        if let Some(output) = &self.output {
            outcome.value = output.placed(outcome.value, operands[self.inputs.len()]);
        }
        outcome
    }
}
