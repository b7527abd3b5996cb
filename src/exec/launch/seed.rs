//! The inputs that a seed stands for. Each value is a hash of the seed and of where the value is.

use super::super::alu::Type;
use super::super::word::mix;

#[derive(Clone, Copy)]
pub struct Seed(pub u64);

/// The type of the numbers in a seeded buffer. Floats lie between −1 and 1, and integers from 0 to 15,
/// so that sums stay finite and indices stay near.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Filling {
    /// Moderate in each of the 8-bit formats.
    F8,
    F16,
    Bf16,
    F32,
    F64,
    I8,
    I16,
    I32,
    I64,
}

impl Filling {
    fn bytes(self) -> u64 {
        match self {
            Filling::F8 | Filling::I8 => 1,
            Filling::F16 | Filling::Bf16 | Filling::I16 => 2,
            Filling::F32 | Filling::I32 => 4,
            Filling::F64 | Filling::I64 => 8,
        }
    }

    fn element(self, hash: u64) -> u64 {
        let number = (hash % 128) as f64 / 64.0 - 127.0 / 128.0;
        match self {
            Filling::F8 => hash & 0x8f | 0x30,
            Filling::F16 => Type::Float(16).rounded(number),
            Filling::Bf16 => Type::BFloat.rounded(number),
            Filling::F32 => Type::Float(32).rounded(number),
            Filling::F64 => number.to_bits(),
            Filling::I8 | Filling::I16 | Filling::I32 | Filling::I64 => hash % 16,
        }
    }
}

const EDGES: [u32; 8] = [0, 1, 31, 32, 0xffff, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff];

const FLOAT_EDGES: [f64; 8] = [
    0.0,
    0.5,
    1.0,
    1e-40,
    65504.0,
    2_147_483_648.0,
    f64::INFINITY,
    f64::NAN,
];

impl Seed {
    /// Seeds go round four styles. Two keep counts small, so that loops end. One gives every lane
    /// the same arguments, as an operand that takes one value for the wave needs. One holds nothing back.
    fn style(self) -> u64 {
        self.0 % 4
    }

    pub fn lanes_agree(self) -> bool {
        self.style() == 2
    }

    /// An argument or a live-in register.
    pub fn integer(self, key: u64) -> u32 {
        let hash = mix(mix(self.0, 1), key);
        match self.style() {
            0 => 2 + hash as u32 % 14,
            1 => 65 + hash as u32 % 128,
            _ => any_word(hash),
        }
    }

    /// Its upper words are zero in the styles that keep counts small.
    pub fn wide_integer(self, key: u64) -> i128 {
        let words = if self.style() < 2 { 1 } else { 4 };
        let word = |index| i128::from(self.integer(key.wrapping_add(index))) << (32 * index);
        (0..words).map(word).fold(0, |all, word| all | word)
    }

    /// A multiple of a quarter, from 0.25 to 8.
    pub fn float(self, key: u64) -> f32 {
        (1 + mix(mix(self.0, 2), key) % 32) as f32 / 4.0
    }

    /// After the first four seeds, the styles that hold nothing back have edges and long fractions too.
    pub fn any_float(self, key: u64) -> f64 {
        let hash = mix(mix(self.0, 5), key);
        if self.0 < 4 || self.style() < 2 {
            return self.float(key).into();
        }
        let size = match hash % 4 {
            0 => FLOAT_EDGES[(hash >> 8) as usize % FLOAT_EDGES.len()],
            _ => (hash >> 11) as f64 / (1_u64 << 50) as f64,
        };
        if hash & 4 == 0 { size } else { -size }
    }

    pub fn filled_word(self, filling: Filling, address: u64) -> u32 {
        let bytes = filling.bytes();
        let hash = mix(mix(self.0, 4), address / bytes);
        if bytes == 8 {
            return (filling.element(hash) >> (8 * (address % 8))) as u32;
        }
        let starts = (0..32).step_by(8 * bytes as usize);
        starts.fold(0, |word, start| {
            word | (filling.element(hash >> start) as u32) << start
        })
    }

    pub fn memory_word(self, address: u64) -> u32 {
        let hash = mix(mix(self.0, 3), address);
        match self.style() {
            0 => hash as u32 % 16,
            _ => any_word(hash),
        }
    }
}

fn any_word(hash: u64) -> u32 {
    let bits = (hash >> 32) as u32;
    match hash % 8 {
        0 => EDGES[bits as usize % EDGES.len()],
        1 => bits % 64,
        // Near 1 as a float, and as each of two halves.
        2..=4 => bits & 0x87ff_87ff | 0x3800_3800,
        _ => bits,
    }
}
