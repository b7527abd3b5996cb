//! Lines up two runs on one function: which decision and which instruction is which, and where they differ.

use crate::mir::{InstId, Operand, Reg, VReg};
use crate::passes::{DecisionId, Edit, Trace};
use rustc_hash::FxHashMap;

/// Indexed by side: 0 for the left run and 1 for the right.
pub struct Pairing {
    decisions: [Vec<Option<DecisionId>>; 2],
    insts: [Vec<Option<InstId>>; 2],
    /// For each register of the left run, its counterpart.
    regs: Vec<Option<VReg>>,
}

impl Pairing {
    pub fn new(runs: [&Trace; 2]) -> Pairing {
        let [left, right] = runs;
        let input_insts = |run: &Trace| {
            (0..run.function.inst_capacity())
                .map(InstId::at)
                .map(|inst| (!run.is_inserted(inst)).then_some(inst))
                .collect()
        };
        let mut pairing = Pairing {
            decisions: runs.map(|run| vec![None; run.decisions.len()]),
            insts: runs.map(input_insts),
            regs: left.function.all_regs().map(Some).collect(),
        };
        let by_key: FxHashMap<_, _> = right.ids().map(|id| (right.key(id), id)).collect();
        for id in left.ids() {
            let twin = by_key.get(&left.key(id)).copied();
            pairing.decisions[0][id.index()] = twin;
            twin.into_iter()
                .for_each(|twin| pairing.decisions[1][twin.index()] = Some(id));
            let mut their_insts = twin
                .into_iter()
                .flat_map(|twin| own_edits(right, twin))
                .filter_map(Edit::inserted);
            for (ours, theirs) in own_edits(left, id)
                .filter_map(Edit::inserted)
                .zip(&mut their_insts)
            {
                (
                    pairing.insts[0][ours.index()],
                    pairing.insts[1][theirs.index()],
                ) = (Some(theirs), Some(ours));
            }
            let mut their_regs = twin
                .into_iter()
                .flat_map(|twin| own_edits(right, twin))
                .filter_map(added);
            own_edits(left, id)
                .filter_map(added)
                .for_each(|ours| pairing.regs[ours.index()] = their_regs.next());
        }
        pairing
    }

    /// The other run's decision with the same id.
    pub fn decision(&self, side: usize, id: DecisionId) -> Option<DecisionId> {
        self.decisions[side][id.index()]
    }

    pub fn inst(&self, side: usize, inst: InstId) -> Option<InstId> {
        self.insts[side][inst.index()]
    }

    /// Whether the other run reaches another verdict here, or edits differently. Sub-steps count.
    pub fn differs(&self, runs: [&Trace; 2], side: usize, id: DecisionId) -> bool {
        let Some(twin) = self.decision(side, id) else {
            return !runs[side][id].edits().is_empty();
        };
        let ids = if side == 0 { [id, twin] } else { [twin, id] };
        let [left, right] = [0, 1].map(|side| &runs[side].edits[runs[side][ids[side]].edits()]);
        runs[0][ids[0]].facts.verdict() != runs[1][ids[1]].facts.verdict()
            || left.len() != right.len()
            || left
                .iter()
                .zip(right)
                .any(|(ours, theirs)| !self.is_same_edit(runs, ours, theirs))
    }

    /// The first top-level decision at which the runs part, as a side and a decision of that side.
    pub fn first_difference(&self, runs: [&Trace; 2]) -> Option<(usize, DecisionId)> {
        self.merged(runs, [None, None])
            .into_iter()
            .map(first_of)
            .find(|&(side, id)| self.differs(runs, side, id))
    }

    /// The sub-steps of a pair of decisions, or the top-level decisions, as one list in which twins share a row.
    pub fn merged(
        &self,
        runs: [&Trace; 2],
        parents: [Option<DecisionId>; 2],
    ) -> Vec<[Option<DecisionId>; 2]> {
        let is_top = parents == [None, None];
        let lists = [0, 1].map(|side| {
            runs[side]
                .children(parents[side])
                .filter(|_| is_top || parents[side].is_some())
                .collect::<Vec<_>>()
        });
        let place_on_right = |id: DecisionId| lists[1].binary_search(&self.decision(0, id)?).ok();
        merge(&lists[0], &lists[1], place_on_right)
    }

    fn is_same_edit(&self, runs: [&Trace; 2], ours: &Edit, theirs: &Edit) -> bool {
        let [left, right] = runs.map(|run| &run.function);
        match (ours, theirs) {
            (&Edit::Insert { inst: ours, .. }, &Edit::Insert { inst: theirs, .. }) => {
                left[ours].opcode == right[theirs].opcode
            }
            (&Edit::AddReg { reg: ours, .. }, &Edit::AddReg { reg: theirs, .. }) => {
                left[ours].constraint == right[theirs].constraint
            }
            (Edit::Constrain { new: ours, .. }, Edit::Constrain { new: theirs, .. }) => {
                ours == theirs
            }
            (Edit::Opcode { new: ours, .. }, Edit::Opcode { new: theirs, .. }) => ours == theirs,
            (&Edit::Operand { new: ours, .. }, &Edit::Operand { new: theirs, .. }) => {
                self.is_same_operand(ours, theirs)
            }
            _ => std::mem::discriminant(ours) == std::mem::discriminant(theirs),
        }
    }

    fn is_same_operand(&self, ours: Operand, theirs: Operand) -> bool {
        match (ours.as_virtual(), theirs.as_reg()) {
            (Some(reg), Some(theirs)) => self.regs[reg.index()].map(Reg::from) == Some(theirs.reg),
            _ => ours.as_block().is_some() || ours == theirs,
        }
    }
}

/// The side and the item of a row, preferring the left.
pub fn first_of<T: Copy>(pair: [Option<T>; 2]) -> (usize, T) {
    match pair {
        [Some(left), _] => (0, left),
        [None, Some(right)] => (1, right),
        [None, None] => unreachable!("`merge` makes no empty rows"),
    }
}

/// Interleaves two lists so that twins share a row wherever their order allows.
pub fn merge<T: Copy>(
    left: &[T],
    right: &[T],
    place_on_right: impl Fn(T) -> Option<usize>,
) -> Vec<[Option<T>; 2]> {
    // The longest run of twins that is in order on both sides, by patience sorting.
    let places: Vec<_> = left.iter().map(|&item| place_on_right(item)).collect();
    let mut earlier = vec![None; left.len()];
    let mut tails: Vec<usize> = Vec::new();
    for (index, place) in places
        .iter()
        .enumerate()
        .filter(|(_, place)| place.is_some())
    {
        let extends_longest = tails.last().is_none_or(|&tail| places[tail] < *place);
        let length = if extends_longest {
            tails.len()
        } else {
            tails.partition_point(|&tail| places[tail] < *place)
        };
        earlier[index] = length.checked_sub(1).map(|shorter| tails[shorter]);
        if extends_longest {
            tails.push(index)
        } else {
            tails[length] = index
        }
    }
    let mut paired = vec![None; left.len()];
    std::iter::successors(tails.last().copied(), |&index| earlier[index])
        .for_each(|index| paired[index] = places[index]);

    let (mut rows, mut next) = (Vec::with_capacity(left.len().max(right.len())), 0);
    for (&item, place) in left.iter().zip(paired) {
        if let Some(place) = place {
            rows.extend(
                right[next..place]
                    .iter()
                    .map(|&theirs| [None, Some(theirs)]),
            );
            next = place + 1;
        }
        rows.push([Some(item), place.map(|place| right[place])]);
    }
    rows.extend(right[next..].iter().map(|&theirs| [None, Some(theirs)]));
    rows
}

/// A decision's edits, without those of its sub-steps.
fn own_edits(trace: &Trace, id: DecisionId) -> impl Iterator<Item = &Edit> {
    let all = trace[id].edits();
    let gaps = trace
        .children(Some(id))
        .map(|child| trace[child].edits())
        .chain(std::iter::once(all.end..all.end));
    gaps.scan(all.start, |start, child| {
        Some(std::mem::replace(start, child.end)..child.start)
    })
    .flat_map(|gap| &trace.edits[gap])
}

fn added(edit: &Edit) -> Option<VReg> {
    if let Edit::AddReg { reg, .. } = *edit {
        Some(reg)
    } else {
        None
    }
}
