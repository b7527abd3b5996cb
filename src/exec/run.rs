//! Runs a program's blocks, and says what came of it.

use super::control::Flow;
use super::launch::Launch;
use super::memory::Memory;
use super::program::{Block, Line, Operation, Program};
use super::registers::Source;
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

pub struct Run {
    pub end: End,
    pub step_count: usize,
    pub effects: Vec<Effect>,
    pub steps: Vec<Step>,
    /// What was run with a stand-in, with the instruction.
    pub cautions: Vec<(Caution, InstId)>,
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
}

impl Run {
    pub fn buffers(&self) -> Vec<Buffer> {
        self.memory.buffers()
    }

    /// The addresses of the words of global memory that were written, in order.
    pub fn written_addresses(&self) -> Vec<u64> {
        self.memory.written_addresses()
    }

    /// The words of global memory that were written, and that no buffer shows.
    pub fn count_of_unshown_writes(&self) -> usize {
        let buffers = self.buffers();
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

    pub fn has_opaque_path(&self) -> bool {
        let mut cautions = self.cautions.iter();
        cautions.any(|&(caution, _)| caution == Caution::OpaqueCondition)
    }

    /// Whether every known word in memory is as the hardware would leave it.
    pub fn is_exact(&self) -> bool {
        let spoils = |(caution, _): &(Caution, InstId)| {
            matches!(caution, Caution::OpaqueCondition | Caution::UnknownStore)
        };
        self.end == End::Finished && !self.cautions.iter().any(spoils)
    }
}

impl Program {
    /// Fails if the launch's arguments do not fit the function.
    pub fn run(&self, launch: &Launch, keep: Keep) -> Result<Run, String> {
        let mut runner = Runner {
            wave: self.interface.start(launch, self.channel_count)?,
            step_limit: launch.step_limit,
            keep,
            steps: Vec::new(),
        };
        let end = match runner.run_blocks(self) {
            Ok(()) => End::Finished,
            Err(stop) => End::Stopped(stop, runner.wave.inst),
        };
        let wave = runner.wave;
        Ok(Run {
            end,
            step_count: wave.step,
            effects: wave.effects,
            steps: runner.steps,
            cautions: wave.cautions,
            memory: wave.memory,
        })
    }
}

struct Runner {
    wave: Wave,
    step_limit: usize,
    keep: Keep,
    steps: Vec<Step>,
}

impl Runner {
    fn run_blocks(&mut self, program: &Program) -> Result<(), Stop> {
        let Some(mut id) = program.entry else {
            return Ok(());
        };
        loop {
            let block = &program.blocks[id.index()];
            id = match (self.run_block(block)?, block.next) {
                (Flow::Jump(next), _) | (Flow::Next, Some(next)) => next,
                (Flow::Return, _) => return Ok(()),
                (Flow::Next, None) => return Err(Stop::NoSuccessor),
            };
        }
    }

    fn run_block(&mut self, block: &Block) -> Result<Flow, Stop> {
        for (phi, _) in &block.phis {
            phi.run(&mut self.wave);
        }
        for (control, inst) in &block.prologue {
            self.wave.inst = *inst;
            control.run(&mut self.wave)?;
        }
        // A PHI is shown with the lanes that have met again in its block.
        for (_, line) in &block.phis {
            self.wave.inst = line.inst;
            self.finish_step(line, self.wave.exec)?;
        }
        let mut flow = self.run_lines(&block.body)?;
        if flow == Flow::Next {
            for copy in &block.vector_hand_overs {
                copy.run(&mut self.wave);
            }
            flow = self.run_lines(&block.terminators)?;
        }
        for copy in &block.scalar_hand_overs {
            copy.run(&mut self.wave);
        }
        Ok(flow)
    }

    fn run_lines(&mut self, lines: &[(Operation, Line)]) -> Result<Flow, Stop> {
        for (operation, line) in lines {
            let exec = self.wave.exec;
            self.wave.inst = line.inst;
            if self.keep == Keep::Outcome {
                self.wave.effects.clear();
            }
            let flow = operation.run(&mut self.wave)?;
            if line.writes_exec {
                self.wave.settle_exec()?;
            }
            self.finish_step(line, exec)?;
            if flow != Flow::Next {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn finish_step(&mut self, line: &Line, exec: u64) -> Result<(), Stop> {
        if self.keep == Keep::Steps {
            let results = line.results.iter().map(|&(reg, place)| {
                let channels = self
                    .wave
                    .channels(Source::Register(place), place.channels());
                (reg, channels)
            });
            self.steps.push(Step {
                inst: line.inst,
                exec,
                results: results.collect(),
            });
        }
        self.wave.step += 1;
        if self.wave.step > self.step_limit {
            return Err(Stop::StepLimit);
        }
        Ok(())
    }
}
