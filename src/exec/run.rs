//! What came of running a work-group.

use super::memory::{Accessor, Memory, Overrun, Race};
use super::wave::Wave;
use super::word::{Channel, Word};
use crate::mir::{InstId, Reg};

/// How much of a run to remember.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub enum Keep {
    /// Memory, and what the function returns.
    Outcome,
    Effects,
    Steps,
}

/// Steps and effects are those of the launch's watched wave. The rest is of the whole work-group.
pub struct Run {
    pub end: End,
    pub stopped_wave: Option<usize>,
    pub wave_count: usize,
    /// The work-group's size.
    pub threads: [u32; 3],
    pub step_count: usize,
    /// In all waves, and in the functions that they called.
    pub instruction_count: usize,
    pub effects: Vec<Effect>,
    pub steps: Vec<Step>,
    /// What was run with a stand-in, with the instruction.
    pub cautions: Vec<(Caution, InstId)>,
    pub races: Vec<Race>,
    pub overruns: Vec<Overrun>,
    has_run: Vec<bool>,
    memory: Memory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Finished,
    Stopped(Stop, InstId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    StepLimit,
    MemoryLimit,
    /// A branch or EXEC depends on an undefined value, or on a scalar that the lanes disagree on.
    UndefinedCondition,
    /// An instruction that has no meaning here decides what runs next.
    UnknownControl,
    /// Some of its operands were left out of a paste.
    CutInstruction,
    Trap,
    /// The IR does something that has no meaning, or breaks an assumption.
    UndefinedBehaviour,
    /// The block ends with no return and no successor, as `unreachable` does.
    NoSuccessor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Caution {
    OpaqueInstruction,
    OpaqueCondition,
    /// Memory was written at an address that is undefined or opaque, or by an opaque instruction.
    UnknownStore,
    OutsideBuffer,
    /// A barrier was passed, and the work-group may have waves that were not run.
    MissingWaves,
    /// The result depends on the order of atomics, and this run took one of the orders.
    AtomicOrder,
}

/// Something that can be seen from outside the wave: a store, a call, a message, a return.
#[derive(Clone)]
pub struct Effect {
    pub inst: InstId,
    pub step: usize,
    pub lanes: u64,
    pub values: Vec<(Role, Vec<Channel>)>,
    /// Whether the wave came here by a branch on an opaque value.
    pub has_opaque_path: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Address,
    Data,
    M0,
    /// The instruction's operand at this index.
    Operand(usize),
}

/// One execution of one instruction.
#[derive(Clone)]
pub struct Step {
    pub inst: InstId,
    /// As the instruction found it.
    pub exec: u64,
    /// The whole of each register that it wrote, afterwards.
    pub results: Vec<(Reg, Vec<Channel>)>,
}

impl Step {
    pub fn result(&self, reg: Reg) -> Option<&[Channel]> {
        let (_, channels) = self.results.iter().find(|(written, _)| *written == reg)?;
        Some(channels)
    }
}

/// What a pointer argument points to, after the run.
pub struct Buffer {
    pub argument: usize,
    pub words: Vec<Word>,
    /// The last word may be only partly inside.
    pub bytes: usize,
    pub is_written: bool,
}

impl Run {
    pub(super) fn of(
        mut waves: Vec<Wave>,
        watched: usize,
        mut memory: Memory,
        end: End,
        stopped_wave: Option<usize>,
    ) -> Run {
        let mut cautions = Vec::new();
        let mut has_run = vec![false; waves[watched].has_run.len()];
        for wave in &waves {
            let earlier = cautions.len();
            for caution in &wave.cautions {
                if !cautions[..earlier].contains(caution) {
                    cautions.push(*caution);
                }
            }
            for (in_any, in_this) in has_run.iter_mut().zip(&wave.has_run) {
                *in_any |= in_this;
            }
        }
        let wave_count = waves.len();
        let instruction_count = waves.iter().map(|wave| wave.clock).sum();
        let watched = waves.swap_remove(watched);
        let (races, overruns) = memory.take_faults();
        Run {
            end,
            stopped_wave,
            wave_count,
            threads: watched.threads,
            step_count: watched.step,
            instruction_count,
            effects: watched.effects,
            steps: watched.steps,
            cautions,
            races,
            overruns,
            has_run,
            memory,
        }
    }

    /// Whether any wave ran the instruction.
    pub fn has_run(&self, inst: InstId) -> bool {
        self.has_run.get(inst.index()) == Some(&true)
    }

    /// The last to write the word of global memory at this address.
    pub fn writer(&self, address: u64) -> Option<Accessor> {
        self.memory.writer(address)
    }

    /// `wanted_bytes` may give an argument's size, for a buffer that has none of its own.
    pub fn buffers(&self, wanted_bytes: impl Fn(usize) -> Option<u64>) -> Vec<Buffer> {
        self.memory.buffers(wanted_bytes)
    }

    /// The addresses of the words of global memory that were written, in order.
    pub fn written_addresses(&self) -> Vec<u64> {
        self.memory.written_addresses()
    }

    /// The words of global memory that were written, and that none of these buffers has.
    pub fn count_of_writes_outside<'a>(&self, buffers: impl Iterator<Item = &'a Buffer>) -> usize {
        let buffers: Vec<_> = buffers.collect();
        let is_shown = |(argument, offset): (usize, u64)| {
            let mut own = buffers.iter().filter(|buffer| buffer.argument == argument);
            own.any(|buffer| offset < 4 * buffer.words.len() as u64)
        };
        let written = self.written_addresses().into_iter();
        written
            .filter(|&address| !self.locate(address).is_some_and(is_shown))
            .count()
    }

    pub fn global_word(&self, address: u64) -> Word {
        self.memory.global_word(address)
    }

    /// The argument whose buffer holds this address, and the offset in bytes.
    pub fn locate(&self, address: u64) -> Option<(usize, u64)> {
        self.memory.locate(address)
    }

    /// The effect of the instruction that ended the function.
    pub fn returned(&self) -> Option<&Effect> {
        let is_last = |effect: &&Effect| effect.step + 1 == self.step_count;
        let last = self.effects.last().filter(is_last);
        last.filter(|_| self.end == End::Finished)
    }

    /// Whether a caution speaks of an opaque value.
    pub fn has_opaque_values(&self) -> bool {
        self.cautions.iter().any(|(caution, _)| {
            matches!(
                caution,
                Caution::OpaqueInstruction | Caution::OpaqueCondition | Caution::UnknownStore
            )
        })
    }

    pub fn has_opaque_path(&self) -> bool {
        let mut cautions = self.cautions.iter();
        cautions.any(|&(caution, _)| caution == Caution::OpaqueCondition)
    }

    /// Whether every known word in memory is as the hardware would leave it.
    pub fn is_exact(&self) -> bool {
        let spoils = |(caution, _): &(Caution, InstId)| {
            !matches!(caution, Caution::OpaqueInstruction | Caution::OutsideBuffer)
        };
        self.end == End::Finished
            && !self.cautions.iter().any(spoils)
            && !self.races.iter().any(Race::is_between_waves)
    }
}
