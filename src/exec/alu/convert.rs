//! Conversions of two floats at once, to or from a narrower format.

use super::meaning::{Finish, Function, MOST_INPUTS, Meaning};
use super::number::Type;
use crate::exec::word::Value;

#[derive(Clone, Copy)]
pub struct Conversion {
    pub from: Type,
    pub to: Type,
    /// The exponent of a last input scales the numbers: down on the way to 8 bits, and up from there.
    pub is_scaled: bool,
    pub rounds_towards_zero: bool,
}

impl Conversion {
    pub fn new(from: Type, to: Type) -> Conversion {
        Conversion {
            from,
            to,
            is_scaled: false,
            rounds_towards_zero: false,
        }
    }

    /// Two 32-bit floats are two inputs, and narrower ones share one.
    pub fn meaning(self) -> Meaning {
        let mut inputs = match self.from.bits() {
            32 => vec![self.from; 2],
            bits => vec![Type::Unsigned(2 * bits)],
        };
        if self.is_scaled {
            inputs.push(Type::Float(32));
        }
        Meaning::new(
            &inputs,
            Type::Unsigned(2 * self.to.bits()),
            Function::Convert(self),
        )
    }

    pub fn apply(self, inputs: &[Value; MOST_INPUTS], finish: Finish) -> Value {
        let (sources, scale) = match self.from.bits() {
            32 => ([inputs[0], inputs[1]], inputs[2]),
            width => (
                [0, width].map(|start| inputs[0].field(start, width)),
                inputs[1],
            ),
        };
        let unscaled = Value::known(127);
        let exponent = if self.is_scaled {
            scale.field(23, 8)
        } else {
            unscaled
        };
        let [low, high] = sources.map(|source| {
            self.converted(source, exponent, finish)
                .field(0, self.to.bits())
        });
        low.joined(high, self.to.bits())
    }

    fn converted(self, source: Value, biased_exponent: Value, finish: Finish) -> Value {
        if source.undefined | biased_exponent.undefined != 0 {
            return Value::UNDEFINED;
        }
        let exponent = biased_exponent.bits as i32 - 127;
        let factor = 2.0_f64.powi(if self.to.bits() == 8 {
            -exponent
        } else {
            exponent
        });
        let mut number = self.from.float(source.bits) * factor;
        if finish.clamps {
            number = number.clamp(0.0, 1.0) + 0.0;
        }
        let mut result = match self.to {
            Type::Float8(format) => format.rounded(number, finish.mode.saturates()).into(),
            to => to.rounded(number),
        };
        if self.rounds_towards_zero && self.to.float(result).abs() > number.abs() {
            result -= 1;
        }
        Value::known(result).opaque_if(
            source.is_opaque()
                || biased_exponent.is_opaque()
                || exponent == 128
                || finish.scale.is_some()
                // To 8 bits, a clamp saturates on some chips.
                || (finish.clamps && self.to.bits() != 16)
                || finish.may_flush(self.from, source.bits)
                || finish.may_change(self.to, result),
        )
    }
}
