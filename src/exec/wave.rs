//! The state of a wave, and how instructions read and write it.

use super::memory::Memory;
use super::registers::{EXEC, Kind, Place, Source};
use super::run::{Caution, Effect, Role, Stop};
use super::word::{Channel, Pair, Value, Word, lanes_of, low_bits, mask_from};
use crate::mir::InstId;
use std::sync::Arc;

pub struct Wave {
    pub size: u32,
    pub channels: Vec<Channel>,
    /// EXEC as it was when the current instruction began.
    pub exec: u64,
    pub memory: Memory,
    /// Whether an instruction has changed the rounding or denormal mode.
    pub has_unknown_float_mode: bool,
    /// Whether the path taken so far depends on an opaque value.
    pub has_opaque_path: bool,
    pub inst: InstId,
    /// How many instructions have run before the current one.
    pub step: usize,
    pub effects: Vec<Effect>,
    pub cautions: Vec<(Caution, InstId)>,
}

impl Wave {
    pub fn all_lanes(&self) -> u64 {
        low_bits(self.size)
    }

    /// 32 bits of a source. Whatever lies beyond its end is undefined.
    pub fn channel(&self, source: Source, index: usize) -> Channel {
        match source {
            Source::Constant(value) if index < 2 => Channel::Same(value.word(index)),
            Source::Register(place) if index < place.channels() => {
                let channel = &self.channels[place.first + index];
                if place.bits < 32 {
                    channel.map(|word| word.field(place.shift, place.bits))
                } else {
                    channel.clone()
                }
            }
            _ => Channel::UNDEFINED,
        }
    }

    pub fn channels(&self, source: Source, count: usize) -> Vec<Channel> {
        (0..count)
            .map(|index| self.channel(source, index))
            .collect()
    }

    /// A source as an operand of this width.
    pub fn read(&self, source: Source, bits: u32) -> Pair {
        let high = if bits > 32 {
            self.channel(source, 1)
        } else {
            Channel::Same(Word::known(0))
        };
        Pair([self.channel(source, 0), high])
    }

    /// For an operand that takes one value for the wave. It is undefined if the lanes disagree.
    pub fn read_one(&self, source: Source, bits: u32) -> Value {
        self.read(source, bits).agreed(self.exec)
    }

    /// Before the pass a lane mask may differ by lane, and then each lane has its say on its own bit.
    pub fn read_mask(&self, source: Source) -> Value {
        let masks = self.read(source, self.size);
        let common = masks.agreed(self.exec);
        if source.place().is_some_and(|at| at.kind == Kind::Boolean) {
            mask_from(self.all_lanes(), |lane| masks.lane(lane))
        } else if masks.is_same() || common.undefined == 0 {
            common
        } else {
            mask_from(self.all_lanes(), |lane| {
                masks.lane(lane).field(lane as u32, 1)
            })
        }
    }

    /// A lane mask, as a boolean in each lane.
    pub fn read_booleans(&self, source: Source) -> Pair {
        let mask = self.read_mask(source);
        if mask.undefined == 0 && (mask.bits == 0 || mask.bits == self.all_lanes()) {
            return Pair::same(mask.field(0, 1));
        }
        Pair::in_lanes(self.all_lanes(), 1, |lane| mask.field(lane as u32, 1))
    }

    pub fn write_channel(&mut self, place: Place, index: usize, channel: Channel) {
        let channel = match place.kind {
            Kind::Scalar => Channel::Same(channel.agreed(self.exec)),
            _ => channel,
        };
        let lanes = match place.kind {
            Kind::Scalar | Kind::Either => self.all_lanes(),
            Kind::Vector | Kind::Boolean => self.exec,
        };
        self.write_lanes(place, index, lanes, channel);
    }

    /// Pays no heed to EXEC.
    pub fn write_lanes(&mut self, place: Place, index: usize, lanes: u64, new: Channel) {
        if index >= place.channels() {
            return;
        }
        let is_every_lane = lanes == self.all_lanes();
        let old = &mut self.channels[place.first + index];
        let merge = |old: Word, new: Word| old.with_field(place.shift, place.bits, new);
        if is_every_lane && place.bits >= 32 {
            *old = new;
        } else if is_every_lane && old.is_same() && new.is_same() {
            *old = Channel::Same(merge(old.lane(0), new.lane(0)));
        } else {
            let mut words = std::array::from_fn(|lane| old.lane(lane));
            for lane in lanes_of(lanes) {
                words[lane] = merge(words[lane], new.lane(lane));
            }
            *old = Channel::PerLane(Arc::new(words));
        }
    }

    pub fn write(&mut self, place: Place, Pair([low, high]): Pair) {
        self.write_channel(place, 0, low);
        self.write_channel(place, 1, high);
    }

    pub fn write_one(&mut self, place: Place, value: Value) {
        self.write(place, Pair::same(value));
    }

    /// Takes up what an instruction wrote to EXEC.
    pub fn settle_exec(&mut self) -> Result<(), Stop> {
        let written = Pair([EXEC, EXEC + 1].map(|at| self.channels[at].clone()));
        self.set_exec(written.agreed(self.exec))
    }

    pub fn set_exec(&mut self, exec: Value) -> Result<(), Stop> {
        let exec = exec.field(0, self.size);
        self.exec = self.follow(exec)?;
        for index in 0..2 {
            self.channels[EXEC + index] = Channel::Same(Value::known(self.exec).word(index));
        }
        Ok(())
    }

    /// The bits of a value that decides which lanes run, or what they run next.
    pub fn follow(&mut self, value: Value) -> Result<u64, Stop> {
        if value.undefined != 0 {
            return Err(Stop::UndefinedCondition);
        }
        if value.is_opaque {
            self.has_opaque_path = true;
            self.caution(Caution::OpaqueCondition);
        }
        Ok(value.bits)
    }

    pub fn caution(&mut self, caution: Caution) {
        if !self.cautions.contains(&(caution, self.inst)) {
            self.cautions.push((caution, self.inst));
        }
    }

    /// Records that these lanes did something that can be seen from outside the wave.
    pub fn show(&mut self, lanes: u64, values: Vec<(Role, Vec<Channel>)>) {
        self.effects.push(Effect {
            inst: self.inst,
            step: self.step,
            lanes,
            values,
            has_opaque_path: self.has_opaque_path,
        });
    }
}
