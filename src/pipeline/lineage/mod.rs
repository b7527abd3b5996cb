//! Follows every instruction of a function from each pass to the next.

mod listing;
mod matching;
#[cfg(test)]
mod tests;

pub use matching::in_common;

use super::{Dump, Stage, Step};
use crate::mir::{Function, InstId};
use listing::{Home, Listing};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::io;
use std::sync::Arc;

/// In instructions. A thread holds two whole functions at a time, so a larger one is read by fewer threads.
const MOST_HELD: usize = 200_000;

/// A function after each pass that printed it.
pub struct Pipeline {
    pub stages: Vec<Stage>,
}

/// An instruction at one stage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    pub stage: usize,
    pub inst: InstId,
}

impl std::ops::Index<Moment> for Pipeline {
    type Output = Step;

    fn index(&self, at: Moment) -> &Step {
        &self.stages[at.stage].steps[at.inst.index()]
    }
}

impl Pipeline {
    /// `model` is the same function at any stage. It gives the target, which no dump states.
    pub fn of(dumps: &[Dump], model: &Function) -> io::Result<Pipeline> {
        let threads =
            (MOST_HELD / model.inst_capacity().max(1)).clamp(1, rayon::current_num_threads());
        let model = Arc::new(model.without_body());
        let length = dumps.len().div_ceil(threads).max(1);
        let starts = (0..dumps.len()).into_par_iter().step_by(length);
        let read = |start: usize| {
            let previous = start.checked_sub(1).map(|place| &dumps[place]);
            read_stretch(
                previous,
                &dumps[start..dumps.len().min(start + length)],
                &model,
            )
        };
        let stretches: Vec<_> = starts.map(read).collect::<io::Result<_>>()?;
        let mut pipeline = Pipeline {
            stages: stretches.into_iter().flatten().collect(),
        };
        pipeline.mark_waterfalls();
        Ok(pipeline)
    }

    /// The pseudo-instruction that marks such a loop is lowered long before the end.
    fn mark_waterfalls(&mut self) {
        for place in 1..self.stages.len() {
            let (earlier, later) = self.stages.split_at_mut(place);
            let parents = &earlier[place - 1].steps;
            for step in &mut later[0].steps {
                step.closes_waterfall |= step
                    .parent
                    .is_some_and(|own| parents[own.index()].closes_waterfall);
            }
        }
    }

    pub fn last(&self) -> usize {
        self.stages.len() - 1
    }

    /// The instruction, then what it was at each earlier stage.
    pub fn past(&self, from: Moment) -> impl Iterator<Item = Moment> {
        std::iter::successors(Some(from), |&at| {
            Some(Moment {
                inst: self[at].parent?,
                stage: at.stage - 1,
            })
        })
    }

    /// What the instruction is at the next stage. A pass may remove it, or expand it into several.
    pub fn children(&self, of: Moment) -> Vec<Moment> {
        let stage = of.stage + 1;
        let mut children = Vec::new();
        let steps = self.stages.get(stage).map_or(&[][..], |next| &next.steps);
        for (place, step) in steps.iter().enumerate() {
            if step.parent == Some(of.inst) {
                let inst = InstId::at(place);
                children.push(Moment { stage, inst });
            }
        }
        children
    }

    /// For each instruction of the last stage, whether it comes from this one.
    pub fn heirs_at_end(&self, of: Moment) -> Vec<bool> {
        let mut is_heir = vec![false; self.stages[of.stage].steps.len()];
        is_heir[of.inst.index()] = true;
        for stage in &self.stages[of.stage + 1..] {
            let has_heir_for_parent =
                |step: &Step| step.parent.is_some_and(|own| is_heir[own.index()]);
            is_heir = stage.steps.iter().map(has_heir_for_parent).collect();
        }
        is_heir
    }

    /// For each instruction of a stage, the later stage at which nothing is left of it, if there is one.
    pub fn ends(&self, start: usize) -> Vec<Option<usize>> {
        let count = self.stages[start].steps.len();
        let mut ends = vec![start + 1; count];
        let mut roots: Vec<_> = (0..count).map(Some).collect();
        for (place, stage) in self.stages.iter().enumerate().skip(start + 1) {
            let steps = stage.steps.iter();
            roots = steps.map(|step| roots[step.parent?.index()]).collect();
            for &root in roots.iter().flatten() {
                ends[root] = place + 1;
            }
        }
        let if_reached = |end: usize| (end < self.stages.len()).then_some(end);
        ends.into_iter().map(if_reached).collect()
    }
}

fn read_stretch(
    previous: Option<&Dump>,
    dumps: &[Dump],
    model: &Arc<Function>,
) -> io::Result<Vec<Stage>> {
    let mut before = match previous {
        Some(dump) => Some(Stage::read(dump, model)?.1),
        None => None,
    };
    let mut stages = Vec::new();
    for dump in dumps {
        let (mut stage, function) = Stage::read(dump, model)?;
        if let Some(before) = &before {
            let old = Listing::of(before);
            let new = Listing::of(&function);
            stage.changes_code = !is_same_code(&old, &new);
            let parents = if stage.changes_code {
                matching::parents(&old, &new)
            } else {
                (0..new.lines.len()).map(Some).collect()
            };
            for (step, parent) in stage.steps.iter_mut().zip(parents) {
                step.parent = parent.map(InstId::at);
            }
        }
        stages.push(stage);
        before = Some(function);
    }
    Ok(stages)
}

/// Up to the numbers of virtual registers and blocks.
fn is_same_code(old: &Listing, new: &Listing) -> bool {
    if old.lines.len() != new.lines.len() {
        return false;
    }
    let is_renumbered = old.blocks != new.blocks;
    let mut forwards = FxHashMap::default();
    let mut backwards = FxHashMap::default();
    for (old, new) in old.lines.iter().zip(&new.lines) {
        let has_same_constants = old.constants == new.constants || (is_renumbered && old.is_branch);
        let is_alike =
            old.opcode == new.opcode && old.block == new.block && old.classes == new.classes;
        if !is_alike || !has_same_constants || old.runs.len() != new.runs.len() {
            return false;
        }
        for (old, new) in old.runs.iter().zip(&new.runs) {
            let is_same = match (old.home, new.home) {
                _ if (old.first, old.width) != (new.first, new.width) => false,
                (Home::Virtual(ours), Home::Virtual(theirs)) => {
                    *forwards.entry(ours).or_insert(theirs) == theirs
                        && *backwards.entry(theirs).or_insert(ours) == ours
                }
                (ours, theirs) => ours == theirs,
            };
            if !is_same {
                return false;
            }
        }
    }
    true
}
