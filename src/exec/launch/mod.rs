//! What a work-group starts with: its arguments, the registers that the hardware sets, and memory.

mod arguments;
mod convention;
mod header;
mod seed;
mod signature;
mod size;

pub use convention::uniform_vgpr_arguments;
pub use header::{Frame, StackObject, special, stack_objects};
pub use seed::{Filling, Seed};
pub use signature::{Parameter, Scalar, parameters};
pub use size::stated_range;

use super::memory::Memory;
use super::mode::FloatMode;
use super::registers::{self, Layout, Place};
use super::run::Keep;
use super::wave::Wave;
use super::word::{Channel, Value, Word, low_bits, mix};
use crate::mir::{Function, InstId};
use arguments::Parameters;
use size::GroupSize;
use std::sync::Arc;

#[derive(Clone)]
pub struct Launch {
    /// In order. Those that are missing come from the seed.
    pub arguments: Vec<Argument>,
    pub seed: u64,
    /// For each wave.
    pub step_limit: usize,
    /// The work-group's size. Otherwise it is as the function states, or one wave.
    pub threads: Option<[u32; 3]>,
    /// The work-group's id. It is the last of its grid.
    pub group: [u32; 3],
    /// The wave whose steps and effects are kept.
    pub watched_wave: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Integer(i128),
    Float(f64),
    /// What a pointer points to, or the value of a vector.
    Bytes(Arc<[u8]>),
    /// A number for each lane. A short list repeats.
    PerLane(Vec<i128>),
    /// A buffer with no end, whose numbers come from the seed.
    Filled(Filling),
    Seeded,
}

impl Launch {
    /// Whether no argument was given, or one was left open.
    pub fn leaves_inputs_to_seed(&self) -> bool {
        let is_given = |argument: &Argument| {
            matches!(
                argument,
                Argument::Integer(_)
                    | Argument::Float(_)
                    | Argument::Bytes(_)
                    | Argument::PerLane(_)
            )
        };
        self.arguments.is_empty() || !self.arguments.iter().all(is_given)
    }

    pub fn seeded(seed: u64, step_limit: usize) -> Launch {
        Launch {
            arguments: Vec::new(),
            seed,
            step_limit,
            threads: None,
            group: [0; 3],
            watched_wave: 0,
        }
    }
}

const KERNEL_ARGUMENTS: u64 = 0x0800_0000_0000;
pub const DISPATCH_PACKET: u64 = 0x0801_0000_0000;
pub const QUEUE: u64 = 0x0802_0000_0000;
/// Where a function that is not a kernel finds the hidden arguments.
const HIDDEN_ARGUMENTS: u64 = 0x0803_0000_0000;

/// What a function expects to find when it starts.
pub struct Interface {
    wave_size: u32,
    size: GroupSize,
    mode: FloatMode,
    shows_fences: bool,
    inst_capacity: usize,
    /// Registers that hold something, though nothing says what.
    live_ins: Vec<Place>,
    /// Whether a live-in VGPR may hold an `inreg` argument whose place is not known.
    may_hide_uniform_arguments: bool,
    fixed: Vec<(Place, Value)>,
    /// In X, Y and Z.
    group_ids: [Option<Place>; 3],
    /// Each with the bit at which the id starts.
    work_item_ids: [Option<(Place, u32)>; 3],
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
        let stack_pointer = u64::from(header::STACK_START * stack_scale(function));
        let is_callee = !convention::is_kernel(function) && function.parameters.is_some();
        let has_stack_pointer = is_callee && !function.has_property("isEntryFunction");
        for (name, value) in [
            ("private_rsrc_reg", scratch),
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

        let group_ids =
            ["workGroupIDX", "workGroupIDY", "workGroupIDZ"].map(|key| Some(special(key)?.0));
        let work_item_ids = ["workItemIDX", "workItemIDY", "workItemIDZ"].map(|key| {
            let (place, mask) = special(key)?;
            Some((place, mask.map_or(0, |mask| mask.trailing_zeros() % 32)))
        });
        let parameters = Parameters::of(layout, &fixed);
        Interface {
            wave_size: function.subtarget.wave_size,
            size: GroupSize::of(function),
            mode: layout.float_mode,
            shows_fences: !registers::is_allocated(function),
            inst_capacity: function.inst_capacity(),
            live_ins: layout
                .physical_places()
                .into_values()
                .chain([layout.m0()])
                .collect(),
            may_hide_uniform_arguments: parameters.may_hide_inreg(),
            fixed,
            group_ids,
            work_item_ids,
            parameters,
        }
    }

    /// Where a kernel's arguments are. Another function has none.
    pub fn kernel_arguments(&self) -> Option<u64> {
        self.size.is_kernel.then_some(KERNEL_ARGUMENTS)
    }

    /// `None` if they follow arguments whose sizes are not known.
    pub fn hidden_arguments(&self) -> Option<u64> {
        match self.kernel_arguments() {
            Some(start) => Some(start + self.parameters.end_of_kernel_arguments()?),
            None => Some(HIDDEN_ARGUMENTS),
        }
    }

    /// Whether the hardware may run waves that this launch does not.
    pub fn may_lack_waves(&self, launch: &Launch) -> bool {
        launch.threads.is_none() && self.size.is_open()
    }

    pub fn start(
        &self,
        launch: &Launch,
        channel_count: usize,
        keep: Keep,
    ) -> Result<(Vec<Wave>, Memory), String> {
        let threads = self.size.choose(launch.threads)?;
        let mut model = Wave {
            size: self.wave_size,
            index: 0,
            group: launch.group,
            threads,
            channels: vec![Channel::UNDEFINED; channel_count],
            exec: 0,
            mode: self.mode,
            has_opaque_path: false,
            inst: InstId::at(0),
            is_in_callee: false,
            step: 0,
            clock: 0,
            step_limit: launch.step_limit,
            fences: 0,
            shows_fences: self.shows_fences,
            keep: Keep::Outcome,
            effects: Vec::new(),
            steps: Vec::new(),
            cautions: Vec::new(),
            has_run: vec![false; self.inst_capacity],
        };
        let seed = Seed(launch.seed);
        let mut memory = Memory::new(seed);
        self.set_common_registers(&mut model, seed);
        self.describe_dispatch(&mut memory, threads, launch.group);
        self.parameters.pass(launch, &mut model, &mut memory)?;

        let wave_count = threads.iter().product::<u32>().div_ceil(self.wave_size) as usize;
        let mut waves = vec![model; wave_count];
        for (index, wave) in waves.iter_mut().enumerate() {
            wave.index = index;
            self.set_own_registers(wave);
        }
        let Some(watched) = waves.get_mut(launch.watched_wave) else {
            let (asked, last) = (launch.watched_wave, wave_count - 1);
            return Err(format!(
                "there is no wave {asked}: the work-group's last is wave {last}"
            ));
        };
        watched.keep = keep;
        Ok((waves, memory))
    }

    fn set_common_registers(&self, wave: &mut Wave, seed: Seed) {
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
        for (place, id) in self.group_ids.iter().zip(wave.group) {
            if let Some(place) = place {
                wave.channels[place.first] = Channel::Same(Word::known(id));
            }
        }
        // From gfx12 on, the ids are in trap registers.
        let [x, y, z] = wave.group;
        // The work-group is alone in its cluster.
        wave.channels[registers::TTMPS + 6] = Channel::Same(Word::known(0));
        wave.channels[registers::TTMPS + 9] = Channel::Same(Word::known(x));
        wave.channels[registers::TTMPS + 7] = Channel::Same(Word::known(z << 16 | y & 0xffff));
    }

    fn set_own_registers(&self, wave: &mut Wave) {
        for (register, _) in self.work_item_ids.iter().flatten() {
            let packed = |lane: usize| {
                let mut bits = 0;
                for (home, id) in self.work_item_ids.iter().zip(wave.work_item(lane)) {
                    if let Some((place, start)) = home
                        && place == register
                    {
                        bits |= id << start;
                    }
                }
                Word::known(bits)
            };
            wave.channels[register.first] = Channel::in_lanes(wave.all_lanes(), packed);
        }
        let wave_id = Word::known((wave.index as u32) << 25);
        wave.channels[registers::TTMPS + 8] = Channel::Same(wave_id);

        let remaining = wave.threads.iter().product::<u32>() - wave.index as u32 * wave.size;
        wave.exec = low_bits(remaining.min(wave.size));
        for index in 0..2 {
            wave.channels[registers::EXEC + index] =
                Channel::Same(Value::known(wave.exec).word(index));
        }
    }

    /// The smallest grid that has the work-group, as HSA's dispatch packet, queue and hidden arguments state it.
    fn describe_dispatch(&self, memory: &mut Memory, threads: [u32; 3], group: [u32; 3]) {
        let group_size = threads.map(|size| (size as u16).to_le_bytes()).concat();
        let group_counts = group.map(|id| id.wrapping_add(1));
        let grid_size = [0, 1, 2].map(|axis| group_counts[axis].wrapping_mul(threads[axis]));
        let words = |words: &[u32]| {
            words
                .iter()
                .flat_map(|word| word.to_le_bytes())
                .collect::<Vec<_>>()
        };
        let lds = registers::LDS_APERTURE;
        let scratch = registers::SCRATCH_APERTURE;
        memory.give(DISPATCH_PACKET + 4, &group_size);
        memory.give(DISPATCH_PACKET + 12, &words(&grid_size));
        memory.give(QUEUE + 64, &words(&[lds, scratch]));
        let hidden = self
            .parameters
            .end_of_kernel_arguments()
            .map(|end| KERNEL_ARGUMENTS + end);
        for start in hidden.into_iter().chain([HIDDEN_ARGUMENTS]) {
            memory.give(start, &words(&group_counts));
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
