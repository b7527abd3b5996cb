//! The two sides' MIR at one step, row against row, with the lines that the step touches marked.

use super::folds::Shown;
use super::session::Session;
use crate::analysis::crossings_in_loops;
use crate::analysis::pairing::merge;
use crate::mir::{BlockId, Function, InstId, Reg};
use crate::passes::{DecisionId, Edit};
use crate::ui::scroll::Scroll;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Label(BlockId),
    Inst(InstId),
}

impl Cell {
    pub fn inst(self) -> Option<InstId> {
        if let Cell::Inst(inst) = self {
            Some(inst)
        } else {
            None
        }
    }

    pub fn text(self, function: &Function) -> String {
        match self {
            Cell::Label(block) => function.block_label(block),
            Cell::Inst(inst) => function.inst_text(inst),
        }
    }
}

/// In rising order of importance.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Mark {
    Subject,
    Changed,
    Inserted,
    Erased,
}

#[derive(Clone, Default)]
pub struct Annotations {
    pub marks: FxHashMap<InstId, Mark>,
    /// The direction of each bank crossing in a loop, by instruction.
    pub crossings: FxHashMap<InstId, String>,
    pub crossing_count: usize,
    /// The role of each instruction that the decision names, and of those that it counted once the user has asked.
    pub evidence: FxHashMap<InstId, String>,
}

#[derive(Default)]
pub struct Listing {
    pub rows: Vec<[Option<Cell>; 2]>,
    pub sides: [Annotations; 2],
    pub cursor: usize,
    pub scroll: Scroll,
    pub shown: Vec<Shown>,
    /// The height that `shown` was made for.
    pub(super) fitted: Option<usize>,
}

impl Listing {
    pub fn at(
        session: &mut Session,
        ids: [Option<DecisionId>; 2],
        edits: [Range<usize>; 2],
    ) -> Listing {
        let mut listing = Listing::default();
        let cells = [0, 1].map(|side| {
            let run = &session.runs[side];
            let function = session.replays[side].seek(&run.trace, edits[side].end);
            let edits = &run.trace.edits[edits[side].clone()];
            let notes = &mut listing.sides[side];
            notes.marks = marks(
                function,
                edits,
                ids[side].and_then(|id| run.trace[id].subject),
            );
            let facts = ids[side]
                .into_iter()
                .flat_map(|id| run.trace[id].facts.witnesses());
            notes.evidence = facts.map(|(role, inst)| (inst, role.to_string())).collect();
            let crossings = crossings_in_loops(function, &run.whereabouts.loops);
            notes.crossing_count = crossings.len();
            notes.crossings = crossings
                .into_iter()
                .map(|crossing| (crossing.inst, crossing.direction()))
                .collect();
            cells(function, edits)
        });

        let right = session.function(1);
        let (mut labels, mut insts) = (
            vec![None; right.block_capacity()],
            vec![None; right.inst_capacity()],
        );
        for (place, cell) in cells[1].iter().enumerate() {
            match cell {
                Cell::Label(block) => labels[block.index()] = Some(place),
                Cell::Inst(inst) => insts[inst.index()] = Some(place),
            }
        }
        listing.rows = merge(&cells[0], &cells[1], |cell| match cell {
            Cell::Label(block) => *labels.get(block.index())?,
            Cell::Inst(inst) => {
                insts[session
                    .pairing
                    .inst(crate::analysis::Side::Left, inst)?
                    .index()]
            }
        })
        .into_iter()
        .map(|row| [row.left, row.right])
        .collect();
        listing
    }

    pub fn row_of(&self, side: usize, cell: Cell) -> Option<usize> {
        self.rows.iter().position(|row| row[side] == Some(cell))
    }
}

fn marks(function: &Function, edits: &[Edit], subject: Option<InstId>) -> FxHashMap<InstId, Mark> {
    let mut marks = FxHashMap::from_iter(subject.map(|inst| (inst, Mark::Subject)));
    let mut raise = |inst, mark: Mark| {
        _ = marks
            .entry(inst)
            .and_modify(|known: &mut Mark| *known = mark.max(*known))
            .or_insert(mark)
    };
    let mut reclassed = FxHashSet::default();
    for edit in edits {
        match *edit {
            Edit::Insert { inst, .. } => raise(inst, Mark::Inserted),
            Edit::Erase { inst, .. } => raise(inst, Mark::Erased),
            Edit::Constrain { reg, .. } => _ = reclassed.insert(Reg::from(reg)),
            _ => edit
                .inst()
                .into_iter()
                .for_each(|inst| raise(inst, Mark::Changed)),
        }
    }
    if !reclassed.is_empty() {
        let shows_new_class = |&inst: &InstId| {
            function[inst]
                .result()
                .is_some_and(|result| reclassed.contains(&result))
        };
        function
            .insts()
            .filter(shows_new_class)
            .for_each(|inst| raise(inst, Mark::Changed));
    }
    marks
}

/// The function's lines, with those that these edits erased put back where they were.
fn cells(function: &Function, edits: &[Edit]) -> Vec<Cell> {
    // Each erased line stands in front of a line that is still there, or at the end of a block.
    let mut stands_before: FxHashMap<InstId, Cell> = FxHashMap::default();
    let mut erased: Vec<(Cell, InstId)> = Vec::new();
    for edit in edits.iter().rev() {
        if let Edit::Erase { inst, from } = *edit {
            let follower = from.before.map_or(Cell::Label(from.block), |next| {
                stands_before
                    .get(&next)
                    .copied()
                    .unwrap_or(Cell::Inst(next))
            });
            stands_before.insert(inst, follower);
            erased.push((follower, inst));
        }
    }
    let mut cells = Vec::with_capacity(function.inst_capacity());
    let put_back = |cells: &mut Vec<Cell>, place: Cell| {
        cells.extend(
            erased
                .iter()
                .rev()
                .filter(|line| line.0 == place)
                .map(|line| Cell::Inst(line.1)),
        )
    };
    for &block in &function.layout {
        cells.push(Cell::Label(block));
        for inst in function.insts_of(block) {
            put_back(&mut cells, Cell::Inst(inst));
            cells.push(Cell::Inst(inst));
        }
        put_back(&mut cells, Cell::Label(block));
    }
    cells
}
