//! Values: each bit is known, undefined or opaque.

use std::sync::Arc;

pub const MOST_LANES: usize = 64;

/// 32 bits of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    /// Zero wherever `undefined` is set.
    pub bits: u32,
    pub undefined: u32,
    /// These depend on something that mirstep does not model. They stand in for the real ones, and are
    /// equal in two runs that computed the same thing.
    pub opaque: u32,
}

impl Word {
    pub const UNDEFINED: Word = Word {
        bits: 0,
        undefined: u32::MAX,
        opaque: 0,
    };

    pub const fn known(bits: u32) -> Word {
        Word {
            bits,
            undefined: 0,
            opaque: 0,
        }
    }

    pub fn as_known(self) -> Option<u32> {
        (self.undefined == 0 && self.opaque == 0).then_some(self.bits)
    }

    pub fn is_opaque(self) -> bool {
        self.opaque != 0
    }

    pub fn opaque_if(self, condition: bool) -> Word {
        Word {
            opaque: if condition { u32::MAX } else { self.opaque },
            ..self
        }
    }

    /// Whether some bit is defined in both, and differs.
    pub fn contradicts(self, other: Word) -> bool {
        (self.bits ^ other.bits) & !(self.undefined | other.undefined) != 0
    }

    /// Some bits, moved to the bottom. The rest is undefined.
    pub fn field(self, start: u32, width: u32) -> Word {
        let mask = low_bits(width) as u32;
        Word {
            bits: self.bits >> start & mask,
            undefined: self.undefined >> start | !mask,
            opaque: self.opaque >> start & mask,
        }
    }

    /// With some bits replaced by the bottom of `field`.
    pub fn with_field(self, start: u32, width: u32, field: Word) -> Word {
        if width >= 32 {
            return field;
        }
        let mask = (low_bits(width) as u32) << start;
        Word {
            bits: self.bits & !mask | field.bits << start & mask,
            undefined: self.undefined & !mask | field.undefined << start & mask,
            opaque: self.opaque & !mask | field.opaque << start & mask,
        }
    }
}

/// Such as `0x0000002a`. A digit with an undefined bit is `?`, and `~` marks a stand-in.
impl std::fmt::Display for Word {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.undefined == u32::MAX {
            return out.pad("undefined");
        }
        let mut text = String::from(if self.is_opaque() { "~x" } else { "0x" });
        for digit in (0..8).rev().map(|place| self.field(4 * place, 4)) {
            let shown = char::from_digit(digit.bits, 16).filter(|_| digit.undefined & 0xf == 0);
            text.push(shown.unwrap_or('?'));
        }
        out.pad(&text)
    }
}

/// Two words: what an instruction computes with in one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub bits: u64,
    pub undefined: u64,
    pub opaque: u64,
}

impl Value {
    pub const UNDEFINED: Value = Value {
        bits: 0,
        undefined: u64::MAX,
        opaque: 0,
    };

    pub const fn known(bits: u64) -> Value {
        Value {
            bits,
            undefined: 0,
            opaque: 0,
        }
    }

    pub fn of(low: Word, high: Word) -> Value {
        Value {
            bits: u64::from(high.bits) << 32 | u64::from(low.bits),
            undefined: u64::from(high.undefined) << 32 | u64::from(low.undefined),
            opaque: u64::from(high.opaque) << 32 | u64::from(low.opaque),
        }
    }

    pub fn word(self, index: usize) -> Word {
        Word {
            bits: (self.bits >> (32 * index)) as u32,
            undefined: (self.undefined >> (32 * index)) as u32,
            opaque: (self.opaque >> (32 * index)) as u32,
        }
    }

    pub fn is_opaque(self) -> bool {
        self.opaque != 0
    }

    pub fn opaque_if(self, condition: bool) -> Value {
        Value {
            opaque: if condition { u64::MAX } else { self.opaque },
            ..self
        }
    }

    /// Some bits, moved to the bottom. The rest is zero.
    pub fn field(self, start: u32, width: u32) -> Value {
        Value {
            bits: self.bits >> start & low_bits(width),
            undefined: self.undefined >> start & low_bits(width),
            opaque: self.opaque >> start & low_bits(width),
        }
    }

    /// The other bits are known to be zero.
    pub fn masked(self, mask: u64) -> Value {
        Value {
            bits: self.bits & mask,
            undefined: self.undefined & mask,
            opaque: self.opaque & mask,
        }
    }

    /// With another value put in from this bit up, where its own bits are zero.
    pub fn joined(self, other: Value, start: u32) -> Value {
        Value {
            bits: self.bits | other.bits << start,
            undefined: self.undefined | other.undefined << start,
            opaque: self.opaque | other.opaque << start,
        }
    }

    /// The lowest bit, in every position.
    pub fn spread(self) -> Value {
        Value {
            bits: (self.bits & 1).wrapping_neg(),
            undefined: (self.undefined & 1).wrapping_neg(),
            opaque: (self.opaque & 1).wrapping_neg(),
        }
    }

    /// One bit, which is defined as soon as one bit is known to be set.
    pub fn is_nonzero(self) -> Value {
        Value {
            bits: u64::from(self.bits != 0),
            undefined: u64::from(self.bits == 0 && self.undefined != 0),
            opaque: u64::from(self.bits & !self.opaque == 0 && self.opaque != 0),
        }
    }
}

/// A word of known bits for each lane.
pub type Bits = [u32; MOST_LANES];

/// One 32-bit register, or 32 bits of a wider one, in every lane. A copy shares the lanes.
#[derive(Clone, Debug)]
pub enum Channel {
    Same(Word),
    /// The fast case: the lanes in the mask are known, and the others are undefined.
    Known(u64, Arc<Bits>),
    PerLane(Arc<[Word; MOST_LANES]>),
}

impl Channel {
    pub const UNDEFINED: Channel = Channel::Same(Word::UNDEFINED);

    /// The other lanes are undefined.
    pub fn in_lanes(lanes: u64, mut word: impl FnMut(usize) -> Word) -> Channel {
        let mut words = [Word::UNDEFINED; MOST_LANES];
        let mut bits = [0; MOST_LANES];
        let mut known = 0;
        let mut is_plain = true;
        for lane in lanes_of(lanes) {
            let word = word(lane);
            words[lane] = word;
            bits[lane] = word.bits;
            if word.as_known().is_some() {
                known |= 1 << lane;
            } else if word != Word::UNDEFINED {
                is_plain = false;
            }
        }
        if is_plain {
            Channel::from_bits(known, bits)
        } else {
            Channel::PerLane(Arc::new(words))
        }
    }

    /// The other lanes are undefined.
    pub fn from_bits(lanes: u64, bits: Bits) -> Channel {
        Channel::Known(lanes, Arc::new(bits))
    }

    /// The lanes that are known, and their bits, if it is in the fast form.
    pub fn known(&self) -> Option<(u64, &Bits)> {
        match self {
            Channel::Known(lanes, bits) => Some((*lanes, bits)),
            Channel::Same(_) | Channel::PerLane(_) => None,
        }
    }

    #[inline]
    pub fn lane(&self, lane: usize) -> Word {
        match self {
            Channel::Same(word) => *word,
            Channel::Known(lanes, bits) if lanes >> lane & 1 != 0 => Word::known(bits[lane]),
            Channel::Known(..) => Word::UNDEFINED,
            Channel::PerLane(words) => words[lane],
        }
    }

    /// Sets some of the wave's lanes, in place where nothing shares them.
    #[inline]
    pub fn set_bits(&mut self, lanes: u64, wave: u64, new: &Bits) {
        match self {
            Channel::Known(known, old) if *known & wave & !lanes == 0 => {
                *known = lanes;
                match Arc::get_mut(old) {
                    Some(old) => *old = *new,
                    None => *old = Arc::new(*new),
                }
            }
            Channel::Known(known, old) => {
                *known |= lanes;
                let old = Arc::make_mut(old);
                for lane in lanes_of(lanes) {
                    old[lane] = new[lane];
                }
            }
            Channel::Same(Word::UNDEFINED) => *self = Channel::from_bits(lanes, *new),
            _ if lanes == wave => *self = Channel::from_bits(lanes, *new),
            _ => {
                *self = Channel::in_lanes(wave, |lane| match lanes >> lane & 1 {
                    0 => self.lane(lane),
                    _ => Word::known(new[lane]),
                });
            }
        }
    }

    pub fn is_same(&self) -> bool {
        matches!(self, Channel::Same(_))
    }

    pub fn is_undefined(&self, lanes: u64) -> bool {
        lanes_of(lanes).all(|lane| self.lane(lane).undefined == u32::MAX)
    }

    pub fn map(&self, change: impl Fn(Word) -> Word) -> Channel {
        match self {
            Channel::Same(word) => Channel::Same(change(*word)),
            _ => Channel::in_lanes(u64::MAX, |lane| change(self.lane(lane))),
        }
    }

    /// The value that these lanes have in common. It is undefined if they have none.
    pub fn agreed(&self, lanes: u64) -> Word {
        if let Channel::Same(word) = self {
            return *word;
        }
        let mut all = lanes_of(lanes).map(|lane| self.lane(lane));
        let mut common = all.next().unwrap_or(Word::UNDEFINED);
        for word in all {
            if word.contradicts(common) {
                return Word::UNDEFINED;
            }
            common.undefined |= word.undefined;
            common.bits &= !word.undefined;
            common.opaque |= word.opaque;
        }
        common
    }
}

/// A value of up to 64 bits in every lane.
#[derive(Clone)]
pub struct Pair(pub [Channel; 2]);

impl Pair {
    pub fn same(value: Value) -> Pair {
        Pair([0, 1].map(|index| Channel::Same(value.word(index))))
    }

    /// The other lanes are undefined.
    pub fn in_lanes(lanes: u64, bits: u32, values: impl Fn(usize) -> Value) -> Pair {
        let channel = |index| Channel::in_lanes(lanes, |lane| values(lane).word(index));
        let high = if bits > 32 {
            channel(1)
        } else {
            Channel::Same(Word::known(0))
        };
        Pair([channel(0), high])
    }

    #[inline]
    pub fn lane(&self, lane: usize) -> Value {
        Value::of(self.0[0].lane(lane), self.0[1].lane(lane))
    }

    pub fn is_same(&self) -> bool {
        self.0[0].is_same() && self.0[1].is_same()
    }

    pub fn agreed(&self, lanes: u64) -> Value {
        Value::of(self.0[0].agreed(lanes), self.0[1].agreed(lanes))
    }
}

pub fn low_bits(count: u32) -> u64 {
    1_u64.checked_shl(count).map_or(u64::MAX, |bit| bit - 1)
}

/// The numbers of the lanes in a mask, lowest first.
pub fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = mask.trailing_zeros() as usize;
        mask &= mask.wrapping_sub(1);
        (lane < MOST_LANES).then_some(lane)
    })
}

/// A lane mask, from the lowest bit of each of these lanes' values. The other lanes' bits are zero.
pub fn mask_from(lanes: u64, bit: impl Fn(usize) -> Value) -> Value {
    let mut mask = Value::known(0);
    for lane in lanes_of(lanes) {
        let bit = bit(lane);
        mask.bits |= (bit.bits & 1) << lane;
        mask.undefined |= (bit.undefined & 1) << lane;
        mask.opaque |= (bit.opaque & 1) << lane;
    }
    mask
}

/// Folds a number into a hash. Seeded inputs and opaque values must be the same on every machine
/// and in every release, so that a printed command repeats its run.
pub fn mix(hash: u64, number: u64) -> u64 {
    let mut mixed = (hash ^ number).wrapping_add(hash.rotate_left(23) ^ 0x9e37_79b9_7f4a_7c15);
    mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    mixed ^ mixed >> 32
}

pub fn hash_text(text: &str) -> u64 {
    text.bytes().fold(0, |hash, byte| mix(hash, byte.into()))
}
