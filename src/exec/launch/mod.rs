//! What a wave starts with: its arguments, the registers that the hardware sets, and memory.
//!
//! The wave is the first of the first work-group, so a lane's work-item id is its number.

mod arguments;
mod convention;
mod header;
mod seed;
mod signature;

pub use convention::uniform_vgpr_arguments;
pub use header::{FloatMode, Frame};
pub use seed::Seed;

use super::memory::Memory;
use super::registers::{self, Layout, Place};
use super::wave::Wave;
use super::word::{Channel, Value, Word, low_bits, mix};
use crate::mir::{Function, InstId};
use arguments::Parameters;
use std::sync::Arc;

#[derive(Clone)]
pub struct Launch {
    /// In order. Those that are missing come from the seed.
    pub arguments: Vec<Argument>,
    pub seed: u64,
    pub step_limit: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Integer(i128),
    Float(f64),
    /// What a pointer points to, or the value of a vector.
    Bytes(Arc<[u8]>),
    /// A number for each lane. A short list repeats.
    PerLane(Vec<i128>),
    Seeded,
}

impl Launch {
    pub fn seeded(seed: u64, step_limit: usize) -> Launch {
        Launch {
            arguments: Vec::new(),
            seed,
            step_limit,
        }
    }
}

const KERNEL_ARGUMENTS: u64 = 0x0800_0000_0000;
const DISPATCH_PACKET: u64 = 0x0801_0000_0000;
const QUEUE: u64 = 0x0802_0000_0000;
/// Where a function that is not a kernel finds the hidden arguments.
const HIDDEN_ARGUMENTS: u64 = 0x0803_0000_0000;

/// What a function expects to find when it starts.
pub struct Interface {
    wave_size: u32,
    lane_count: u32,
    /// Registers that hold something, though nothing says what.
    live_ins: Vec<Place>,
    /// Whether a live-in VGPR may hold an `inreg` argument whose place is not known.
    may_hide_uniform_arguments: bool,
    fixed: Vec<(Place, Value)>,
    /// Each with the bit at which the id starts. Only X's is not zero.
    work_item_ids: Vec<(Place, Option<u32>)>,
    parameters: Parameters,
}

impl Interface {
    pub fn of(layout: &Layout) -> Interface {
        let function = layout.function;
        let special = |key| {
            let special = header::special(function, key)?;
            Some((layout.named(special.register)?, special.mask))
        };
        let scratch = u64::from(registers::SCRATCH_APERTURE) << 32;
        let mut fixed = Vec::new();
        for (key, value) in [
            ("privateSegmentBuffer", scratch),
            ("dispatchPtr", DISPATCH_PACKET),
            ("queuePtr", QUEUE),
            ("kernargSegmentPtr", KERNEL_ARGUMENTS),
            ("implicitArgPtr", HIDDEN_ARGUMENTS),
            ("dispatchID", 0),
            ("flatScratchInit", 0),
            ("workGroupIDX", 0),
            ("workGroupIDY", 0),
            ("workGroupIDZ", 0),
            ("privateSegmentWaveByteOffset", 0),
        ] {
            fixed.extend(special(key).map(|(place, _)| (place, Value::known(value))));
        }
        // From gfx12 on, the work-group's ids are in ttmp7 and ttmp9.
        let stack_pointer = u64::from(header::STACK_START * stack_scale(function));
        let is_callee = !convention::is_kernel(function) && function.parameters.is_some();
        let has_stack_pointer = is_callee && !function.has_property("isEntryFunction");
        for (name, value) in [
            ("private_rsrc_reg", scratch),
            ("ttmp7", 0),
            ("ttmp9", 0),
            (
                if has_stack_pointer {
                    "sgpr32"
                } else {
                    "sp_reg"
                },
                stack_pointer,
            ),
        ] {
            fixed.extend(layout.named(name).map(|place| (place, Value::known(value))));
        }

        let mut work_item_ids = Vec::new();
        for key in ["workItemIDZ", "workItemIDY", "workItemIDX"] {
            if let Some((place, mask)) = special(key) {
                let start = mask.map_or(0, |mask| mask.trailing_zeros() % 32);
                work_item_ids.push((place, Some(start).filter(|_| key.ends_with('X'))));
            }
        }
        let parameters = Parameters::of(layout, &fixed);
        Interface {
            wave_size: function.subtarget.wave_size,
            lane_count: lane_count(function),
            live_ins: layout
                .physical_places()
                .into_values()
                .chain([layout.m0()])
                .collect(),
            may_hide_uniform_arguments: parameters.may_hide_inreg(),
            fixed,
            work_item_ids,
            parameters,
        }
    }

    pub fn start(&self, launch: &Launch, channel_count: usize) -> Result<Wave, String> {
        let seed = Seed(launch.seed);
        let mut wave = Wave {
            size: self.wave_size,
            channels: vec![Channel::UNDEFINED; channel_count],
            exec: 0,
            memory: Memory::new(seed),
            has_unknown_float_mode: false,
            has_opaque_path: false,
            inst: InstId::at(0),
            step: 0,
            effects: Vec::new(),
            cautions: Vec::new(),
        };
        for place in &self.live_ins {
            let is_uniform = place.is_sgpr || seed.lanes_agree() || self.may_hide_uniform_arguments;
            for channel in place.first..place.first + place.channels() {
                let word =
                    |lane: usize| Word::known(seed.integer(mix(channel as u64, lane as u64)));
                wave.channels[channel] = match is_uniform {
                    true => Channel::Same(word(0)),
                    false => Channel::in_lanes(wave.all_lanes(), word),
                };
            }
        }
        for &(place, value) in &self.fixed {
            for index in 0..place.channels().min(2) {
                wave.channels[place.first + index] = Channel::Same(value.word(index));
            }
        }
        for &(place, start) in &self.work_item_ids {
            let id = |lane: usize| Word::known(start.map_or(0, |start| (lane as u32) << start));
            wave.channels[place.first] = Channel::in_lanes(wave.all_lanes(), id);
        }
        wave.exec = low_bits(self.lane_count);
        for index in 0..2 {
            wave.channels[registers::EXEC + index] =
                Channel::Same(Value::known(wave.exec).word(index));
        }
        self.describe_dispatch(&mut wave.memory);
        self.parameters.pass(launch, &mut wave)?;
        Ok(wave)
    }

    /// One work-group of one wave, as HSA's dispatch packet, queue and hidden arguments state it.
    fn describe_dispatch(&self, memory: &mut Memory) {
        let group_size = [self.lane_count as u16, 1, 1]
            .map(u16::to_le_bytes)
            .concat();
        let words = |words: &[u32]| {
            words
                .iter()
                .flat_map(|word| word.to_le_bytes())
                .collect::<Vec<_>>()
        };
        let lds = registers::LDS_APERTURE;
        let scratch = registers::SCRATCH_APERTURE;
        memory.give(DISPATCH_PACKET + 4, &group_size);
        memory.give(DISPATCH_PACKET + 12, &words(&[self.lane_count, 1, 1]));
        memory.give(QUEUE + 64, &words(&[lds, scratch]));
        let hidden = self
            .parameters
            .end_of_kernel_arguments()
            .map(|end| KERNEL_ARGUMENTS + end);
        for start in hidden.into_iter().chain([HIDDEN_ARGUMENTS]) {
            memory.give(start, &words(&[1, 1, 1]));
            memory.give(start + 12, &[group_size.as_slice(), &[0; 6]].concat());
            memory.give(start + 40, &[0; 24]);
            memory.give(start + 192, &words(&[scratch, lds]));
        }
    }
}

/// Without flat scratch, the stack pointer counts the bytes of every lane.
fn stack_scale(function: &Function) -> u32 {
    if convention::has_flat_scratch(function) {
        1
    } else {
        function.subtarget.wave_size
    }
}

/// A work-group may be smaller than a wave. LLVM takes every value of a single lane for uniform.
fn lane_count(function: &Function) -> u32 {
    let range = function.attribute("amdgpu-flat-work-group-size");
    let most = range.and_then(|range| range.split_once(',')?.1.trim().parse().ok());
    let limits = [
        most,
        function.work_group_width,
        Some(function.subtarget.wave_size),
    ];
    limits.into_iter().flatten().min().unwrap_or(1).max(1)
}
