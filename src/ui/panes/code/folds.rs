//! Chooses the rows of the listing to show, so that lines far apart can be seen together.

use crate::analysis::Side;
use crate::mir::target::Opcode;
use crate::ui::selection::{Cell, Mark, Selection};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::ops::Range;

/// How many untouched lines may stand on each side of a touched one.
const MOST_CONTEXT: usize = 12;

#[derive(Clone, PartialEq)]
pub enum Shown {
    Row(usize),
    Fold(Range<usize>),
}

impl Shown {
    pub fn rows(&self) -> Range<usize> {
        match self {
            Shown::Row(row) => *row..row + 1,
            Shown::Fold(rows) => rows.clone(),
        }
    }
}

/// Why a row should be seen. The first matter most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Interest {
    Cursor,
    NewOpcode,
    NewBankMove,
    CameOrWent,
    Named,
    NewOperand,
    NewClass,
}

#[derive(Clone, Copy)]
struct Touched {
    row: usize,
    /// The row of its block's label.
    label: usize,
    interest: Interest,
    opcode: Option<Opcode>,
}

pub fn unfolded(selection: &Selection) -> Vec<Shown> {
    (0..selection.listing().rows.len())
        .map(Shown::Row)
        .collect()
}

/// The whole listing, and the part of it that holds every touched row, either shown or in a fold.
/// With `may_fold`, that part fits in `height` if that is 3 or more.
pub fn fitted(selection: &Selection, height: usize, may_fold: bool) -> (Vec<Shown>, Range<usize>) {
    let mut shown = unfolded(selection);
    let touched = touched_rows(selection);
    let (Some(first), Some(last)) = (touched.first(), touched.last()) else {
        return (shown, 0..0);
    };
    let span = first.row..last.row + 1;
    if !may_fold || span.len() <= height {
        return (shown, span);
    }

    let mut kept = BTreeSet::from([selection.row()]);
    let mut offer = |row: usize| {
        let is_full = kept.len() >= height;
        if !is_full && row < shown.len() && kept.insert(row) && fold(&kept, &span).len() > height {
            kept.remove(&row);
        }
        kept.contains(&row)
    };
    let (chief, lesser) = in_order_of_interest(touched);
    let mut seen: Vec<_> = chief.into_iter().filter(|own| offer(own.row)).collect();
    for own in &seen {
        offer(own.label);
    }
    seen.extend(lesser.into_iter().filter(|own| offer(own.row)));
    for distance in 1..=MOST_CONTEXT {
        for own in &seen {
            offer(own.row.saturating_sub(distance));
            offer(own.row + distance);
        }
    }

    let middle = fold(&kept, &span);
    let start = middle[0].rows().start;
    let end = middle[middle.len() - 1].rows().end;
    let part = start..start + middle.len();
    shown.splice(start..end, middle);
    (shown, part)
}

/// The kept rows, with a fold for each gap between them and for what they leave of `span` at either end.
fn fold(kept: &BTreeSet<usize>, span: &Range<usize>) -> Vec<Shown> {
    let gap = |rows: Range<usize>| match rows.len() {
        0 => None,
        1 => Some(Shown::Row(rows.start)),
        _ => Some(Shown::Fold(rows)),
    };
    let mut shown = Vec::new();
    let mut next = span.start;
    for &row in kept {
        shown.extend(gap(next..row));
        shown.push(Shown::Row(row));
        next = row + 1;
    }
    shown.extend(gap(next..span.end));
    shown
}

/// One row of each sort comes first, so that a hundred copies cannot crowd out one MFMA.
/// The second list has the remaining changes of class, which matter less than the labels of blocks.
fn in_order_of_interest(mut touched: Vec<Touched>) -> (Vec<Touched>, Vec<Touched>) {
    touched.sort_by_key(|own| own.interest);
    let mut sorts = FxHashSet::default();
    let (mut chief, rest): (Vec<_>, Vec<_>) = touched
        .into_iter()
        .partition(|own| sorts.insert((own.interest, own.opcode)));
    let (lesser, greater): (Vec<_>, Vec<_>) = rest
        .into_iter()
        .partition(|own| own.interest == Interest::NewClass);
    chief.extend(greater);
    (chief, lesser)
}

fn touched_rows(selection: &Selection) -> Vec<Touched> {
    let mut touched = Vec::new();
    let mut label = 0;
    for (row, cells) in selection.listing().rows.iter().enumerate() {
        let Some((side, cell)) = cells.preferring(Side::Left) else {
            continue;
        };
        if cell.inst().is_none() {
            label = row;
        }
        let interests = Side::BOTH.map(|side| interest(selection, side, cells[side]?));
        let cursor = (row == selection.row()).then_some(Interest::Cursor);
        if let Some(interest) = cursor.or(interests.into_iter().flatten().min()) {
            touched.push(Touched {
                row,
                label,
                interest,
                opcode: cell
                    .inst()
                    .map(|inst| selection.function(side)[inst].opcode),
            });
        }
    }
    touched
}

fn interest(selection: &Selection, side: Side, cell: Cell) -> Option<Interest> {
    let notes = &selection.listing().notes[side];
    let is_bank_move = cell
        .inst()
        .is_some_and(|inst| notes.crossings.contains_key(&inst));
    let is_tagged = cell
        .inst()
        .is_some_and(|inst| notes.tags.contains_key(&inst));
    match notes.marks.get(&cell) {
        Some(Mark::NewOpcode) => Some(Interest::NewOpcode),
        Some(Mark::Inserted) if is_bank_move => Some(Interest::NewBankMove),
        Some(Mark::Inserted | Mark::Erased) => Some(Interest::CameOrWent),
        Some(Mark::Subject) => Some(Interest::Named),
        _ if is_tagged => Some(Interest::Named),
        Some(Mark::NewOperand) => Some(Interest::NewOperand),
        Some(Mark::NewClass) => Some(Interest::NewClass),
        None => None,
    }
}
