//! The steps at which the sides differ, with like ones taken together. A real kernel has hundreds, of a few sorts.

use super::{Model, StepId};
use crate::analysis::{PerSide, Side};
use crate::mir::InstId;
use crate::passes::{Edit, Kind};
use rustc_hash::FxHashSet;

/// Steps at which the sides differ in the same way.
pub struct Difference {
    pub first: StepId,
    pub count: usize,
    /// One side inserts a bank move in a loop here, or changes an opcode, and the other does not.
    pub is_costly: bool,
}

/// What one side does at a step, without the registers that it does it to.
#[derive(Clone, Copy, PartialEq)]
struct Deed {
    kind: Kind,
    verdict: &'static str,
    is_in_loop: bool,
    changes_class: bool,
    effect: Effect,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Effect {
    inserts_bank_move: bool,
    changes_opcode: bool,
}

impl Model {
    pub fn differs_anywhere(&self) -> bool {
        self.steps.iter().any(|step| step.differs)
    }

    /// The sorts of difference among these steps, in the order in which they first appear.
    pub fn differences(&self, steps: impl Iterator<Item = StepId>) -> Vec<Difference> {
        let moves: PerSide<FxHashSet<_>> = PerSide::from_fn(|side| {
            let crossings = self.runs[side].crossings.iter();
            crossings.map(|crossing| crossing.inst).collect()
        });
        let mut sorts = Vec::new();
        let mut differences: Vec<Difference> = Vec::new();
        for step in steps.filter(|&step| self.steps[step].differs) {
            let deeds = PerSide::from_fn(|side| self.deed(step, side, &moves[side]));
            if let Some(place) = sorts.iter().position(|&known| known == deeds) {
                differences[place].count += 1;
                continue;
            }
            let effects = deeds.map(|deed| deed.map(|deed| deed.effect).unwrap_or_default());
            sorts.push(deeds);
            differences.push(Difference {
                first: step,
                count: 1,
                is_costly: effects.left != effects.right,
            });
        }
        differences
    }

    fn deed(&self, step: StepId, side: Side, moves: &FxHashSet<InstId>) -> Option<Deed> {
        let id = self.steps[step].ids[side]?;
        let trace = self.trace(side);
        let edits = || trace.edits[trace[id].edits()].iter();
        Some(Deed {
            kind: trace[id].facts.kind(),
            verdict: trace[id].facts.verdict(),
            is_in_loop: self.runs[side].whereabouts.is_in_loop(trace, id),
            changes_class: edits().any(|edit| matches!(edit, Edit::Constrain { .. })),
            effect: Effect {
                inserts_bank_move: trace.inserted_by(id).any(|inst| moves.contains(&inst)),
                changes_opcode: edits().any(|edit| matches!(edit, Edit::Opcode { .. })),
            },
        })
    }
}
