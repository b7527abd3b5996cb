//! The two sides' MIR at one step, row against row, with the lines that the step touches marked.

use crate::analysis::pairing::merge;
use crate::analysis::{PerSide, Side, text_without_location};
use crate::measure::crossings_in_loops;
use crate::mir::{BlockId, Function, InstId, Reg};
use crate::passes::{DecisionId, Edit, Role};
use crate::ui::model::{Model, Run, StepId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// One side's line in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    Label(BlockId),
    Inst(InstId),
}

impl Cell {
    pub fn inst(self) -> Option<InstId> {
        match self {
            Cell::Inst(inst) => Some(inst),
            Cell::Label(_) => None,
        }
    }

    pub fn text(self, function: &Function, with_debug_info: bool) -> String {
        match self {
            Cell::Label(block) => function.block_label(block),
            Cell::Inst(inst) if with_debug_info => function.inst_text(inst),
            Cell::Inst(inst) => text_without_location(function, inst),
        }
    }

    pub fn is_debug_info(self, function: &Function) -> bool {
        self.inst()
            .is_some_and(|inst| function[inst].opcode.is_debug())
    }
}

/// What the step does to a line. Where it does several things, the last of these is shown.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord, Hash)]
pub enum Mark {
    /// Only looked at.
    Subject,
    NewClass,
    NewOperand,
    NewOpcode,
    Inserted,
    Erased,
}

impl Mark {
    pub fn is_edit(self) -> bool {
        self != Mark::Subject
    }
}

/// A few words beside a line.
#[derive(Clone, Copy, PartialEq, strum::Display)]
pub enum Tag {
    #[strum(to_string = "{0}")]
    Role(Role),
    #[strum(to_string = "{0}")]
    Remark(&'static str),
}

/// What is said in the margins of one side.
#[derive(Default)]
pub struct Notes {
    pub marks: FxHashMap<Cell, Mark>,
    /// The direction of each instruction's bank moves in loops.
    pub crossings: FxHashMap<InstId, String>,
    pub bank_moves: u32,
    /// The role of each instruction that the decision names, and of those that it counted once the user has asked.
    pub tags: FxHashMap<InstId, Tag>,
}

impl Notes {
    fn of(run: &Run, function: &Function, id: Option<DecisionId>, edits: &[Edit]) -> Notes {
        let mut notes = Notes::default();
        if let Some(id) = id {
            if let Some(subject) = run.trace[id].subject {
                notes.mark(Cell::Inst(subject), Mark::Subject);
            }
            for (role, inst) in run.trace[id].facts.witnesses() {
                notes.tags.insert(inst, Tag::Role(role));
            }
        }
        notes.mark_edits(function, edits);
        for crossing in crossings_in_loops(function, &run.whereabouts.loops) {
            notes.bank_moves += crossing.moves;
            notes.crossings.insert(crossing.inst, crossing.direction());
        }
        notes
    }

    fn mark(&mut self, cell: Cell, mark: Mark) {
        let known = self.marks.entry(cell).or_insert(mark);
        *known = mark.max(*known);
    }

    fn mark_edits(&mut self, function: &Function, edits: &[Edit]) {
        let mut reclassed = FxHashSet::default();
        for edit in edits {
            match *edit {
                Edit::Insert { inst, .. } => self.mark(Cell::Inst(inst), Mark::Inserted),
                Edit::Erase { inst, .. } => self.mark(Cell::Inst(inst), Mark::Erased),
                Edit::Opcode { inst, .. } => self.mark(Cell::Inst(inst), Mark::NewOpcode),
                Edit::AddBlock { block, .. } => self.mark(Cell::Label(block), Mark::Inserted),
                Edit::Constrain { reg, .. } => {
                    reclassed.insert(Reg::from(reg));
                }
                _ => {
                    if let Some(inst) = edit.inst() {
                        self.mark(Cell::Inst(inst), Mark::NewOperand);
                    }
                }
            }
        }
        if reclassed.is_empty() {
            return;
        }
        // A class is written where its register is defined.
        for inst in function.insts() {
            let mut results = function[inst].outputs();
            if results.any(|(_, result)| reclassed.contains(&result.reg)) {
                self.mark(Cell::Inst(inst), Mark::NewClass);
            }
        }
    }
}

#[derive(Default)]
pub struct Listing {
    pub rows: Vec<PerSide<Option<Cell>>>,
    pub notes: PerSide<Notes>,
}

impl Listing {
    /// `functions` are as `edits` leave them.
    pub(super) fn at(
        model: &Model,
        functions: PerSide<&Function>,
        step: StepId,
        edits: PerSide<Range<usize>>,
        with_debug_info: bool,
    ) -> Listing {
        let edits = PerSide::from_fn(|side| &model.trace(side).edits[edits[side].clone()]);
        let mut notes = PerSide::from_fn(|side| {
            let id = model.steps[step].ids[side];
            Notes::of(&model.runs[side], functions[side], id, edits[side])
        });
        let mut cells = PerSide::from_fn(|side| cells(functions[side], edits[side]));
        if !with_debug_info {
            for side in Side::BOTH {
                let is_code = |cell: &Cell| !cell.is_debug_info(functions[side]);
                cells[side].retain(is_code);
                notes[side].marks.retain(|cell, _| is_code(cell));
            }
        }

        let mut label_places = vec![None; functions.right.block_capacity()];
        let mut inst_places = vec![None; functions.right.inst_capacity()];
        for (place, cell) in cells.right.iter().enumerate() {
            match cell {
                Cell::Label(block) => label_places[block.index()] = Some(place),
                Cell::Inst(inst) => inst_places[inst.index()] = Some(place),
            }
        }
        let rows = merge(&cells.left, &cells.right, |cell| match cell {
            Cell::Label(block) => label_places[model.pairing.block(Side::Left, block)?.index()],
            Cell::Inst(inst) => inst_places[model.pairing.inst(Side::Left, inst)?.index()],
        });
        Listing { rows, notes }
    }

    pub fn row_of(&self, side: Side, cell: Cell) -> Option<usize> {
        self.rows.iter().position(|row| row[side] == Some(cell))
    }

    pub fn mark(&self, side: Side, row: usize) -> Option<Mark> {
        self.notes[side].marks.get(&self.rows[row][side]?).copied()
    }

    /// How many of one side's lines in these rows the step edits.
    pub fn edited_in(&self, side: Side, rows: Range<usize>) -> usize {
        let marks = rows.filter_map(|row| self.mark(side, row));
        marks.filter(|mark| mark.is_edit()).count()
    }
}

/// The function's lines, with those that these edits erased put back where they were.
fn cells(function: &Function, edits: &[Edit]) -> Vec<Cell> {
    // An erased line stands in front of the line that followed it, or at the end of a block, which its label stands for.
    let mut follower_of: FxHashMap<InstId, Cell> = FxHashMap::default();
    let mut erased_before: FxHashMap<Cell, Vec<Cell>> = FxHashMap::default();
    for edit in edits.iter().rev() {
        let Edit::Erase { inst, from } = *edit else {
            continue;
        };
        let follower = match from.before {
            None => Cell::Label(from.block),
            Some(next) => follower_of.get(&next).copied().unwrap_or(Cell::Inst(next)),
        };
        follower_of.insert(inst, follower);
        let erased = erased_before.entry(follower).or_default();
        erased.push(Cell::Inst(inst));
    }

    let erased_at = |place: Cell| erased_before.get(&place).into_iter().flatten().rev();
    let mut cells = Vec::with_capacity(function.inst_capacity());
    for &block in &function.layout {
        cells.push(Cell::Label(block));
        for inst in function.insts_of(block) {
            cells.extend(erased_at(Cell::Inst(inst)));
            cells.push(Cell::Inst(inst));
        }
        cells.extend(erased_at(Cell::Label(block)));
    }
    cells
}
