//! Which rows of the listing are shown, so that lines far apart can be seen together.

use super::listing::{Annotations, Cell, Listing, Mark};
use crate::ui::scroll::Scroll;
use std::ops::Range;

#[derive(Clone, PartialEq)]
pub enum Shown {
    Row(usize),
    Fold(Range<usize>),
}

impl Listing {
    /// Has the next draw choose the folds and the scroll position afresh.
    pub fn refit(&mut self) {
        self.fitted = None;
    }

    /// Moves the cursor, and opens any fold that is in its way without moving the text under it.
    pub fn move_cursor(&mut self, row: usize) {
        let offset = self.place_of(self.cursor).saturating_sub(self.scroll.top);
        let row = row.min(self.rows.len().saturating_sub(1));
        if self.shown.get(self.place_of(row)) != Some(&Shown::Row(row)) {
            self.shown = (0..self.rows.len()).map(Shown::Row).collect();
            self.scroll.top = self.cursor.saturating_sub(offset);
        }
        self.cursor = row;
        self.scroll.follow();
    }

    /// Where a row is among the shown ones.
    pub fn place_of(&self, row: usize) -> usize {
        self.shown.partition_point(|shown| match shown {
            Shown::Row(own) => *own < row,
            Shown::Fold(rows) => rows.end <= row,
        })
    }

    /// Brings the touched rows into view together, folding what lies between them if need be.
    pub fn fit(&mut self, height: usize, may_fold: bool) {
        if self.fitted.replace(height) == Some(height) {
            return;
        }
        self.shown = (0..self.rows.len()).map(Shown::Row).collect();
        let touched = self.anchors(|_| true);
        let mut span = touched.first().map_or(0, |first| first.row)
            ..touched.last().map_or(0, |last| last.row + 1);
        if may_fold && span.len() > height {
            let (start, middle) = self.fold_to(height, &touched);
            let end = if let Some(&Shown::Row(row)) = middle.last() {
                row + 1
            } else {
                start
            };
            span = start..start + middle.len();
            self.shown.splice(start..end, middle);
        }
        self.scroll = Scroll::default();
        self.scroll.top = span
            .start
            .saturating_sub(height.saturating_sub(span.len()) / 2);
    }

    /// Gives up context first, then lines that merely changed, and last the labels of blocks.
    fn fold_to(&self, height: usize, touched: &[Anchor]) -> (usize, Vec<Shown>) {
        let chief = self.anchors(|mark| mark != Mark::Changed);
        let attempt = |(anchors, context, has_labels): (&[Anchor], usize, bool)| {
            let near = |anchor: &Anchor| {
                anchor.row.saturating_sub(context)..(anchor.row + context + 1).min(self.rows.len())
            };
            let labels = anchors
                .iter()
                .filter(|_| has_labels)
                .map(|anchor| anchor.label);
            folded(anchors.iter().flat_map(near).chain(labels).collect())
        };
        let contexts = [12, 8, 6, 4, 3, 2, 1, 0]
            .into_iter()
            .filter(|_| touched.len() <= height);
        let plans = contexts
            .map(|context| (touched, context, true))
            .chain([(&chief[..], 0, true), (&chief, 0, false)]);
        plans
            .map(attempt)
            .find(|(_, shown)| shown.len() <= height)
            .unwrap_or_else(|| attempt((touched, 0, true)))
    }

    /// The cursor's row, and the rows with evidence or with a wanted mark.
    fn anchors(&self, is_wanted: impl Fn(Mark) -> bool) -> Vec<Anchor> {
        let is_touched = |notes: &Annotations, inst| {
            notes.marks.get(&inst).is_some_and(|&mark| is_wanted(mark))
                || notes.evidence.contains_key(&inst)
        };
        let (mut anchors, mut label) = (Vec::new(), 0);
        for (row, cells) in self.rows.iter().enumerate() {
            if matches!(cells[0].or(cells[1]), Some(Cell::Label(_))) {
                label = row;
            }
            if row == self.cursor
                || cells.iter().zip(&self.sides).any(|(cell, notes)| {
                    cell.and_then(Cell::inst)
                        .is_some_and(|inst| is_touched(notes, inst))
                })
            {
                anchors.push(Anchor { row, label });
            }
        }
        anchors
    }
}

/// A row that must not be folded away, and the row of its block's label.
struct Anchor {
    row: usize,
    label: usize,
}

/// The first of these rows, and all of them with a fold in each gap.
fn folded(mut rows: Vec<usize>) -> (usize, Vec<Shown>) {
    rows.sort_unstable();
    rows.dedup();
    let first = rows.first().copied().unwrap_or(0);
    let (mut shown, mut next) = (Vec::new(), first);
    for row in rows {
        match row - next {
            0 => {}
            1 => shown.push(Shown::Row(next)),
            _ => shown.push(Shown::Fold(next..row)),
        }
        shown.push(Shown::Row(row));
        next = row + 1;
    }
    (first, shown)
}
