//! The decisions of both runs as one list of steps, in which the same decision is one step.

use crate::analysis::pairing::Pairing;
use crate::analysis::{PerSide, Side};
use crate::passes::{DecisionId, Trace};
use std::ops::Range;

/// The step before any decision.
pub const INPUT: usize = 0;

pub struct Step {
    pub ids: [Option<DecisionId>; 2],
    /// Each side's edits. The step shows the function once they are made.
    pub edits: [Range<usize>; 2],
    pub parent: Option<usize>,
    /// The first step after its sub-steps.
    pub end: usize,
    /// Its top-level decision's place among the others, from 1.
    pub number: usize,
    pub differs: bool,
}

impl Step {
    /// The decision of `side` if it has one here, and otherwise that of the other side.
    pub fn decision(&self, side: usize) -> Option<(usize, DecisionId)> {
        [side, 1 - side]
            .into_iter()
            .find_map(|side| Some((side, self.ids[side]?)))
    }
}

pub fn timeline(traces: [&Trace; 2], pairing: &Pairing) -> Vec<Step> {
    let mut steps = vec![Step {
        ids: [None; 2],
        edits: [0..0, 0..0],
        parent: None,
        end: 1,
        number: 0,
        differs: false,
    }];
    add_steps(traces, pairing, None, &mut steps);
    steps
}

fn add_steps(traces: [&Trace; 2], pairing: &Pairing, parent: Option<usize>, steps: &mut Vec<Step>) {
    let outer = &steps[parent.unwrap_or(INPUT)];
    let mut moments = outer.edits.clone().map(|edits| edits.start);
    for (place, ids) in pairing
        .merged(
            PerSide::new(traces[0], traces[1]),
            PerSide::new(outer.ids[0], outer.ids[1]),
        )
        .into_iter()
        .enumerate()
    {
        let differs = ids
            .preferring(Side::Left)
            .is_some_and(|(side, id)| pairing.differs(side, id));
        let ids = [ids.left, ids.right];
        let edits = [0, 1].map(|side| {
            ids[side].map_or(moments[side]..moments[side], |id| traces[side][id].edits())
        });
        moments = edits.clone().map(|edits| edits.end);
        let own = steps.len();
        let number = parent.map_or(place + 1, |parent| steps[parent].number);
        steps.push(Step {
            ids,
            edits,
            parent,
            end: own,
            number,
            differs,
        });
        add_steps(traces, pairing, Some(own), steps);
        steps[own].end = steps.len();
    }
}
