//! The types of generic registers: a size and a shape, with nothing to tell an integer from a float.

use crate::mir::{Function, Reg};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueType {
    /// Of one lane, or of the whole scalar.
    pub lane_bits: u32,
    /// `None` for a scalar. A scalable vector has at least this many.
    pub lanes: Option<u32>,
    pub is_pointer: bool,
}

impl ValueType {
    /// `None` for a register that is not generic.
    pub fn of(function: &Function, reg: impl Into<Reg>) -> Option<ValueType> {
        let text = function.text(function[reg.into().as_virtual()?].value_type);
        let mut words = text.trim_matches(['<', '>', ' ']).rsplit(" x ");
        let (kind, size) = words.next()?.split_at_checked(1)?;
        let lane_bits = if kind == "p" { 64 } else { size.parse().ok()? };
        Some(ValueType {
            lane_bits,
            lanes: words.next().and_then(|count| count.parse().ok()),
            is_pointer: kind == "p",
        })
    }

    pub fn bits(self) -> u32 {
        self.lane_bits.saturating_mul(self.lanes.unwrap_or(1))
    }

    pub fn is_vector(self) -> bool {
        self.lanes.is_some()
    }

    pub fn fits_gpr(self) -> bool {
        !self.is_vector() && self.bits() <= 64
    }
}
