//! Loads, stores and atomics, of every family. The name says what is moved, and `Address` says where.

use super::super::alu::Type;
use super::super::permute::transposed;
use super::super::program::Decoder;
use super::super::registers::{Place, Source};
use super::super::run::{Keep, Role, Stop};
use super::super::wave::Wave;
use super::super::word::{Channel, MOST_LANES, Pair, Value, Word, lanes_of};
use super::address::{Address, Location, sum};
use super::{Atomic, Memory, Ordering, Space, Update};
use crate::mir::target::OperandName;
use crate::mir::target::amdgpu::feature;

pub struct Access {
    address: Address,
    /// The bytes that go to or from each word of the registers.
    size: u32,
    /// Where each of those words is, from the address.
    offsets: Vec<u64>,
    ordering: Ordering,
    action: Action,
}

enum Action {
    Load {
        result: Place,
        is_signed: bool,
        /// A D16 load fills the half that starts at this bit, and leaves the other as it is in the source.
        half: Option<(u32, Source)>,
    },
    /// The lanes exchange elements of this many bits.
    LoadTransposed { result: Place, element_bits: u32 },
    /// The lanes' words go to LDS, one lane after another from M0 plus the instruction's constant.
    LoadIntoLds {
        m0: Source,
        offset: i64,
        is_signed: bool,
    },
    /// For each word, its register and the index of its channel.
    Store {
        data: Vec<(Source, usize)>,
        shift: u32,
    },
    Atomic {
        atomic: Atomic,
        data: Source,
        expected: Source,
        old: Option<Place>,
    },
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
        let is_special = |word: &&str| {
            matches!(
                *word,
                "TFE" | "SRC2" | "SCRATCH" | "ASYNC" | "TO" | "FROM" | "BLOCK"
            ) || (word.starts_with("TR") && !inst.name.starts_with("DS_READ_B64"))
        };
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

        let &width = rest
            .iter()
            .find(|word| !matches!(**word, "ADDTID" | "LDS"))?;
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
        let action = if rest.contains(&"LDS") {
            if !is_load || inst.target(0).is_some() {
                return None;
            }
            Action::LoadIntoLds {
                m0: Source::Register(inst.layout.m0()),
                offset: inst.number(OperandName::OFFSET),
                is_signed,
            }
        } else if let Some(at) = rest.iter().position(|&word| word == "TR") {
            Action::LoadTransposed {
                result: inst.target(0)?,
                element_bits: 8 * width_named(rest.get(at + 1)?)?.0,
            }
        } else if is_load {
            let mut later = (1..inst.inst.explicit_count()).rev();
            let tied = later.find(|&index| inst.inst.reg(index).is_some());
            let result = inst.target(0)?;
            let is_half = rest.contains(&"D16") && result.bits == 32;
            Action::Load {
                result,
                is_signed,
                half: if is_half && may_have_sram_ecc(inst) {
                    Some((shift, Source::UNDEFINED))
                } else if is_half {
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
            ordering: Ordering::named_in(inst.layout.function.text(inst.inst.memory)),
            action,
        })
    }

    fn atomic(inst: &Decoder, address: Address, verb: &str, rest: &[&str]) -> Option<Access> {
        let mut words = match verb {
            _ if inst.name.starts_with("DS_") => [&[verb], rest].concat(),
            "ATOMIC" => rest.to_vec(),
            _ => return None,
        };
        words.retain(|&word| word != "PK");
        if words.contains(&"CLAMP") {
            return None;
        }
        let &spelling = words.first()?;
        let width = if words.contains(&"X2") { 64 } else { 32 };
        let (operation, implied) = match spelling {
            "SMIN" | "SMAX" => (&spelling[1..], Type::Signed(width)),
            "UMIN" | "UMAX" => (&spelling[1..], Type::Unsigned(width)),
            "FMIN" | "FMAX" => (&spelling[1..], Type::Float(width)),
            "WRXCHG" => ("SWAP", Type::Unsigned(width)),
            "CMPST" | "CMPSTORE" => ("CMPSWAP", Type::Unsigned(width)),
            _ => (spelling, Type::Unsigned(width)),
        };
        let ty = words
            .iter()
            .find_map(|word| Type::named(word))
            .unwrap_or(implied);
        let bits = ty.bits().max(32);

        let names = [
            OperandName::DATA0,
            OperandName::VDATA_IN,
            OperandName::VDATA,
        ];
        let first = names.into_iter().find_map(|name| inst.named(name))?;
        let (data, expected) = match spelling {
            "CMPSWAP" => (
                first,
                Source::Register(first.place()?.part(bits..2 * bits)?),
            ),
            "CMPSTORE" => (first, inst.named(OperandName::DATA1)?),
            "CMPST" => (inst.named(OperandName::DATA1)?, first),
            _ => (first, Source::ZERO),
        };
        let old = inst.target(0);
        Some(Access {
            address,
            size: 4,
            offsets: if bits == 64 { vec![0, 4] } else { vec![0] },
            ordering: Ordering::Atomic,
            action: Action::Atomic {
                atomic: Atomic {
                    update: Update::named(operation, ty)?,
                    bits,
                    returns: old.is_some(),
                },
                data,
                expected,
                old,
            },
        })
    }

    pub fn run(&self, wave: &mut Wave, memory: &mut Memory) -> Result<(), Stop> {
        match self.action {
            Action::Load {
                result,
                is_signed,
                half,
            } => {
                for (index, mut channel) in
                    self.load(wave, memory, is_signed)?.into_iter().enumerate()
                {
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
            Action::LoadTransposed {
                result,
                element_bits,
            } => {
                let read = self.load(wave, memory, false)?;
                for (index, channel) in transposed(wave.exec, element_bits, &read)
                    .into_iter()
                    .enumerate()
                {
                    wave.write_channel(result, index, channel);
                }
                Ok(())
            }
            Action::LoadIntoLds {
                m0,
                offset,
                is_signed,
            } => {
                let data = self.load(wave, memory, is_signed)?;
                let base = wave.read_one(m0, 32).field(0, 18);
                let stride = 4 * data.len().next_power_of_two() as u64;
                let locate = |lane: usize, within: u64| {
                    let from_base = (offset as u64).wrapping_add(stride * lane as u64 + within);
                    Location::new(Space::Lds, sum(&[base, Value::known(from_base)]), lane)
                };
                self.store(wave, memory, &locate, 4, data)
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
                let locate = self.address.locator(wave, self.size);
                self.store(wave, memory, &locate, self.size, data)
            }
            Action::Atomic {
                ref atomic,
                data,
                expected,
                old,
            } => {
                let locate = self.address.locator(wave, self.size);
                let data = wave.read(data, atomic.bits);
                let expected = wave.read(expected, atomic.bits);
                let olds = memory.update(wave, atomic, &locate, &data, &expected)?;
                if let Some(result) = old {
                    wave.write(result, olds);
                }
                self.show(wave, &locate, [data.0, expected.0].concat());
                Ok(())
            }
        }
    }

    fn load(
        &self,
        wave: &mut Wave,
        memory: &mut Memory,
        is_signed: bool,
    ) -> Result<Vec<Channel>, Stop> {
        let is_same = self.address.is_same_in_all_lanes(wave);
        // A scalar load runs even when no lane is active.
        let exec = wave.exec;
        let first = lanes_of(exec).next().unwrap_or(0);
        wave.exec = if is_same { exec | 1 << first } else { exec };
        let locate = self.address.locator(wave, self.size);
        wave.exec = exec;
        let mut channels = Vec::new();
        for &offset in &self.offsets {
            let mut word = |lane| {
                let word = memory.load(wave, lane, locate(lane, offset), self.size, self.ordering);
                extended(word, 8 * self.size, is_signed)
            };
            channels.push(if is_same {
                Channel::Same(word(first))
            } else {
                Channel::in_lanes(exec, word)
            });
        }
        memory.check_limit()?;
        Ok(channels)
    }

    fn store(
        &self,
        wave: &mut Wave,
        memory: &mut Memory,
        locate: &dyn Fn(usize, u64) -> Location,
        size: u32,
        data: Vec<Channel>,
    ) -> Result<(), Stop> {
        for (&offset, channel) in self.offsets.iter().zip(&data) {
            for lane in lanes_of(wave.exec) {
                let word = channel.lane(lane);
                memory.store(wave, lane, locate(lane, offset), size, word, self.ordering)?;
            }
        }
        self.show(wave, locate, data);
        Ok(())
    }

    fn show(&self, wave: &mut Wave, locate: &dyn Fn(usize, u64) -> Location, data: Vec<Channel>) {
        if wave.keep == Keep::Outcome {
            return;
        }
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

/// Then a load of half a register does not keep the other half.
fn may_have_sram_ecc(inst: &Decoder) -> bool {
    let subtarget = &inst.layout.function.subtarget;
    let mut requests = subtarget.requested_features.split(',');
    subtarget.has(feature::SRAMECC_SUPPORT) && !requests.any(|request| request == "-sramecc")
}

fn extended(word: Word, bits: u32, is_signed: bool) -> Word {
    if bits == 32 {
        return word;
    }
    let sign = Value::of(word, word).field(bits - 1, 1).spread().word(0);
    word.with_field(
        bits,
        32 - bits,
        if is_signed { sign } else { Word::known(0) },
    )
}
