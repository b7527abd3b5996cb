//! A run whose steps were kept, arranged for asking what a register held in a lane.

use crate::exec::{Channel, Run, Word};
use crate::mir::{InstId, Reg};
use rustc_hash::FxHashMap;

pub struct Recording {
    pub run: Run,
    /// The numbers of the steps that wrote each register, and that ran each instruction.
    writes: FxHashMap<Reg, Vec<usize>>,
    executions: FxHashMap<InstId, Vec<usize>>,
}

/// Which write of a register a lane sees, in terms that hold in another run too.
#[derive(Clone, Copy, PartialEq)]
pub enum Write {
    /// This many earlier ones had the lane active. A waterfall loop adds writes, but not for one lane.
    Own(usize),
    /// The lane has been active for none, and this many came earlier. It can still read an SGPR.
    Others(usize),
}

impl Recording {
    pub fn of(run: Run) -> Recording {
        let mut writes: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut executions: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (number, step) in run.steps.iter().enumerate() {
            executions.entry(step.inst).or_default().push(number);
            for (reg, _) in &step.results {
                writes.entry(*reg).or_default().push(number);
            }
        }
        Recording {
            run,
            writes,
            executions,
        }
    }

    /// The steps that ran an instruction, in order.
    pub fn executions(&self, inst: InstId) -> &[usize] {
        self.executions.get(&inst).map_or(&[], Vec::as_slice)
    }

    fn writes(&self, reg: Reg) -> &[usize] {
        self.writes.get(&reg).map_or(&[], Vec::as_slice)
    }

    fn writes_until(&self, reg: Reg, step: usize) -> &[usize] {
        let all = self.writes(reg);
        &all[..all.partition_point(|&write| write <= step)]
    }

    fn is_active(&self, step: usize, lane: usize) -> bool {
        self.run.steps[step].exec >> lane & 1 != 0
    }

    /// What a register holds once this step has run. `None` if nothing has written it.
    pub fn value(&self, reg: Reg, step: usize) -> Option<&[Channel]> {
        self.run.steps[*self.writes_until(reg, step).last()?].result(reg)
    }

    pub fn write_seen(&self, reg: Reg, step: usize, lane: usize) -> Option<Write> {
        let writes = self.writes_until(reg, step);
        match writes
            .iter()
            .filter(|&&write| self.is_active(write, lane))
            .count()
        {
            0 => writes.len().checked_sub(1).map(Write::Others),
            count => Some(Write::Own(count - 1)),
        }
    }

    /// What a write left in one word of the register.
    pub fn written(&self, reg: Reg, write: Write, lane: usize, channel: usize) -> Option<Word> {
        let mut steps = self.writes(reg).iter().copied();
        let step = match write {
            Write::Own(earlier) => steps
                .filter(|&step| self.is_active(step, lane))
                .nth(earlier),
            Write::Others(earlier) => steps.nth(earlier),
        };
        Some(self.run.steps[step?].result(reg)?.get(channel)?.lane(lane))
    }

    /// The step at which a lane ran an instruction, after this many earlier times.
    pub fn trip_of(&self, inst: InstId, lane: usize, earlier: usize) -> Option<usize> {
        let steps = self.executions(inst).iter().copied();
        steps
            .filter(|&step| self.is_active(step, lane))
            .nth(earlier)
    }
}
