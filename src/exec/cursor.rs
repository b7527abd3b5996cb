//! Takes one wave through a program's blocks, and into the functions that it calls.

use super::call::Call;
use super::control::Flow;
use super::group::{Interpreter, Progress};
use super::memory::Memory;
use super::program::{Block, Code, Line, Operation, Program};
use super::registers::{FIRST_FREE, Source};
use super::run::Stop;
use super::wave::Wave;
use super::word::Channel;
use crate::mir::{BlockId, InstId};

const DEEPEST_CALL: usize = 256;

pub struct Cursor<'a> {
    program: &'a Program,
    /// `None` before the first step.
    at: Option<Position<'a>>,
    callers: Vec<Caller<'a>>,
}

#[derive(Clone, Copy)]
struct Position<'a> {
    code: &'a Code,
    block: &'a Block,
    /// The index of the line that runs next.
    next: usize,
}

struct Caller<'a> {
    at: Position<'a>,
    call: &'a Call,
    line: &'a Line,
    channels: Vec<Channel>,
}

impl Interpreter for Cursor<'_> {
    #[inline]
    fn step(&mut self, wave: &mut Wave, memory: &mut Memory) -> Result<Progress, Stop> {
        let Some(at) = &mut self.at else {
            return self.start(self.program.main(), wave);
        };
        let Position { code, block, next } = *at;
        if next == block.first_terminator {
            for copy in &block.vector_hand_overs {
                copy.run(wave);
            }
        }
        let Some((operation, line)) = block.lines.get(next) else {
            leave(block, wave);
            return self.enter(code, block.next.ok_or(Stop::NoSuccessor)?, wave);
        };
        at.next += 1;
        let at = *at;

        let exec = wave.exec;
        arrive_at(line.inst, wave);
        let flow = operation.run(wave, memory)?;
        if let Operation::Call(call) = operation {
            return self.call(at, call, line, wave);
        }
        if line.writes_exec {
            wave.settle_exec()?;
        }
        finish(line, exec, wave)?;
        match flow {
            Flow::Next => Ok(Progress::WentOn),
            Flow::Barrier => Ok(Progress::AtBarrier),
            Flow::Jump(target) => {
                leave(block, wave);
                self.enter(code, target, wave)
            }
            Flow::Return => self.return_from(code, wave),
        }
    }
}

impl<'a> Cursor<'a> {
    pub fn new(program: &'a Program) -> Cursor<'a> {
        Cursor {
            program,
            at: None,
            callers: Vec::new(),
        }
    }

    fn start(&mut self, code: &'a Code, wave: &mut Wave) -> Result<Progress, Stop> {
        match code.entry {
            Some(entry) => self.enter(code, entry, wave),
            None => self.return_from(code, wave),
        }
    }

    fn enter(&mut self, code: &'a Code, id: BlockId, wave: &mut Wave) -> Result<Progress, Stop> {
        let block = &code.blocks[id.index()];
        self.at = Some(Position {
            code,
            block,
            next: 0,
        });
        for (phi, _) in &block.phis {
            phi.run(wave);
        }
        for (control, inst) in &block.prologue {
            arrive_at(*inst, wave);
            control.run(wave)?;
        }
        // A PHI is shown with the lanes that have met again in its block.
        for (_, line) in &block.phis {
            arrive_at(line.inst, wave);
            finish(line, wave.exec, wave)?;
        }
        Ok(Progress::WentOn)
    }

    fn call(
        &mut self,
        at: Position<'a>,
        call: &'a Call,
        line: &'a Line,
        wave: &mut Wave,
    ) -> Result<Progress, Stop> {
        let callee = &self.program.codes[call.callee];
        self.callers.push(Caller {
            at,
            call,
            line,
            channels: wave.channels.clone(),
        });
        let is_callee = |caller: &Caller| std::ptr::eq(caller.at.code, callee);
        let shares_frame = callee.has_one_frame && self.callers.iter().any(is_callee);
        if shares_frame || self.callers.len() > DEEPEST_CALL {
            return Err(Stop::UnknownControl);
        }
        wave.channels.truncate(FIRST_FREE);
        wave.channels
            .resize(callee.channel_count, Channel::UNDEFINED);
        wave.is_in_callee = true;
        self.start(callee, wave)
    }

    fn return_from(&mut self, callee: &Code, wave: &mut Wave) -> Result<Progress, Stop> {
        let Some(mut caller) = self.callers.pop() else {
            return Ok(Progress::Ended);
        };
        // A tail call names no results, since they are its own caller's.
        if callee.saves_registers || caller.call.is_tail {
            caller.channels[..FIRST_FREE].swap_with_slice(&mut wave.channels[..FIRST_FREE]);
        } else {
            for (_, place) in &caller.line.results {
                if place.is_physical() {
                    let range = place.first..place.first + place.channels();
                    caller.channels[range.clone()].swap_with_slice(&mut wave.channels[range]);
                }
            }
        }
        wave.channels = caller.channels;
        wave.is_in_callee = !self.callers.is_empty();
        self.at = Some(caller.at);
        if caller.call.is_tail {
            wave.show_return(Vec::new());
        }
        finish(caller.line, wave.exec, wave)?;
        if caller.call.is_tail {
            // Its caller's registers are kept only if both functions keep them.
            let returning = if callee.saves_registers {
                caller.at.code
            } else {
                callee
            };
            return self.return_from(returning, wave);
        }
        Ok(Progress::WentOn)
    }
}

/// What a callee does is put down to the outermost call.
fn arrive_at(inst: InstId, wave: &mut Wave) {
    if !wave.is_in_callee {
        wave.inst = inst;
    }
}

fn leave(block: &Block, wave: &mut Wave) {
    for copy in &block.scalar_hand_overs {
        copy.run(wave);
    }
}

#[inline(always)]
fn finish(line: &Line, exec: u64, wave: &mut Wave) -> Result<(), Stop> {
    wave.finish_step(exec, |wave| {
        let mut results = Vec::new();
        for &(reg, place) in &line.results {
            results.push((
                reg,
                wave.channels(Source::Register(place), place.channels()),
            ));
        }
        results
    })
}
