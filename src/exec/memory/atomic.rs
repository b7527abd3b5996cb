//! Atomic updates. Lanes go in order, and so do waves, though the hardware promises no order.

use super::races::Deed;
use super::{Location, Memory, Ordering};
use crate::exec::alu::{self, Finish, Meaning, Type};
use crate::exec::run::{Caution, Stop};
use crate::exec::wave::Wave;
use crate::exec::word::{MOST_LANES, Pair, Value, Word, lanes_of};

pub struct Atomic {
    pub update: Update,
    /// 32 or 64.
    pub bits: u32,
    /// Whether the old value is used.
    pub returns: bool,
}

pub enum Update {
    /// The order does not change what memory ends up with.
    Combine(Meaning),
    /// Of each element of this type. The order changes how the sums are rounded.
    FloatAdd(Type),
    Exchange,
    ExchangeIfEqual,
    /// Counts up to the data, and then starts again from zero.
    Increment,
    Decrement,
}

impl Update {
    /// `operation` is as in the ISA, such as `ADD`, `XOR`, `MIN`, `SWAP`, `CMPSWAP` or `INC`.
    pub fn named(operation: &str, ty: Type) -> Option<Update> {
        Some(match operation {
            "ADD" if ty.is_float() => Update::FloatAdd(ty),
            "MIN" | "MAX" if ty.bits() >= 32 => Update::combining(operation, ty)?,
            _ if ty.is_float() => return None,
            "ADD" | "SUB" | "AND" | "OR" | "XOR" | "NAND" => Update::combining(operation, ty)?,
            "SWAP" => Update::Exchange,
            "CMPSWAP" => Update::ExchangeIfEqual,
            "INC" => Update::Increment,
            "DEC" => Update::Decrement,
            _ => return None,
        })
    }

    fn combining(operation: &str, ty: Type) -> Option<Update> {
        let mut meaning = alu::meaning_of(operation, ty, ty, false)?;
        // Whether a float atomic keeps a denormal depends on the chip and the memory.
        meaning.flushes_denormals = true;
        Some(Update::Combine(meaning))
    }

    /// Also says whether another order of such updates would give the same.
    fn apply(&self, bits: u32, old: Value, data: Value, expected: Value) -> (Value, bool) {
        let new = match self {
            Update::Combine(meaning) => {
                let inputs = [old, data, Value::known(0), Value::known(0)];
                return (meaning.apply(&inputs, 0, Finish::default()).value, true);
            }
            Update::Exchange => return (data, false),
            _ if old.undefined | data.undefined | expected.undefined != 0 => {
                return (Value::UNDEFINED, true);
            }
            Update::FloatAdd(ty) => return float_sums(*ty, bits, old, data),
            Update::ExchangeIfEqual if old.bits == expected.bits => data.bits,
            Update::ExchangeIfEqual => old.bits,
            Update::Increment if old.bits >= data.bits => 0,
            Update::Increment => old.bits + 1,
            Update::Decrement if old.bits == 0 || old.bits > data.bits => data.bits,
            Update::Decrement => old.bits - 1,
        };
        let is_opaque = old.is_opaque() || data.is_opaque() || expected.is_opaque();
        (Value::known(new).opaque_if(is_opaque), false)
    }
}

/// Also says whether no sum was rounded.
fn float_sums(ty: Type, bits: u32, old: Value, data: Value) -> (Value, bool) {
    let mut sums = Value::known(0).opaque_if(old.is_opaque() || data.is_opaque());
    let mut is_exact = true;
    for start in (0..bits).step_by(ty.bits() as usize) {
        let terms = [old, data].map(|value| value.field(start, ty.bits()).bits);
        let [left, right] = terms.map(|term| ty.float(term));
        let sum = ty.rounded(left + right);
        is_exact &= ty.float(sum) - left == right && ty.float(sum) - right == left;
        let meets_denormal = [terms[0], terms[1], sum]
            .into_iter()
            .any(|bits| ty.is_denormal(bits));
        sums.bits |= sum << start;
        sums = sums.opaque_if(meets_denormal || (left + right).is_nan());
    }
    (sums, is_exact)
}

impl Memory {
    /// Updates memory in each active lane, and gives the old values. `locate` takes a lane, and an
    /// offset of 0 or 4 into its access.
    pub fn update(
        &mut self,
        wave: &mut Wave,
        atomic: &Atomic,
        locate: &dyn Fn(usize, u64) -> Location,
        data: &Pair,
        expected: &Pair,
    ) -> Result<Pair, Stop> {
        let offsets = &[0, 4][..atomic.bits as usize / 32];
        let mut places = [Location::Undefined; MOST_LANES];
        for lane in lanes_of(wave.exec) {
            places[lane] = locate(lane, 0);
        }
        let mut olds = [Value::UNDEFINED; MOST_LANES];
        for lane in lanes_of(wave.exec) {
            let place = places[lane];
            let is_shared = |other: usize| other != lane && places[other] == place;
            let shares_place =
                matches!(place, Location::At { .. }) && lanes_of(wave.exec).any(is_shared);
            let is_contended = shares_place || self.was_updated_by_another_wave(wave, place);

            let mut words = [Word::known(0); 2];
            for (word, &offset) in words.iter_mut().zip(offsets) {
                *word = self.peek(wave, locate(lane, offset), 4);
            }
            let mut old = Value::of(words[0], words[1]);
            let (mut new, commutes) =
                atomic
                    .update
                    .apply(atomic.bits, old, data.lane(lane), expected.lane(lane));
            // A loop branches on what a compare-and-swap returns, and a rounded sum is still of use.
            let follows_one_order = match atomic.update {
                Update::ExchangeIfEqual => true,
                Update::FloatAdd(_) => !commutes,
                _ => false,
            };
            if is_contended && follows_one_order {
                wave.caution(Caution::AtomicOrder);
            } else if is_contended {
                new = new.opaque_if(!commutes);
                old = old.opaque_if(true);
            }
            self.note_update(wave, place, atomic.returns && !old.is_opaque());
            for (index, &offset) in offsets.iter().enumerate() {
                let piece = (locate(lane, offset), 4, new.word(index));
                self.write(wave, lane, piece, Ordering::Atomic, |_| Deed::Update)?;
            }
            olds[lane] = old;
        }
        Ok(Pair::in_lanes(wave.exec, atomic.bits, |lane| olds[lane]))
    }

    fn was_updated_by_another_wave(&self, wave: &Wave, place: Location) -> bool {
        let updaters = self.updaters.get(&place);
        updaters.is_some_and(|updaters| updaters.waves & !(1 << wave.index) != 0)
    }

    fn note_update(&mut self, wave: &mut Wave, place: Location, has_seen_value: bool) {
        if !matches!(place, Location::At { .. }) {
            return;
        }
        let updaters = self.updaters.entry(place).or_default();
        // An earlier wave took its old value for known, and this one might have come first.
        if updaters.seers & !(1 << wave.index) != 0 {
            wave.caution(Caution::AtomicOrder);
        }
        updaters.waves |= 1 << wave.index;
        updaters.seers |= u32::from(has_seen_value) << wave.index;
    }
}

/// The waves that have updated a word since the last barrier, a bit for each.
#[derive(Default)]
pub struct Updaters {
    waves: u32,
    /// Those that were given a known old value.
    seers: u32,
}
