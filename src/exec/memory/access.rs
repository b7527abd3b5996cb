//! Loads, stores and atomics, of every family. The name says what is moved, and `Address` says where.

use super::super::alu::{self, Finish, Meaning};
use super::super::program::Decoder;
use super::super::registers::{Place, Source};
use super::super::run::{Caution, Role, Stop};
use super::super::wave::Wave;
use super::super::word::{Channel, MOST_LANES, Pair, Value, Word, lanes_of};
use super::address::{Address, Location};
use super::{Space, Write};
use crate::mir::target::OperandName;

pub struct Access {
    address: Address,
    /// The bytes that go to or from each word of the registers.
    size: u32,
    /// Where each of those words is, from the address.
    offsets: Vec<u64>,
    action: Action,
}

enum Action {
    Load {
        result: Place,
        is_signed: bool,
        /// A D16 load fills the half that starts at this bit, and leaves the other as it is in the source.
        half: Option<(u32, Source)>,
    },
    /// For each word, its register and the index of its channel.
    Store {
        data: Vec<(Source, usize)>,
        shift: u32,
    },
    Atomic {
        update: Update,
        data: Source,
        old: Option<Place>,
    },
}

enum Update {
    /// The lanes' order does not change what memory ends up with.
    Combine(Meaning),
    Exchange,
    ExchangeIfEqual(Source),
    /// Counts up to the data, and then starts again from zero.
    Increment,
    Decrement,
}

/// What a word of a name such as `GLOBAL_LOAD_SBYTE_D16_HI` says is moved: bytes, and whether signed.
fn width_named(word: &str) -> Option<(u32, bool)> {
    Some(match word {
        "UBYTE" | "BYTE" | "U8" | "B8" => (1, false),
        "SBYTE" | "I8" => (1, true),
        "USHORT" | "SHORT" | "U16" | "B16" => (2, false),
        "SSHORT" | "I16" => (2, true),
        "DWORD" | "B32" => (4, false),
        "B64" => (8, false),
        "B96" => (12, false),
        "B128" => (16, false),
        _ => (4 * word.strip_prefix("DWORDX")?.parse::<u32>().ok()?, false),
    })
}

impl Access {
    pub fn decode(inst: &Decoder) -> Option<Access> {
        let words: Vec<_> = inst.name.split('_').collect();
        let is_special =
            |word: &&str| matches!(*word, "LDS" | "TFE" | "TR" | "SRC2" | "SCRATCH" | "PK");
        let adds_lane_to_global = words[0] == "GLOBAL" && words.contains(&"ADDTID");
        if words[1..].iter().any(is_special) || adds_lane_to_global {
            return None;
        }
        let address = Address::decode(inst)?;
        let after_family = if inst.name.starts_with("S_BUFFER") {
            2
        } else {
            1
        };
        let (&verb, rest) = words.get(after_family..)?.split_first()?;
        let is_load = verb == "LOAD" || verb.starts_with("READ");
        if !is_load && verb != "STORE" && !verb.starts_with("WRITE") {
            return Access::atomic(inst, address, verb, rest);
        }

        let &width = rest.iter().find(|&&word| word != "ADDTID")?;
        let (bytes, is_signed) = width_named(width)?;
        let count = bytes.div_ceil(4) as usize;
        // `DS_READ2_B32` and its like have two offsets, which count elements.
        let starts = match verb.trim_start_matches("READ").trim_start_matches("WRITE") {
            pair @ ("2" | "2ST64") => {
                let unit = u64::from(bytes) * if pair == "2" { 1 } else { 64 };
                let offsets = [OperandName::OFFSET0, OperandName::OFFSET1];
                offsets
                    .map(|name| (inst.number(name) as u64 & 0xff) * unit)
                    .to_vec()
            }
            _ => vec![0],
        };
        let offsets = starts
            .iter()
            .flat_map(|start| (0..count as u64).map(move |word| start + 4 * word));
        let shift = if rest.contains(&"HI") { 16 } else { 0 };
        let action = if is_load {
            let mut later = (1..inst.inst.explicit_count()).rev();
            let tied = later.find(|&index| inst.inst.reg(index).is_some());
            let result = inst.target(0)?;
            let is_half = rest.contains(&"D16") && result.bits == 32;
            Action::Load {
                result,
                is_signed,
                half: if is_half {
                    Some((shift, inst.source(tied?)?))
                } else {
                    None
                },
            }
        } else {
            let names = [OperandName::VDATA, OperandName::DATA0, OperandName::DATA1];
            let sources = names.into_iter().filter_map(|name| inst.named(name));
            let data: Vec<_> = sources
                .flat_map(|source| (0..count).map(move |index| (source, index)))
                .collect();
            if data.len() != count * starts.len() {
                return None;
            }
            Action::Store { data, shift }
        };
        Some(Access {
            address,
            size: bytes.min(4),
            offsets: offsets.collect(),
            action,
        })
    }

    fn atomic(inst: &Decoder, address: Address, verb: &str, rest: &[&str]) -> Option<Access> {
        let is_lds = inst.name.starts_with("DS_");
        let operation = match (is_lds, verb) {
            (true, _) => verb,
            (false, "ATOMIC") => rest.first()?,
            (false, _) => return None,
        };
        // Float atomics treat denormals and NaNs in ways of their own.
        if rest
            .iter()
            .any(|word| word.starts_with('F') || *word == "CLAMP")
        {
            return None;
        }
        let is_wide = rest
            .iter()
            .any(|word| matches!(*word, "X2" | "B64" | "U64" | "I64"));
        let bits = if is_wide { 64 } else { 32 };
        let is_signed = matches!(operation, "SMIN" | "SMAX")
            || rest.iter().any(|word| matches!(*word, "I32" | "I64"));
        let names = [
            OperandName::DATA0,
            OperandName::VDATA_IN,
            OperandName::VDATA,
        ];
        let mut data = names.into_iter().find_map(|name| inst.named(name))?;
        let combine = |stem| {
            let letter = if is_signed { 'I' } else { 'U' };
            alu::meaning(&format!("V_{stem}_{letter}{bits}")).map(Update::Combine)
        };
        let update = match operation {
            "ADD" | "SUB" | "AND" | "OR" | "XOR" | "MIN" | "MAX" => combine(operation)?,
            "SMIN" | "UMIN" | "SMAX" | "UMAX" => combine(&operation[1..])?,
            "SWAP" | "WRXCHG" => Update::Exchange,
            "INC" => Update::Increment,
            "DEC" => Update::Decrement,
            "CMPSWAP" => {
                Update::ExchangeIfEqual(Source::Register(data.place()?.part(bits..2 * bits)?))
            }
            "CMPSTORE" => Update::ExchangeIfEqual(inst.named(OperandName::DATA1)?),
            "CMPST" => {
                let expected = data;
                data = inst.named(OperandName::DATA1)?;
                Update::ExchangeIfEqual(expected)
            }
            _ => return None,
        };
        Some(Access {
            address,
            size: 4,
            offsets: if is_wide { vec![0, 4] } else { vec![0] },
            action: Action::Atomic {
                update,
                data,
                old: inst.target(0),
            },
        })
    }

    pub fn run(&self, wave: &mut Wave) -> Result<(), Stop> {
        match self.action {
            Action::Load {
                result,
                is_signed,
                half,
            } => {
                for (index, mut channel) in self.load(wave).into_iter().enumerate() {
                    if self.size < 4 {
                        channel = channel.map(|word| extended(word, 8 * self.size, is_signed));
                    }
                    if let Some((start, other)) = half {
                        let other = wave.channel(other, 0);
                        let merged =
                            |lane| other.lane(lane).with_field(start, 16, channel.lane(lane));
                        channel = Channel::in_lanes(wave.exec, merged);
                    }
                    wave.write_channel(result, index, channel);
                }
                Ok(())
            }
            Action::Store { ref data, shift } => {
                let read = |&(source, index): &(Source, usize)| match (
                    self.size,
                    wave.channel(source, index),
                ) {
                    (4, whole) => whole,
                    (size, whole) => whole.map(|word| word.field(shift, 8 * size)),
                };
                let data: Vec<_> = data.iter().map(read).collect();
                self.store(wave, data)
            }
            Action::Atomic {
                ref update,
                data,
                old,
            } => self.update(wave, update, data, old),
        }
    }

    fn load(&self, wave: &mut Wave) -> Vec<Channel> {
        let is_same = self.address.is_same_in_all_lanes(wave);
        // A scalar load runs even when no lane is active.
        let exec = wave.exec;
        wave.exec = if is_same { exec | 1 } else { exec };
        let locate = self.address.locator(wave, self.size);
        wave.exec = exec;
        let mut channels = Vec::new();
        for &offset in &self.offsets {
            let mut word = |lane| load_word(wave, locate(lane, offset), self.size);
            channels.push(match is_same {
                true => Channel::Same(word(0)),
                false => Channel::in_lanes(exec, word),
            });
        }
        channels
    }

    fn store(&self, wave: &mut Wave, data: Vec<Channel>) -> Result<(), Stop> {
        let locate = self.address.locator(wave, self.size);
        for (&offset, channel) in self.offsets.iter().zip(&data) {
            for lane in lanes_of(wave.exec) {
                store_word(
                    wave,
                    locate(lane, offset),
                    self.size,
                    channel.lane(lane),
                    false,
                )?;
            }
        }
        self.show(wave, &locate, data);
        Ok(())
    }

    /// The lanes go in order. The hardware promises no order, so what depends on it is opaque.
    fn update(
        &self,
        wave: &mut Wave,
        update: &Update,
        data: Source,
        result: Option<Place>,
    ) -> Result<(), Stop> {
        let bits = 32 * self.offsets.len() as u32;
        let locate = self.address.locator(wave, self.size);
        let data = wave.read(data, bits);
        let expected = match *update {
            Update::ExchangeIfEqual(expected) => wave.read(expected, bits),
            _ => Pair::same(Value::known(0)),
        };
        let mut olds = [Value::UNDEFINED; MOST_LANES];
        for lane in lanes_of(wave.exec) {
            let is_contended = matches!(locate(lane, 0), Location::At { space, address, .. }
                if wave.memory.was_written_in(wave.step, space, address));
            let mut words = [Word::known(0); 2];
            for (word, &offset) in words.iter_mut().zip(&self.offsets) {
                *word = load_word(wave, locate(lane, offset), 4);
            }
            let old = Value::of(words[0], words[1]);
            let mut new = update.apply(old, data.lane(lane), expected.lane(lane));
            new.is_opaque |= is_contended && !matches!(update, Update::Combine(_));
            for (index, &offset) in self.offsets.iter().enumerate() {
                store_word(wave, locate(lane, offset), 4, new.word(index), true)?;
            }
            olds[lane] = old.opaque_if(is_contended);
        }
        if let Some(result) = result {
            wave.write(result, Pair::in_lanes(wave.exec, bits, |lane| olds[lane]));
        }
        self.show(wave, &locate, [data.0, expected.0].concat());
        Ok(())
    }

    fn show(&self, wave: &mut Wave, locate: &dyn Fn(usize, u64) -> Location, data: Vec<Channel>) {
        let mut addresses = [Value::UNDEFINED; MOST_LANES];
        let mut lanes = wave.exec;
        for lane in lanes_of(wave.exec) {
            match locate(lane, self.offsets[0]) {
                Location::At {
                    address, is_opaque, ..
                } => addresses[lane] = Value::known(address).opaque_if(is_opaque),
                Location::OutOfRange => lanes &= !(1 << lane),
                Location::Undefined => {}
            }
        }
        let addresses = Pair::in_lanes(lanes, 64, |lane| addresses[lane]);
        wave.show(
            lanes,
            vec![(Role::Address, addresses.0.into()), (Role::Data, data)],
        );
    }
}

impl Update {
    fn apply(&self, old: Value, data: Value, expected: Value) -> Value {
        let new = match self {
            Update::Combine(meaning) => {
                let inputs = [old, data, Value::known(0), Value::known(0)];
                return meaning.apply(&inputs, 0, Finish::default()).value;
            }
            Update::Exchange => return data,
            _ if old.undefined | data.undefined | expected.undefined != 0 => {
                return Value::UNDEFINED;
            }
            Update::ExchangeIfEqual(_) if old.bits == expected.bits => data.bits,
            Update::ExchangeIfEqual(_) => old.bits,
            Update::Increment if old.bits >= data.bits => 0,
            Update::Increment => old.bits + 1,
            Update::Decrement if old.bits == 0 || old.bits > data.bits => data.bits,
            Update::Decrement => old.bits - 1,
        };
        Value::known(new).opaque_if(old.is_opaque || data.is_opaque || expected.is_opaque)
    }
}

fn extended(word: Word, bits: u32, is_signed: bool) -> Word {
    let sign = Value::of(word, word).field(bits - 1, 1).spread().word(0);
    word.with_field(
        bits,
        32 - bits,
        if is_signed { sign } else { Word::known(0) },
    )
}

fn load_word(wave: &mut Wave, location: Location, size: u32) -> Word {
    match location {
        Location::At {
            space,
            address,
            is_opaque,
        } => {
            if space == Space::Global && wave.memory.is_outside_buffer(address) {
                wave.caution(Caution::OutsideBuffer);
            }
            wave.memory.load(space, address, size).opaque_if(is_opaque)
        }
        Location::OutOfRange => Word::known(0),
        Location::Undefined => Word::UNDEFINED,
    }
}

fn store_word(
    wave: &mut Wave,
    location: Location,
    size: u32,
    word: Word,
    is_atomic: bool,
) -> Result<(), Stop> {
    let Location::At {
        space,
        address,
        is_opaque,
    } = location
    else {
        if matches!(location, Location::Undefined) {
            wave.caution(Caution::UnknownStore);
        }
        return Ok(());
    };
    if is_opaque {
        wave.memory.spoil(space);
    }
    if space == Space::Global && is_opaque {
        wave.caution(Caution::UnknownStore);
    } else if space == Space::Global && wave.memory.is_outside_buffer(address) {
        wave.caution(Caution::OutsideBuffer);
    }
    let write = Write {
        step: wave.step,
        is_atomic,
    };
    let word = word.opaque_if(is_opaque || wave.has_opaque_path);
    wave.memory.store((space, address), size, word, write)
}
