//! The inputs that a seed stands for. Each value is a hash of the seed and of where the value is.

use super::super::word::mix;

#[derive(Clone, Copy)]
pub struct Seed(pub u64);

const EDGES: [u32; 8] = [0, 1, 31, 32, 0xffff, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff];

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
