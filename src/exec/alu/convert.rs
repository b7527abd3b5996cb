//! Conversions of two floats at once, to or from a narrower format.

use super::meaning::{Finish, Function, MOST_INPUTS, Meaning};
use super::number::Type;
use crate::exec::word::{Value, low_bits};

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

    pub fn compute(self, bits: [u64; MOST_INPUTS], finish: Finish) -> Value {
        let (sources, scale) = match self.from.bits() {
            32 => ([bits[0], bits[1]], bits[2]),
            width => ([bits[0] & low_bits(width), bits[0] >> width], bits[1]),
        };
        let exponent = if self.is_scaled {
            (scale >> 23 & 0xff) as i32 - 127
        } else {
            0
        };
        let factor = 2.0_f64.powi(if self.to.bits() == 8 {
            -exponent
        } else {
            exponent
        });
        let mut pair = Value::known(0).opaque_if(exponent == 128);
        for (index, source) in sources.into_iter().enumerate() {
            let number = self.from.float(source) * factor;
            let mut result = match self.to {
                Type::Float8(format) => format.rounded(number, finish.mode.saturates()).into(),
                to => to.rounded(number),
            };
            if self.rounds_towards_zero && self.to.float(result).abs() > number.abs() {
                result -= 1;
            }
            pair.bits |= result << (index as u32 * self.to.bits());
            pair.is_opaque |=
                finish.may_flush(self.from, source) || finish.may_change(self.to, result);
        }
        pair
    }
}
