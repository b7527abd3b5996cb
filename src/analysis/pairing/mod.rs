//! Lines up two runs: which decision and which instruction is which, and where they differ.
//!
//! The runs may be of different LLVM versions, and so of different parses.

mod merge;
mod twins;

pub use merge::merge;

use super::{PerSide, Side};
use crate::mir::{BlockId, InstId, VReg};
use crate::passes::{DecisionId, DecisionKey, Edit, Replay, Trace};
use rustc_hash::FxHashMap;
use twins::{Links, Starts, Twins};

pub struct Pairing {
    decisions: Links<DecisionId>,
    twins: Twins,
    differs: PerSide<Vec<bool>>,
}

impl Pairing {
    /// For two runs on one text.
    pub fn new(runs: PerSide<&Trace>) -> Pairing {
        Pairing::starting_from(runs, Twins::of_inputs)
    }

    /// For runs on what two compiles selected, which have no text in common.
    pub fn of_different_inputs(runs: PerSide<&Trace>) -> Pairing {
        Pairing::starting_from(runs, |starts, _| Twins::of_different_inputs(starts))
    }

    fn starting_from(
        runs: PerSide<&Trace>,
        pair_inputs: fn(Starts, PerSide<&[Edit]>) -> Twins,
    ) -> Pairing {
        let replays = runs.map(Replay::at_start);
        let starts = replays.as_ref().map(Replay::function);
        let mut twins = pair_inputs(starts, runs.map(|run| run.edits.as_slice()));

        let on_right: FxHashMap<DecisionKey, _> = runs
            .right
            .ids()
            .map(|id| (runs.right.key(id), id))
            .collect();
        let mut decisions = Links::default();
        for left in runs.left.ids() {
            let (kind, anchor, occurrence) = runs.left.key(left);
            let key = twins
                .anchor(anchor)
                .map(|anchor| (kind, anchor, occurrence));
            if let Some(&right) = key.and_then(|key| on_right.get(&key)) {
                decisions.link(left, right);
                let edits = PerSide::new(own_edits(runs.left, left), own_edits(runs.right, right));
                twins.add(starts, edits.as_ref().map(Vec::as_slice));
            }
        }

        // A decision with no twin is a difference only if it edits something.
        let mut differs: PerSide<Vec<_>> =
            runs.map(|run| run.ids().map(|id| !run[id].edits().is_empty()).collect());
        for left in runs.left.ids() {
            if let Some(right) = decisions.get(Side::Left, left) {
                let is_same = is_same_decision(runs, starts, &twins, PerSide::new(left, right));
                differs.left[left.index()] = !is_same;
                differs.right[right.index()] = !is_same;
            }
        }
        Pairing {
            decisions,
            twins,
            differs,
        }
    }

    /// The other run's decision with the same id.
    pub fn decision(&self, side: Side, id: DecisionId) -> Option<DecisionId> {
        self.decisions.get(side, id)
    }

    pub fn inst(&self, side: Side, inst: InstId) -> Option<InstId> {
        self.twins.insts.get(side, inst)
    }

    pub fn reg(&self, side: Side, reg: VReg) -> Option<VReg> {
        self.twins.regs.get(side, reg)
    }

    pub fn block(&self, side: Side, block: BlockId) -> Option<BlockId> {
        self.twins.blocks.get(side, block)
    }

    /// Whether the other run reaches another verdict here, or edits differently. Sub-steps count.
    pub fn differs(&self, side: Side, id: DecisionId) -> bool {
        self.differs[side][id.index()]
    }

    /// The top-level decisions at which the runs part, in order, each as a side and a decision of that side.
    pub fn differences(&self, runs: PerSide<&Trace>) -> impl Iterator<Item = (Side, DecisionId)> {
        let rows = self.merged(runs, PerSide::default()).into_iter();
        rows.filter_map(|row| row.preferring(Side::Left))
            .filter(|&(side, id)| self.differs(side, id))
    }

    /// The sub-steps of a pair of decisions, or the top-level decisions, as one list in which twins share a row.
    pub fn merged(
        &self,
        runs: PerSide<&Trace>,
        parents: PerSide<Option<DecisionId>>,
    ) -> Vec<PerSide<Option<DecisionId>>> {
        let is_top = parents == PerSide::default();
        let lists: PerSide<Vec<_>> = PerSide::from_fn(|side| {
            if is_top || parents[side].is_some() {
                runs[side].children(parents[side]).collect()
            } else {
                Vec::new()
            }
        });
        merge(&lists.left, &lists.right, |id| {
            lists
                .right
                .binary_search(&self.decision(Side::Left, id)?)
                .ok()
        })
    }
}

fn is_same_decision(
    runs: PerSide<&Trace>,
    starts: Starts,
    twins: &Twins,
    ids: PerSide<DecisionId>,
) -> bool {
    let decisions = PerSide::from_fn(|side| &runs[side][ids[side]]);
    let edits = PerSide::from_fn(|side| &runs[side].edits[decisions[side].edits()]);
    let mut pairs = edits.left.iter().zip(edits.right);
    decisions.left.facts.verdict() == decisions.right.facts.verdict()
        && edits.left.len() == edits.right.len()
        && pairs.all(|(left, right)| twins.is_same_edit(starts, left, right))
}

/// A decision's edits, without those of its sub-steps.
fn own_edits(trace: &Trace, id: DecisionId) -> Vec<&Edit> {
    let all = trace[id].edits();
    let mut own = Vec::new();
    let mut next = all.start;
    for child in trace.children(Some(id)) {
        own.extend(&trace.edits[next..trace[child].edits().start]);
        next = trace[child].edits().end;
    }
    own.extend(&trace.edits[next..all.end]);
    own
}
