//! What an instruction can reach while it runs.

use super::super::memory::Memory;
use super::super::registers::{Place, Source};
use super::super::run::Stop;
use super::super::wave::Wave;
use super::super::word::{Channel, MOST_LANES, Pair, Value, Word, lanes_of};
use super::liberty::Liberty;
use super::moves::recut;
use super::objects::{LdsObjects, Stack};
use super::register::{Register, widths};

/// A decoded instruction. It runs for the wave's active lanes.
pub type Action = Box<dyn Fn(&mut Machine) -> Result<(), Stop> + Send + Sync>;

pub fn in_turn(actions: Vec<Action>) -> Action {
    Box::new(move |machine| actions.iter().try_for_each(|action| action(machine)))
}

pub struct Machine<'a> {
    pub wave: &'a mut Wave,
    pub memory: &'a mut Memory,
    /// The registers of the function that is running.
    pub channels: &'a mut [Channel],
    /// For each channel, whether it is read outside the block that writes it.
    pub outlasts_block: &'a [bool],
    /// The lanes of this call that are elsewhere in the function.
    pub waiting: u64,
    pub stack: &'a mut Stack,
    pub lds: &'a LdsObjects,
    pub liberty: Liberty,
}

impl Machine<'_> {
    pub fn lanes(&self) -> u64 {
        self.wave.exec
    }

    pub fn read(&self, register: Register) -> &[Channel] {
        &self.channels[register.channels()]
    }

    /// Lanes that are waiting keep what they have, if they may read it.
    pub fn set(&mut self, place: usize, new: Channel) {
        let old = &mut self.channels[place];
        if self.waiting == 0
            || !self.outlasts_block[place]
            || matches!(old, Channel::Same(Word::UNDEFINED))
        {
            *old = new;
            return;
        }
        let lanes = self.wave.exec;
        *old = Channel::in_lanes(lanes | self.waiting, |lane| {
            if lanes >> lane & 1 != 0 {
                new.lane(lane)
            } else {
                old.lane(lane)
            }
        });
    }

    /// Takes only as many channels as the register has.
    pub fn write(&mut self, register: Register, channels: impl IntoIterator<Item = Channel>) {
        for (place, channel) in register.channels().zip(channels) {
            self.set(place, channel);
        }
    }

    /// `None` gives poison.
    pub fn copy(&mut self, result: Register, source: Option<Register>) {
        for (index, place) in result.channels().enumerate() {
            let channel = source.and_then(|source| self.read(source).get(index));
            self.set(place, channel.cloned().unwrap_or(Channel::UNDEFINED));
        }
    }

    /// Its bits with no gaps between the elements, as memory and the hardware's registers hold them.
    pub fn packed(&self, register: Register) -> Vec<Channel> {
        recut(
            self.read(register),
            &register.widths(),
            &widths(register.total_bits()),
            self.lanes(),
        )
    }

    pub fn write_packed(&mut self, register: Register, words: &[Channel]) {
        let channels = recut(
            words,
            &vec![32; words.len()],
            &register.widths(),
            self.lanes(),
        );
        self.write(register, channels);
    }

    pub fn physical(&self, place: Place) -> Vec<Channel> {
        self.wave
            .channels(Source::Register(place), place.channels())
    }

    /// Up to 64 bits of a scalar, extended with zeros.
    pub fn pair(&self, register: Register) -> Pair {
        let channel = |index| self.read(register).get(index).cloned();
        Pair([0, 1].map(|index| channel(index).unwrap_or(Channel::Same(Word::known(0)))))
    }

    /// The same, for each active lane.
    pub fn values(&self, register: Register) -> [Value; MOST_LANES] {
        let pair = self.pair(register);
        let mut values = [Value::UNDEFINED; MOST_LANES];
        for lane in lanes_of(self.lanes()) {
            values[lane] = pair.lane(lane).field(0, register.bits.min(64));
        }
        values
    }

    /// For an operand that the IR promises to be uniform. It is poison if the lanes disagree.
    pub fn agreed(&self, register: Register) -> Value {
        self.pair(register)
            .agreed(self.lanes())
            .field(0, register.bits.min(64))
    }

    /// Its value, if that is plainly known and the same in every lane.
    pub fn uniform_number(&self, register: Register) -> Option<u64> {
        if !self.read(register).iter().all(Channel::is_same) {
            return None;
        }
        let value = self.agreed(register);
        (value.undefined == 0 && !value.is_opaque()).then_some(value.bits)
    }

    pub fn write_values(&mut self, result: Register, value: impl Fn(usize) -> Value) {
        self.write(result, Pair::in_lanes(self.lanes(), result.bits, value).0);
    }

    pub fn write_uniform(&mut self, result: Register, value: Value) {
        self.write(result, Pair::same(value).0);
    }
}
