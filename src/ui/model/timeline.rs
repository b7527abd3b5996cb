//! The decisions of both runs as one list of steps, in which the same decision is one step.

use crate::analysis::pairing::Pairing;
use crate::analysis::{PerSide, Side};
use crate::passes::{DecisionId, Trace};
use std::ops::Range;

/// A place in the list of steps. Sub-steps come straight after their parent.
pub type StepId = usize;

/// The step before any decision.
pub const INPUT: StepId = 0;

#[derive(Default)]
pub struct Step {
    pub ids: PerSide<Option<DecisionId>>,
    /// Each side's edits. The step shows the function once they are made.
    pub edits: PerSide<Range<usize>>,
    pub parent: Option<StepId>,
    /// The first step after its sub-steps.
    pub end: StepId,
    /// Its top-level decision's place among those of each side, from 1.
    pub numbers: PerSide<Option<usize>>,
    pub differs: bool,
}

impl Step {
    pub fn changes_something(&self) -> bool {
        self.edits.iter().any(|edits| !edits.is_empty())
    }
}

pub fn timeline(traces: PerSide<&Trace>, pairing: &Pairing) -> Vec<Step> {
    let mut steps = vec![Step {
        end: INPUT + 1,
        ..Step::default()
    }];
    add_steps(traces, pairing, None, &mut steps);
    steps
}

fn add_steps(
    traces: PerSide<&Trace>,
    pairing: &Pairing,
    parent: Option<StepId>,
    steps: &mut Vec<Step>,
) {
    let outer = &steps[parent.unwrap_or(INPUT)];
    let mut edits_made = outer.edits.as_ref().map(|edits| edits.start);
    let mut decisions_made = PerSide::new(0, 0);
    for ids in pairing.merged(traces, outer.ids) {
        let edits = PerSide::from_fn(|side| match ids[side] {
            Some(id) => traces[side][id].edits(),
            None => edits_made[side]..edits_made[side],
        });
        edits_made = edits.as_ref().map(|edits| edits.end);
        let numbers = match parent {
            Some(parent) => steps[parent].numbers,
            None => PerSide::from_fn(|side| {
                ids[side]?;
                decisions_made[side] += 1;
                Some(decisions_made[side])
            }),
        };
        let differs = ids
            .preferring(Side::Left)
            .is_some_and(|(side, id)| pairing.differs(side, id));
        let own = steps.len();
        steps.push(Step {
            ids,
            edits,
            parent,
            end: own,
            numbers,
            differs,
        });
        add_steps(traces, pairing, Some(own), steps);
        steps[own].end = steps.len();
    }
}
