//! From a wrong effect back to the first instruction whose result is wrong.

use super::{Difference, Sides};
use crate::analysis::uniformity::is_lane_mask;
use crate::exec::{Channel, Run, Step, Word};
use crate::mir::{DefUse, Function, InstId, Reg, VReg};
use crate::passes::{Edit, Trace};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug)]
pub struct Root {
    /// The instruction of the input, and the register that it writes.
    pub original: InstId,
    pub reg: VReg,
    /// The instruction that took its place.
    pub inst: InstId,
    /// Which 32 bits of the register, and how many times the lane had run the instruction before.
    pub channel: usize,
    pub trip: usize,
    pub expected: Word,
    pub actual: Word,
}

/// Which register after the pass holds what each register of the input held.
pub struct Counterparts(FxHashMap<VReg, VReg>);

impl Counterparts {
    pub fn of(trace: &Trace) -> Counterparts {
        let mut heirs = FxHashMap::default();
        for edit in &trace.edits {
            if let Edit::Supersede { old, new } = *edit {
                heirs.entry(old).or_insert(new);
            }
        }
        Counterparts(heirs)
    }

    pub fn after(&self, reg: VReg) -> VReg {
        let heirs = std::iter::successors(Some(reg), |reg| self.0.get(reg).copied());
        heirs.take(self.0.len() + 1).last().unwrap_or(reg)
    }
}

pub fn find(sides: &Sides, [before, after]: [&Run; 2], difference: Difference) -> Option<Root> {
    if before.steps.is_empty() {
        return None;
    }
    let wrong = wrong_results(sides, [before, after], difference);
    let feeding = difference.before.map(|(inst, _)| slice(sides.input, inst));
    let feeds = |root: &&Root| {
        feeding
            .as_ref()
            .is_some_and(|slice| slice.contains(&root.original))
    };
    // If nothing that feeds the effect is wrong, then a branch or a store was.
    wrong.iter().find(feeds).or(wrong.first()).copied()
}

/// Each result that differs in the lane, up to the effect, in the order of execution.
fn wrong_results(sides: &Sides, [before, after]: [&Run; 2], difference: Difference) -> Vec<Root> {
    let lane = difference.lane;
    let trace = sides.trace;
    let is_active = |step: &Step| step.exec >> lane & 1 != 0;
    let mut writes: FxHashMap<Reg, Vec<(InstId, &[Channel])>> = FxHashMap::default();
    for step in after.steps.iter().filter(|step| is_active(step)) {
        for (reg, channels) in &step.results {
            writes.entry(*reg).or_default().push((step.inst, channels));
        }
    }
    let counterparts = Counterparts::of(trace);
    let lists = DefUse::of(&trace.function);
    let mut trips: FxHashMap<VReg, usize> = FxHashMap::default();
    let mut wrong = Vec::new();
    let end = difference.before.map_or(usize::MAX, |(_, step)| step);
    for step in before.steps.iter().take(end).filter(|step| is_active(step)) {
        for (reg, expected) in &step.results {
            let Reg::Virtual(reg) = *reg else { continue };
            let count = trips.entry(reg).or_default();
            let trip = *count;
            *count += 1;
            let heir = counterparts.after(reg);
            let write = writes.get(&heir.into()).and_then(|writes| writes.get(trip));
            let Some(&(inst, actual)) = write.filter(|(inst, _)| trace.origin(*inst) == step.inst)
            else {
                continue;
            };
            let words = |channel: usize| (expected[channel].lane(lane), actual[channel].lane(lane));
            let differs = |&channel: &usize| words(channel).0.contradicts(words(channel).1);
            let Some(mut channel) = (0..expected.len().min(actual.len())).find(differs) else {
                continue;
            };
            if is_lane_mask(&trace.function, &lists, heir) {
                // Only the lane's own bit means the same on both sides.
                channel = (lane / 32).min(expected.len().min(actual.len()) - 1);
                let bit = |word: Word| word.field(lane as u32 % 32, 1);
                if !bit(words(channel).0).contradicts(bit(words(channel).1)) {
                    continue;
                }
            }
            let (expected, actual) = words(channel);
            wrong.push(Root {
                original: step.inst,
                reg,
                inst,
                channel,
                trip,
                expected,
                actual,
            });
        }
    }
    wrong
}

/// The instructions whose results flow into this one, through registers.
pub fn slice(function: &Function, end: InstId) -> FxHashSet<InstId> {
    let lists = DefUse::of(function);
    let mut found = FxHashSet::from_iter([end]);
    let mut pending = vec![end];
    while let Some(inst) = pending.pop() {
        for (_, input) in function[inst].inputs() {
            let writer = match input.reg {
                Reg::Virtual(reg) => lists.def(reg),
                Reg::Physical(reg) if matches!(reg.name(), "exec" | "mode") => None,
                Reg::Physical(reg) => function
                    .preceding(inst)
                    .find(|&earlier| function[earlier].writes(reg)),
            };
            pending.extend(writer.filter(|&writer| found.insert(writer)));
        }
    }
    found
}
