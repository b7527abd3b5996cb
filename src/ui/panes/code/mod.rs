//! The MIR of both sides, and under it the cursor's line at full width.

pub mod excerpt;
mod folds;
pub mod line;

use super::{Canvas, Input, Pane, Reply, Spec, inside};
use crate::analysis::{PerSide, Side, count};
use crate::pipeline::assembly::Cost;
use crate::ui::keys::Action;
use crate::ui::scroll::Scroll;
use crate::ui::selection::{Change, Selection};
use crate::ui::theme::{self, ACCENT, ALARM, FAINT};
use folds::Shown;
use line::{CodeLine, MARGIN, line_of};
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Widget};
use std::ops::Range;

pub static SPEC: Spec = Spec {
    name: "MIR",
    opener: None,
    new: || Box::new(Code::new(Sides::AsNeeded, true)),
};

const COLUMNS_PER_SCROLL: usize = 8;
/// From this height on, the cursor's line gets two rows.
const TALL: u16 = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Sides {
    /// Both, unless the lines on the screen are the same on each.
    AsNeeded,
    Both,
    /// The cursor's.
    One,
}

pub struct Code {
    sides: Sides,
    repeats_cursor_line: bool,
    folds_lines: bool,
    first_column: usize,
    shown: Vec<Shown>,
    scroll: Scroll,
    /// The height that `shown` was made for.
    fitted: Option<usize>,
    /// The cursor's row when it was last seen.
    cursor: usize,
    /// Each side on the screen, with its border.
    boxes: Vec<(Side, Rect)>,
    /// The one box stands for both sides.
    is_shared: bool,
    cursor_line_area: Rect,
}

impl Code {
    pub fn new(sides: Sides, repeats_cursor_line: bool) -> Code {
        Code {
            sides,
            repeats_cursor_line,
            folds_lines: true,
            first_column: 0,
            shown: Vec::new(),
            scroll: Scroll::default(),
            fitted: None,
            cursor: 0,
            boxes: Vec::new(),
            is_shared: false,
            cursor_line_area: Rect::default(),
        }
    }

    /// Where a row is among the shown ones.
    fn place_of(&self, row: usize) -> usize {
        self.shown.partition_point(|shown| shown.rows().end <= row)
    }

    fn fit(&mut self, selection: &Selection, height: usize) {
        let (shown, touched) = folds::fitted(selection, height, self.folds_lines);
        let above = height.saturating_sub(touched.len()) / 2;
        self.shown = shown;
        self.scroll = Scroll::from_row(touched.start.saturating_sub(above));
        self.fitted = Some(height);
    }

    /// A cursor that has gone into a fold opens the folds, without moving the line that it left.
    fn follow_cursor(&mut self, selection: &Selection) {
        let row = selection.row();
        if self.shown.get(self.place_of(row)) != Some(&Shown::Row(row)) {
            let line = self
                .place_of(self.cursor)
                .saturating_sub(self.scroll.window().start);
            self.shown = folds::unfolded(selection);
            self.scroll = Scroll::from_row(self.cursor.saturating_sub(line));
        }
        self.scroll.follow();
    }

    /// The rows of the listing that are on the screen, folded or not.
    fn rows_in_window(&self) -> Range<usize> {
        let visible = &self.shown[self.scroll.window()];
        let start = visible.first().map_or(0, |first| first.rows().start);
        start..visible.last().map_or(0, |last| last.rows().end)
    }

    fn are_sides_alike(&self, selection: &Selection) -> bool {
        let listing = selection.listing();
        let look = |side: Side, row: usize| {
            let cell = listing.rows[row][side]?;
            let crossing = cell
                .inst()
                .and_then(|inst| listing.notes[side].crossings.get(&inst));
            Some((
                selection.text_of(side, cell),
                listing.mark(side, row),
                crossing,
            ))
        };
        let has_as_many_edits = |rows: Range<usize>| {
            listing.edited_in(Side::Left, rows.clone()) == listing.edited_in(Side::Right, rows)
        };
        let is_alike = |shown: &Shown| match shown {
            Shown::Row(row) => look(Side::Left, *row) == look(Side::Right, *row),
            Shown::Fold(rows) => has_as_many_edits(rows.clone()),
        };
        let visible = self.rows_in_window();
        self.shown[self.scroll.window()].iter().all(is_alike)
            && has_as_many_edits(0..visible.start)
            && has_as_many_edits(visible.end..listing.rows.len())
    }

    fn line<'a>(
        &self,
        selection: &'a Selection,
        side: Side,
        row: usize,
        area: Rect,
    ) -> Option<CodeLine<'a>> {
        let room = usize::from(inside(area).width).saturating_sub(MARGIN);
        CodeLine::new(selection, side, row, room, self.first_column)
    }

    fn draw_side(&self, selection: &Selection, side: Side, canvas: &mut Canvas) {
        let mut lines = Vec::new();
        for shown in &self.shown[self.scroll.window()] {
            lines.push(match shown {
                Shown::Fold(rows) => fold_line(selection, side, rows.clone()),
                Shown::Row(row) => {
                    let line = self.line(selection, side, *row, canvas.area);
                    line.map(|line| line.with_margin()).unwrap_or_default()
                }
            });
        }

        let listing = selection.listing();
        let visible = self.rows_in_window();
        let beyond = |arrow: &str, rows: Range<usize>| match listing.edited_in(side, rows) {
            0 => Line::default(),
            edited => theme::more(&format!("{arrow} {edited} changed")),
        };
        let above = beyond("↑", 0..visible.start);
        let below = beyond("↓", visible.end..listing.rows.len());
        let title_room = canvas.width().saturating_sub(above.width() + 2);
        let title = theme::clipped(&self.title(selection, side), title_room);
        let mut border = canvas.border(&title);
        let room = canvas.width().saturating_sub(below.width());
        let mut tallies = self.tallies(selection, side).into_iter();
        if let Some(tally) = tallies.find(|tally| tally.width() <= room) {
            border = border.title_bottom(tally);
        }
        canvas.paint(border.title(above).title_bottom(below), lines);
    }

    fn title(&self, selection: &Selection, side: Side) -> String {
        let model = selection.model();
        if !self.is_shared {
            return model.title(side);
        }
        let PerSide { left, right } = PerSide::from_fn(|side| model.title(side));
        match model.differs_anywhere() {
            true => format!("MIR · these lines are the same under {left} and {right}"),
            false => format!("MIR · the same under {left} and {right}"),
        }
    }

    /// The bank moves at this step and in the final code, in ever fewer words.
    fn tallies(&self, selection: &Selection, side: Side) -> Vec<Span<'static>> {
        let model = selection.model();
        let run = &model.runs[side];
        if run.whereabouts.loops.is_empty() {
            return Vec::new();
        }
        let moves = PerSide::from_fn(|side| selection.listing().notes[side].bank_moves);
        let is_over = selection.replay(side).applied() == run.trace.edits.len();
        let stage = if is_over { "after the pass" } else { "so far" };
        let brief = format!("{} {stage}", count(moves[side], "bank move"));
        let mut full = format!("{} in loops {stage}", count(moves[side], "bank move"));
        let other = side.other();
        if self.is_shared && moves[side] != moves[other] {
            full = format!(
                "{}: {full} · {}: {}",
                model.title(side),
                model.title(other),
                moves[other]
            );
        }
        let mut texts = Vec::new();
        let at_end = run.with_final_code(|code| code.count(Cost::BankMove));
        if let Some(at_end) = at_end {
            texts.push(format!("{full} · {at_end} in the final loops"));
            texts.push(format!("{} in the final loops", count(at_end, "bank move")));
        }
        texts.extend([full, brief]);
        let style = if at_end.unwrap_or(moves[side]) > 0 {
            ALARM
        } else {
            FAINT
        };
        let styled = |text| Span::styled(format!(" {text} "), style);
        texts.into_iter().map(styled).collect()
    }

    fn draw_cursor_line(&self, selection: &Selection, canvas: &mut Canvas) {
        let area = self.cursor_line_area;
        let room = area.area() as usize;
        if let Some((side, _)) = selection.line()
            && let Some(line) = CodeLine::new(selection, side, selection.row(), room, 0)
            && room > 0
        {
            let glyphs = line.glyphs();
            let rows: Vec<_> = glyphs.chunks(area.width.into()).map(line_of).collect();
            Paragraph::new(rows).render(area, canvas.buffer);
        }
    }

    fn click(&self, column: usize, line: usize, selection: &mut Selection) {
        let Some(place) = self.scroll.row_at(line) else {
            return;
        };
        let row = self.shown[place].rows().start;
        let left_edge = self.boxes[0].1.x;
        let start_of = |area: Rect| usize::from(area.x - left_edge);
        let mut boxes = self.boxes.iter();
        let Some(&(side, area)) = boxes.rfind(|(_, area)| start_of(*area) <= column) else {
            return;
        };
        let column = column.saturating_sub(start_of(area) + MARGIN);
        let clicked = self.line(selection, side, row, area);
        let byte = clicked.map_or(0, |line| line.byte_at(column));
        selection.choose_side(side);
        selection.move_to_row(row);
        selection.move_to_byte(byte);
    }
}

fn fold_line(selection: &Selection, side: Side, rows: Range<usize>) -> Line<'static> {
    let listing = selection.listing();
    let lines = rows
        .clone()
        .filter(|&row| listing.rows[row][side].is_some())
        .count();
    match listing.edited_in(side, rows) {
        _ if lines == 0 => Line::default(),
        0 if selection.decision().is_none() => {
            Line::styled(format!("  ⋯ {}", count(lines, "line")), FAINT)
        }
        0 => Line::styled(format!("  ⋯ {lines} unchanged"), FAINT),
        edited => Line::from(vec![
            Span::styled(format!("  ⋯ {}, ", count(lines, "line")), FAINT),
            Span::styled(format!("{edited} changed"), ACCENT),
        ]),
    }
}

impl Pane for Code {
    fn update(&mut self, selection: &Selection, change: Change, area: Rect) {
        let repeat_height = match area.height {
            _ if !self.repeats_cursor_line => 0,
            ..TALL => 1,
            TALL.. => 2,
        };
        let [boxes, repeat] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(repeat_height)]).areas(area);
        self.cursor_line_area = repeat.inner(Margin::new(1, 0));

        let height = usize::from(inside(boxes).height);
        if change >= Change::Step || self.fitted != Some(height) {
            self.fit(selection, height);
        } else if change == Change::Cursor {
            self.follow_cursor(selection);
        }
        self.cursor = selection.row();
        let cursor = self.place_of(self.cursor);
        self.scroll
            .fit(self.shown.len(), Some(cursor..cursor + 1), height);

        self.is_shared = self.sides == Sides::AsNeeded && self.are_sides_alike(selection);
        self.boxes = if self.is_shared || self.sides == Sides::One {
            vec![(selection.side(), boxes)]
        } else {
            let [left, right] = Layout::horizontal([Constraint::Fill(1); 2]).areas(boxes);
            vec![(Side::Left, left), (Side::Right, right)]
        };
    }

    fn draw(&self, selection: &Selection, canvas: &mut Canvas) {
        for &(side, area) in &self.boxes {
            let mut own = Canvas {
                buffer: canvas.buffer,
                area,
                has_focus: canvas.has_focus && side == selection.side(),
            };
            self.draw_side(selection, side, &mut own);
        }
        self.draw_cursor_line(selection, canvas);
    }

    fn handle(&mut self, input: Input, selection: &mut Selection) -> Reply {
        match input {
            Input::Move(rows) => selection.move_to_row(selection.row().saturating_add_signed(rows)),
            Input::Scroll(rows) => self.scroll.by(rows),
            Input::Click { column, line } => self.click(column, line, selection),
            Input::Action(Action::ScrollRight) => self.first_column += COLUMNS_PER_SCROLL,
            Input::Action(Action::ScrollLeft) => {
                self.first_column = self.first_column.saturating_sub(COLUMNS_PER_SCROLL);
            }
            Input::Action(Action::NextWord | Action::PreviousWord | Action::Search) => {
                // The cursor's line scrolls by itself to show its word.
                self.first_column = 0;
                return Reply::Passed;
            }
            Input::Action(Action::FoldLines) => {
                self.folds_lines = !self.folds_lines;
                self.fitted = None;
            }
            Input::Action(Action::Zoom) => {
                self.sides = match self.sides {
                    Sides::AsNeeded if self.is_shared => Sides::Both,
                    Sides::AsNeeded | Sides::Both => Sides::One,
                    Sides::One => Sides::AsNeeded,
                };
            }
            Input::Key(_) | Input::Action(_) => return Reply::Passed,
        }
        Reply::Done
    }
}
