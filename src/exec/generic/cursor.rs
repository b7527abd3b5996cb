//! Takes one wave's lanes through a program, each along its own path.

use super::super::group::{Interpreter, Progress};
use super::super::memory::Memory;
use super::super::registers::Place;
use super::super::run::{Keep, Role, Stop};
use super::super::wave::Wave;
use super::super::word::{Channel, mask_from};
use super::liberty::Liberty;
use super::machine::Machine;
use super::objects::Stack;
use super::register::Register;
use super::routine::{Block, Edge, Line, Operation, Routine};
use super::{GenericProgram, Visits};
use crate::mir::BlockId;
use std::cell::RefCell;
use std::collections::BTreeMap;

const DEEPEST_CALL: usize = 64;

pub struct Cursor<'a> {
    program: &'a GenericProgram,
    liberty: Liberty,
    /// Empty before the first step. The function that is running is last.
    frames: Vec<Frame<'a>>,
    stack: Stack,
    visits: Visits,
    /// Shared by the work-group's waves.
    most_visits: &'a RefCell<Visits>,
}

/// One call of a function.
struct Frame<'a> {
    routine: &'a Routine,
    channels: Vec<Channel>,
    /// The lanes that made the call.
    lanes: u64,
    block: &'a Block,
    /// The index of the line that runs next.
    next: usize,
    /// The lanes that are not running, by their rank in the function's order.
    waiting: BTreeMap<usize, (BlockId, u64)>,
    /// Lanes may return at different places, but all name the same registers.
    returned: &'a [(usize, Place)],
}

impl Interpreter for Cursor<'_> {
    fn step(&mut self, wave: &mut Wave, memory: &mut Memory) -> Result<Progress, Stop> {
        let Some(frame) = self.frames.last_mut() else {
            return self.call(0, false, wave);
        };
        let block = frame.block;
        let Some(line) = block.lines.get(frame.next) else {
            let edge = block
                .fall_through
                .as_ref()
                .ok_or(Stop::UndefinedBehaviour)?;
            self.branch(None, edge, wave, memory)?;
            return self.go_on(wave);
        };
        frame.next += 1;
        if !wave.is_in_callee {
            wave.inst = line.inst;
        }
        let lanes = wave.exec;
        let mut progress = Progress::WentOn;
        match &line.operation {
            Operation::Nothing => {}
            Operation::Act(action) => action(&mut self.machine(wave, memory)?)?,
            Operation::Branch(condition, edge) => self.branch(*condition, edge, wave, memory)?,
            Operation::Barrier => progress = Progress::AtBarrier,
            Operation::Call(call) => return self.call(call.callee, call.is_tail, wave),
            Operation::Return(returned) => {
                frame.returned = returned;
                wave.exec = 0;
            }
            Operation::Stop(stop) => return Err(*stop),
        }
        self.finish(line, lanes, wave, memory)?;
        if wave.exec == 0 {
            self.go_on(wave)
        } else {
            Ok(progress)
        }
    }
}

impl<'a> Cursor<'a> {
    pub fn new(
        program: &'a GenericProgram,
        liberty: Liberty,
        most_visits: &'a RefCell<Visits>,
    ) -> Cursor<'a> {
        Cursor {
            program,
            liberty,
            frames: Vec::new(),
            stack: Stack::new(liberty),
            visits: vec![0; program.routines[0].blocks.len()],
            most_visits,
        }
    }

    fn machine<'b>(
        &'b mut self,
        wave: &'b mut Wave,
        memory: &'b mut Memory,
    ) -> Result<Machine<'b>, Stop> {
        let frame = self.frames.last_mut().ok_or(Stop::NoSuccessor)?;
        Ok(Machine {
            wave,
            memory,
            waiting: frame
                .waiting
                .values()
                .fold(0, |all, (_, lanes)| all | lanes),
            channels: &mut frame.channels,
            outlasts_block: &frame.routine.outlasts_block,
            stack: &mut self.stack,
            lds: &self.program.lds,
            liberty: self.liberty,
        })
    }

    fn finish(
        &mut self,
        line: &Line,
        lanes: u64,
        wave: &mut Wave,
        memory: &mut Memory,
    ) -> Result<(), Stop> {
        let mut results = Vec::new();
        if wave.keep == Keep::Steps {
            let machine = self.machine(wave, memory)?;
            for &(reg, register) in &line.results {
                results.push((reg, machine.packed(register)));
            }
        }
        wave.finish_step(lanes, |_| results)
    }

    /// The lanes that take the edge give its PHIs their values, and wait.
    fn branch(
        &mut self,
        condition: Option<Register>,
        edge: &Edge,
        wave: &mut Wave,
        memory: &mut Memory,
    ) -> Result<(), Stop> {
        let mut machine = self.machine(wave, memory)?;
        let lanes = machine.lanes();
        let mut taken = lanes;
        if let Some(condition) = condition {
            let values = machine.values(condition);
            let mask = mask_from(lanes, |lane| values[lane]);
            if mask.undefined != 0 {
                return Err(Stop::UndefinedBehaviour);
            }
            taken = machine.wave.follow(mask)?;
        }
        if taken == 0 {
            return Ok(());
        }
        machine.wave.exec = taken;
        machine.waiting |= lanes & !taken;
        let sources = edge
            .hand_overs
            .iter()
            .flat_map(|&(_, source)| machine.read(source));
        let mut values = sources.cloned().collect::<Vec<_>>().into_iter();
        for &(result, _) in &edge.hand_overs {
            machine.write(result, values.by_ref());
        }
        wave.exec = lanes & !taken;
        if let Some(frame) = self.frames.last_mut() {
            frame.waiting.entry(edge.rank).or_insert((edge.to, 0)).1 |= taken;
        }
        Ok(())
    }

    fn call(&mut self, callee: usize, is_tail: bool, wave: &mut Wave) -> Result<Progress, Stop> {
        let routine = &self.program.routines[callee];
        let entry = routine.entry.ok_or(Stop::NoSuccessor)?;
        if self.frames.len() > DEEPEST_CALL {
            return Err(Stop::UnknownControl);
        }
        self.stack.push_frame(&routine.stack_objects, is_tail)?;
        self.frames.push(Frame {
            routine,
            channels: vec![Channel::UNDEFINED; routine.outlasts_block.len()],
            lanes: wave.exec,
            block: &routine.blocks[entry.index()],
            next: 0,
            waiting: BTreeMap::from([(0, (entry, wave.exec))]),
            returned: &[],
        });
        wave.is_in_callee = self.frames.len() > 1;
        self.go_on(wave)
    }

    /// No lane is running, so the earliest take their turn. If none is waiting, the function returns.
    fn go_on(&mut self, wave: &mut Wave) -> Result<Progress, Stop> {
        let frame = self.frames.last_mut().ok_or(Stop::NoSuccessor)?;
        if let Some((_, (block, lanes))) = frame.waiting.pop_first() {
            frame.block = &frame.routine.blocks[block.index()];
            frame.next = 0;
            wave.exec = lanes;
            if !wave.is_in_callee {
                self.count_visit(block);
            }
            return Ok(Progress::WentOn);
        }
        wave.exec = frame.lanes;
        let returned = frame.returned;
        self.stack.pop_frame();
        self.frames.pop();
        wave.is_in_callee = self.frames.len() > 1;
        let Some(caller) = self.frames.last() else {
            return end(returned, wave);
        };
        let lanes = wave.exec;
        wave.finish_step(lanes, |_| Vec::new())?;
        let call = &caller.block.lines[caller.next - 1].operation;
        if matches!(call, Operation::Call(call) if call.is_tail) {
            return self.go_on(wave);
        }
        Ok(Progress::WentOn)
    }

    fn count_visit(&mut self, block: BlockId) {
        let own = &mut self.visits[block.index()];
        *own += 1;
        let most = &mut self.most_visits.borrow_mut()[block.index()];
        *most = (*most).max(*own);
    }
}

/// Every lane has returned, so their results can be shown together, as part of the last step.
fn end(returned: &[(usize, Place)], wave: &mut Wave) -> Result<Progress, Stop> {
    let value = |&(index, place): &(usize, Place)| {
        let channels = wave.channels[place.first..][..place.channels()].to_vec();
        (Role::Operand(index), channels)
    };
    let values = returned.iter().map(value).collect();
    wave.step -= 1;
    wave.show_return(values);
    wave.step += 1;
    Ok(Progress::Ended)
}
