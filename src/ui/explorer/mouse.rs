//! The wheel scrolls the pane under the pointer, and a click selects.

use super::folds::Shown;
use super::{Explorer, Pane};
use crate::ui::keys::Action;
use crossterm::event::{MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

const ROWS_PER_NOTCH: isize = 3;

/// Where things were in the last draw.
#[derive(Default)]
pub struct Drawn {
    pub width: u16,
    /// The inside of each pane.
    pub panes: Vec<(Pane, Rect)>,
    /// The step on each line of the decisions, and the finding on each line of the findings.
    pub steps: Vec<usize>,
    pub findings: Vec<usize>,
    /// In a listing: the columns in front of the text, and the columns of text.
    pub margin: usize,
    pub text_width: usize,
    pub is_zoomed: bool,
}

impl Drawn {
    pub fn height(&self, pane: Pane) -> usize {
        self.panes
            .iter()
            .find(|(own, _)| *own == pane)
            .map_or(0, |(_, area)| area.height.into())
    }
}

impl Explorer {
    pub(super) fn point(&mut self, mouse: &MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let Some(&(pane, area)) = self.drawn.panes.iter().find(|(_, area)| area.contains(at))
        else {
            return;
        };
        let scroll = match pane {
            Pane::Decisions => &mut self.outline.scroll,
            Pane::Left | Pane::Right => &mut self.listing.scroll,
            Pane::Why => &mut self.why_scroll,
            Pane::Table => &mut self.table.scroll,
            Pane::Findings => &mut self.findings.scroll,
        };
        match mouse.kind {
            MouseEventKind::ScrollDown => scroll.by(ROWS_PER_NOTCH),
            MouseEventKind::ScrollUp => scroll.by(-ROWS_PER_NOTCH),
            MouseEventKind::ScrollRight => _ = self.act(Action::ScrollRight),
            MouseEventKind::ScrollLeft => _ = self.act(Action::ScrollLeft),
            MouseEventKind::Down(_) => {
                self.click(pane, (at.x - area.x).into(), (at.y - area.y).into())
            }
            _ => {}
        }
    }

    /// A key may have changed the state since the last draw, so what was drawn is only a hint.
    fn click(&mut self, pane: Pane, column: usize, line: usize) {
        self.focus_on(pane);
        match pane {
            Pane::Decisions => {
                if let Some(&step) = self
                    .drawn
                    .steps
                    .get(line)
                    .filter(|&&step| step < self.session.steps.len())
                {
                    self.go_to_step(step);
                }
            }
            Pane::Left | Pane::Right => {
                let row = match self
                    .listing
                    .shown
                    .get(self.listing.scroll.top.saturating_add(line))
                {
                    Some(Shown::Row(row)) => *row,
                    Some(Shown::Fold(rows)) => rows.start,
                    None => return,
                };
                self.listing.move_cursor(row);
                let column = (column + self.first_column).saturating_sub(self.drawn.margin);
                self.word = self
                    .stops()
                    .1
                    .iter()
                    .rposition(|(_, word)| word.start <= column)
                    .unwrap_or(0);
            }
            // The table's first line is its heading.
            Pane::Table if line > 0 => {
                self.table.selected = self.table.scroll.top.saturating_add(line - 1);
                self.open_table_row();
            }
            Pane::Findings => {
                if let Some(&finding) = self.drawn.findings.get(line) {
                    self.findings.selected = finding;
                    self.open_finding();
                }
            }
            Pane::Table | Pane::Why => {}
        }
    }
}
