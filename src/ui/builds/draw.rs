//! Sets the table to the screen's width, with the chosen kernel's figures in words below it.

use super::Builds;
use super::table::{Entry, Order};
use crate::analysis::count;
use crate::render::figures;
use crate::render::survey::{self, Column};
use crate::ui::explorer::draw_field;
use crate::ui::panes::inside;
use crate::ui::theme::{self, ACCENT, FAINT, SELECTED, STRONG};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Position, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use std::ops::Range;
use strum::VariantArray;

/// What a narrow screen does without, first things first.
const DISPENSABLE: [Column; 7] = [
    Column::Sgprs,
    Column::LoopInstructions,
    Column::LimitedBy,
    Column::Lds,
    Column::Agprs,
    Column::ScratchAccesses,
    Column::Cpu,
];
/// In columns.
const NARROWEST_NAME: usize = 30;
const GAP: usize = 2;
const HEAD_ROWS: u16 = 2;

#[derive(Default)]
pub struct Areas {
    table: Rect,
    heads: Rect,
    pub rows: Rect,
    details: Rect,
    footer: Rect,
    /// Those that fit, each with where it stands from the left of `rows`.
    columns: Vec<(Column, Range<usize>)>,
}

impl Areas {
    pub fn head_at(&self, point: Position) -> Option<Column> {
        let offset = usize::from(point.x.checked_sub(self.heads.x)?);
        let (column, _) = self
            .columns
            .iter()
            .find(|(_, span)| span.contains(&offset))?;
        if self.heads.contains(point) {
            Some(*column)
        } else {
            None
        }
    }

    fn line(&self, cell: impl Fn(Column) -> Span<'static>) -> Line<'static> {
        let mut line = Line::from(" ");
        for (column, span) in &self.columns {
            let (cell, width) = (cell(*column), span.len());
            let text = theme::clipped(&cell.content, width);
            let text = if column.has_words() {
                format!("{text:<width$}")
            } else {
                format!("{text:>width$}")
            };
            line.push_span(cell.content(text));
            line.push_span(" ".repeat(GAP));
        }
        line
    }
}

impl Builds {
    pub fn fit(&mut self, whole: Rect) {
        let details = if whole.height < 16 {
            0
        } else {
            (whole.height / 3).min(10)
        };
        let [table, details, footer] =
            Layout::vertical([Fill(1), Length(details), Length(1)]).areas(whole);
        let [heads, rows] = Layout::vertical([Length(HEAD_ROWS), Fill(1)]).areas(inside(table));
        let columns = self.columns_within(rows.width.into());
        self.areas = Areas {
            table,
            heads,
            rows,
            details,
            footer,
            columns,
        };
        self.scroll.fit(
            self.table.len(),
            Some(self.cursor..self.cursor + 1),
            rows.height.into(),
        );
        if let Some(note) = &mut self.note {
            note.fit(whole);
        }
    }

    fn columns_within(&self, room: usize) -> Vec<(Column, Range<usize>)> {
        let width_of = |&column: &Column| {
            let cells = self
                .table
                .all()
                .iter()
                .map(|entry| entry.cells[column as usize].as_str());
            let widest = cells
                .chain(column.head())
                .map(|text| text.chars().count())
                .max();
            (column, widest.unwrap_or(0))
        };
        let mut widths = Vec::from_iter(Column::VARIANTS.iter().map(width_of));
        let others = |widths: &[(Column, usize)]| {
            1 + widths[1..]
                .iter()
                .map(|(_, width)| width + GAP)
                .sum::<usize>()
        };
        for spare in DISPENSABLE {
            if others(&widths) + widths[0].1.min(NARROWEST_NAME) > room
                && self.table.order != Order::By(spare)
            {
                widths.retain(|&(column, _)| column != spare);
            }
        }
        widths[0].1 = widths[0]
            .1
            .min(room.saturating_sub(others(&widths)).max(NARROWEST_NAME / 2));
        let mut start = 1;
        let mut columns = Vec::new();
        for (column, width) in widths {
            columns.push((column, start..start + width));
            start += width + GAP;
        }
        columns
    }

    fn title(&self) -> String {
        let mut kernels = count(self.table.all().len(), "kernel");
        if !self.filter.value().is_empty() {
            kernels = format!(
                "{} of {kernels} match `{}`",
                self.table.len(),
                self.filter.value()
            );
        }
        let order = match self.table.order {
            Order::Worst => "worst first".to_owned(),
            Order::Newest => "newest first".to_owned(),
            Order::By(column) => format!("by {}", column.head().join(" ").trim()),
        };
        format!(
            "{kernels}, {order}{}",
            if self.table.is_reversed {
                ", reversed"
            } else {
                ""
            }
        )
    }

    fn row(&self, entry: &Entry, is_selected: bool) -> Line<'static> {
        let mut line = self
            .areas
            .line(|column| Span::raw(entry.cells[column as usize].clone()));
        line.push_span(Span::styled(entry.place.clone(), FAINT));
        if is_selected {
            line.spans[0] = Span::raw("▸");
            return Line::styled(line.to_string(), SELECTED);
        }
        line
    }

    pub fn draw(&self, frame: &mut Frame) {
        let areas = &self.areas;
        let mut lines = Vec::new();
        for row in 0..HEAD_ROWS.into() {
            let style = |column| {
                if self.table.order == Order::By(column) {
                    ACCENT
                } else {
                    STRONG
                }
            };
            lines.push(areas.line(|column| Span::styled(column.head()[row], style(column))));
        }
        for row in self.scroll.window() {
            lines.extend(
                self.table
                    .get(row)
                    .map(|entry| self.row(entry, row == self.cursor)),
            );
        }
        let mut border = theme::pane(&self.title(), true);
        if self.scroll.window().end < self.table.len() {
            border = border.title_bottom(theme::more("more ↓"));
        }
        frame.render_widget(Paragraph::new(lines).block(border), areas.table);

        if let Some(entry) = self.table.get(self.cursor) {
            let inner = inside(areas.details);
            let lines =
                theme::paragraphs(&figures::paragraphs(&entry.figures).join("\n"), inner.width);
            let mut border = theme::pane(&entry.place, false);
            if lines.len() > inner.height.into() {
                border = border.title_bottom(theme::more_by("i", "i for more"));
            }
            frame.render_widget(Paragraph::new(lines).block(border), areas.details);
        }
        self.draw_footer(frame);
        if let Some(note) = &self.note {
            note.draw(frame);
        }
    }

    fn draw_footer(&self, frame: &mut Frame) {
        if self.is_typing {
            return draw_field(
                frame,
                self.areas.footer,
                "Filter",
                survey::FILTER_EXAMPLE,
                &self.filter,
            );
        }
        let problems = count(self.problems.len(), "warning");
        let mut hints = vec![
            ("Enter", "open"),
            ("→", "sort"),
            ("r", "reverse"),
            ("/", "filter"),
        ];
        if !self.problems.is_empty() {
            hints.push(("!", &problems));
        }
        hints.extend([("?", "help"), ("q", "quit")]);
        frame.render_widget(theme::hints(hints), self.areas.footer);
    }
}
