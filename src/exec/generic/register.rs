//! Generic registers: their types, and their places among a frame's channels.

use super::super::alu::Type;
use std::ops::Range;

const MOST_BITS: u32 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// An integer, or before LLVM 24 a float too.
    Bits,
    Float(Type),
    /// With its address space.
    Pointer(u32),
}

/// Each element starts a channel of its own, in which the bits above it mean nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Register {
    pub first: usize,
    /// More than one for a vector.
    pub count: usize,
    /// Of one element.
    pub bits: u32,
    pub kind: Kind,
}

impl Register {
    pub fn of_bits(first: usize, bits: u32) -> Register {
        Register {
            first,
            count: 1,
            bits,
            kind: Kind::Bits,
        }
    }

    /// From a type such as `s32`, `p3` or `<4 x bf16>`.
    pub fn of_type(first: usize, text: &str) -> Option<Register> {
        let (count, element) = match text.strip_prefix('<') {
            Some(vector) => {
                let (count, element) = vector.strip_suffix('>')?.split_once(" x ")?;
                (count.parse::<u32>().ok()?, element)
            }
            None => (1, text),
        };
        let (letters, number) = element.split_at(element.find(|next: char| next.is_ascii_digit())?);
        let number = number.parse().ok()?;
        let (bits, kind) = match (letters, number) {
            ("p", space) => (pointer_bits(space), Kind::Pointer(space)),
            ("bf", 16) => (16, Kind::Float(Type::BFloat)),
            ("f", 16 | 32 | 64) => (number, Kind::Float(Type::Float(number))),
            _ => (number, Kind::Bits),
        };
        let register = Register {
            first,
            count: count as usize,
            bits,
            kind,
        };
        (1..=MOST_BITS)
            .contains(&count.checked_mul(bits)?)
            .then_some(register)
    }

    pub fn channels_per_element(self) -> usize {
        self.bits.div_ceil(32) as usize
    }

    pub fn channels(self) -> Range<usize> {
        self.first..self.first + self.count * self.channels_per_element()
    }

    pub fn total_bits(self) -> u32 {
        self.bits * self.count as u32
    }

    /// A scalar stands for each element of a vector.
    pub fn element(self, index: usize) -> Register {
        Register {
            first: self.first + index.min(self.count - 1) * self.channels_per_element(),
            count: 1,
            ..self
        }
    }

    /// How many bits of each channel count.
    pub fn widths(self) -> Vec<u32> {
        widths(self.bits).repeat(self.count)
    }

    pub fn space(self) -> Option<u32> {
        match self.kind {
            Kind::Pointer(space) => Some(space),
            Kind::Bits | Kind::Float(_) => None,
        }
    }
}

/// Whole words, and then what is left.
pub fn widths(bits: u32) -> Vec<u32> {
    (0..bits)
        .step_by(32)
        .map(|start| (bits - start).min(32))
        .collect()
}

/// AMDGPU's address spaces.
pub mod space {
    pub const FLAT: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const REGION: u32 = 2;
    pub const LDS: u32 = 3;
    pub const CONSTANT: u32 = 4;
    pub const PRIVATE: u32 = 5;
    pub const CONSTANT_32_BIT: u32 = 6;
    pub const FAT_BUFFER: u32 = 7;
    pub const BUFFER: u32 = 8;
    pub const STRIDED_BUFFER: u32 = 9;
}

pub fn pointer_bits(number: u32) -> u32 {
    match number {
        space::REGION | space::LDS | space::PRIVATE | space::CONSTANT_32_BIT => 32,
        space::FAT_BUFFER => 160,
        space::BUFFER => 128,
        space::STRIDED_BUFFER => 192,
        _ => 64,
    }
}
