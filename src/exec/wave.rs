//! The state of a wave, and how instructions read and write it.

use super::memory::Accessor;
use super::mode::FloatMode;
use super::registers::{EXEC, Kind, Place, Source};
use super::run::{Caution, Effect, Keep, Role, Step, Stop};
use super::word::{Channel, MOST_LANES, Pair, Value, Word, low_bits, mask_from};
use crate::mir::{InstId, Reg};

#[derive(Clone)]
pub struct Wave {
    pub size: u32,
    /// Its number in the work-group.
    pub index: usize,
    /// The work-group's id, and its size in work-items.
    pub group: [u32; 3],
    pub threads: [u32; 3],
    pub channels: Vec<Channel>,
    /// EXEC as it was when the current instruction began.
    pub exec: u64,
    pub mode: FloatMode,
    /// Whether the path taken so far depends on an opaque value.
    pub has_opaque_path: bool,
    pub inst: InstId,
    pub is_in_callee: bool,
    /// How many instructions have run before the current one. A call counts as one.
    pub step: usize,
    /// The same, with every instruction of a callee.
    pub clock: usize,
    pub step_limit: usize,
    /// How many fences it has passed.
    pub fences: u32,
    /// Late passes turn fences into waits, or into nothing.
    pub shows_fences: bool,
    pub keep: Keep,
    pub effects: Vec<Effect>,
    pub steps: Vec<Step>,
    pub cautions: Vec<(Caution, InstId)>,
    /// By the index of an instruction's id.
    pub has_run: Vec<bool>,
}

impl Wave {
    pub fn all_lanes(&self) -> u64 {
        low_bits(self.size)
    }

    /// A lane's id in X, Y and Z.
    pub fn work_item(&self, lane: usize) -> [u32; 3] {
        let flat = self.index as u32 * self.size + lane as u32;
        let [width, height, _] = self.threads;
        [flat % width, flat / width % height, flat / (width * height)]
    }

    pub fn accessor(&self, lane: usize) -> Accessor {
        Accessor {
            wave: self.index as u8,
            lane: lane as u8,
            inst: self.inst,
        }
    }

    /// Orders its lanes' earlier accesses before their later ones.
    pub fn fence(&mut self) {
        self.fences = self.fences.wrapping_add(1);
    }

    /// Counts the instruction that has just run. `exec` is as that found it, and `results` gives the
    /// whole of each register that it wrote.
    #[inline(always)]
    pub fn finish_step(
        &mut self,
        exec: u64,
        results: impl FnOnce(&Wave) -> Vec<(Reg, Vec<Channel>)>,
    ) -> Result<(), Stop> {
        if !self.is_in_callee {
            if self.keep == Keep::Steps {
                self.keep_step(exec, results);
            }
            if let Some(has_run) = self.has_run.get_mut(self.inst.index()) {
                *has_run = true;
            }
            self.step += 1;
        }
        self.clock += 1;
        if self.clock > self.step_limit {
            return Err(Stop::StepLimit);
        }
        Ok(())
    }

    #[inline(never)]
    fn keep_step(&mut self, exec: u64, results: impl FnOnce(&Wave) -> Vec<(Reg, Vec<Channel>)>) {
        let results = results(self);
        self.steps.push(Step {
            inst: self.inst,
            exec,
            results,
        });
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

    /// Up to 64 bits of a source, if it plainly has one value for the wave.
    #[inline(always)]
    pub fn read_same(&self, source: Source) -> Option<Value> {
        let place = match source {
            Source::Constant(value) => return Some(value),
            Source::Register(place) if place.kind == Kind::Boolean => return None,
            Source::Register(place) => place,
        };
        let word = |index: usize| match self.channels[place.first + index] {
            Channel::Same(word) => Some(word),
            _ => None,
        };
        Some(match place.bits {
            0..32 => Value::of(word(0)?.field(place.shift, place.bits), Word::UNDEFINED),
            32 => Value::of(word(0)?, Word::UNDEFINED),
            _ => Value::of(word(0)?, word(1)?),
        })
    }

    /// For an operand that takes one value for the wave. It is undefined if the lanes disagree.
    pub fn read_one(&self, source: Source, bits: u32) -> Value {
        match self.read_same(source) {
            Some(value) if bits > 32 => value,
            Some(value) => value.field(0, 32),
            None => self.read(source, bits).agreed(self.exec),
        }
    }

    /// Before the pass a lane mask may differ by lane, and then each lane has its say on its own bit.
    pub fn read_mask(&self, source: Source) -> Value {
        if let Some(mask) = self.read_same(source) {
            return mask.field(0, self.size);
        }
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
        if mask.undefined | mask.opaque == 0 && (mask.bits == 0 || mask.bits == self.all_lanes()) {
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
        let wave = self.all_lanes();
        let old = &mut self.channels[place.first + index];
        let merge = |old: Word, new: Word| old.with_field(place.shift, place.bits, new);
        if lanes == wave && place.bits >= 32 {
            *old = new;
        } else if lanes == wave && old.is_same() && new.is_same() {
            *old = Channel::Same(merge(old.lane(0), new.lane(0)));
        } else if let Some((known, bits)) = new.known()
            && place.bits >= 32
            && lanes & !known == 0
        {
            old.set_bits(lanes, wave, bits);
        } else if let Channel::Same(word) = new
            && let Some(bits) = word.as_known()
            && place.bits >= 32
        {
            old.set_bits(lanes, wave, &[bits; MOST_LANES]);
        } else {
            *old = Channel::in_lanes(wave, |lane| match lanes >> lane & 1 {
                0 => old.lane(lane),
                _ => merge(old.lane(lane), new.lane(lane)),
            });
        }
    }

    pub fn write(&mut self, place: Place, Pair([low, high]): Pair) {
        self.write_channel(place, 0, low);
        self.write_channel(place, 1, high);
    }

    #[inline(always)]
    pub fn write_one(&mut self, place: Place, value: Value) {
        if !place.holds_one_value() || place.bits == 16 {
            return self.write(place, Pair::same(value));
        }
        self.channels[place.first] = Channel::Same(value.word(0));
        if place.bits > 32 {
            self.channels[place.first + 1] = Channel::Same(value.word(1));
        }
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
        if value.is_opaque() {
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

    pub fn show_return(&mut self, values: Vec<(Role, Vec<Channel>)>) {
        if !self.is_in_callee {
            self.show(self.exec, values);
        }
    }

    /// Records that these lanes did something that can be seen from outside the wave.
    pub fn show(&mut self, lanes: u64, values: Vec<(Role, Vec<Channel>)>) {
        if self.keep == Keep::Outcome {
            self.effects.clear();
        }
        self.effects.push(Effect {
            inst: self.inst,
            step: self.step,
            lanes,
            values,
            has_opaque_path: self.has_opaque_path,
        });
    }
}
