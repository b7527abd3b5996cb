//! Whether rounding explains a difference in one word.
//!
//! Nothing says what type a word of memory has, so it is read as a float and as each kind of pair of
//! 16-bit floats. It is enough that one reading is close.

use half::{bf16, f16};

/// A result may be this many times as far off as the nudged runs took it.
const MARGIN: f64 = 4.0;
/// And this many units in its last place besides.
const LAST_PLACES: u32 = 2;

struct Reading {
    bits: u32,
    number: fn(u32) -> f64,
}

const READINGS: [Reading; 3] = [
    Reading {
        bits: 32,
        number: |bits| f32::from_bits(bits).into(),
    },
    Reading {
        bits: 16,
        number: |bits| bf16::from_bits(bits as u16).to_f64(),
    },
    Reading {
        bits: 16,
        number: |bits| f16::from_bits(bits as u16).to_f64(),
    },
];

/// `nudged` has the word from each run in which the rounded results were moved.
pub fn explains(expected: u32, actual: u32, nudged: &[u32]) -> bool {
    READINGS.iter().any(|reading| {
        let mut starts = (0..32).step_by(reading.bits as usize);
        starts.all(|start| {
            let part = |word: u32| word >> start & u32::MAX >> (32 - reading.bits);
            reading.is_close(
                part(expected),
                part(actual),
                nudged.iter().map(|&word| part(word)),
            )
        })
    })
}

impl Reading {
    fn is_close(&self, expected: u32, actual: u32, nudged: impl Iterator<Item = u32>) -> bool {
        if expected.abs_diff(actual) <= LAST_PLACES {
            return true;
        }
        let distance = |bits| ((self.number)(bits) - (self.number)(expected)).abs();
        let mut spread: f64 = 0.0;
        for bits in nudged.filter(|&bits| bits != expected) {
            // A result that rounding can make infinite, or not a number, may be anything.
            if !distance(bits).is_finite() {
                return true;
            }
            spread = spread.max(distance(bits));
        }
        distance(actual) <= MARGIN * spread
    }
}

#[cfg(test)]
mod tests {
    use super::explains;

    #[test]
    fn a_difference_is_explained_only_within_the_spread() {
        let [one, near, far, nudged] = [1.0_f32, 1.001, 1.5, 1.0005].map(f32::to_bits);
        assert!(explains(one, one + 1, &[]));
        assert!(!explains(one, near, &[]));
        assert!(explains(one, near, &[nudged]));
        assert!(!explains(one, far, &[nudged]));
    }
}
