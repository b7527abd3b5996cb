//! The list of decisions, with the current one opened to show its sub-steps.

use super::{Canvas, Input, Pane, Reply, Spec, findings, inside, table};
use crate::analysis::{count, headline};
use crate::ui::keys::Action;
use crate::ui::model::INPUT;
use crate::ui::scroll::Scroll;
use crate::ui::selection::{Change, Fold, Row, Selection, Way};
use crate::ui::theme::{self, ACCENT, ALARM, FAINT, PLAIN, SELECTED, clipped};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

pub static SPEC: Spec = Spec {
    name: "Decisions",
    opener: None,
    new: || Box::new(Decisions::default()),
};

/// How many rows stay visible round the current one.
const CONTEXT: usize = 2;

#[derive(Default)]
struct Decisions {
    rows: Vec<Row>,
    scroll: Scroll,
}

impl Pane for Decisions {
    fn update(&mut self, selection: &Selection, change: Change, area: Rect) {
        let model = selection.model();
        let outline = selection.outline();
        let outermost = model.outermost(selection.step());
        let end = model.steps[outermost].end;
        if change >= Change::Step {
            // The current decision is listed even when a filter or a fold hides it.
            let row = outline.row_of(outermost);
            let is_listed = outline.rows[row].first == outermost;
            let is_fold = outline.rows[row].fold.is_some();
            let opened = match is_listed {
                true if is_fold && selection.step() == outermost => end..end,
                true => outermost + 1..end,
                false => outermost..end,
            };
            self.rows.clone_from(&outline.rows);
            self.rows.splice(row + 1..row + 1, opened.map(Row::of));
            self.scroll.follow();
        }

        let height = usize::from(inside(area).height);
        let current = self
            .rows
            .partition_point(|row| row.first < selection.step());
        let after_sub_steps = self.rows.partition_point(|row| row.first < end);
        let first_wanted = current.saturating_sub(CONTEXT.min(height / 4));
        let end_wanted = (current + 1 + CONTEXT).max(after_sub_steps);
        let wanted = first_wanted..end_wanted.min(self.rows.len());
        self.scroll.fit(self.rows.len(), Some(wanted), height);
    }

    fn draw(&self, selection: &Selection, canvas: &mut Canvas) {
        let model = selection.model();
        let rows = &self.rows[self.scroll.window()];
        let lines = rows.iter().map(|&row| line(selection, row, canvas.width()));
        let lines = lines.collect();

        let border = canvas.border(&format!("Decisions · {}", model.title(selection.side())));
        let filter = &selection.outline().filter;
        let foot = if filter.is_empty() {
            let findings = count(model.findings().len(), "finding");
            let key_of = |spec: &Spec| spec.opener.map_or("", |key| key.first());
            theme::hints([
                (key_of(&table::SPEC), "PHIs"),
                (key_of(&findings::SPEC), &findings),
            ])
        } else {
            Line::styled(format!(" only {filter} "), ACCENT)
        };
        canvas.paint(border.title_bottom(foot), lines);
    }

    fn handle(&mut self, input: Input, selection: &mut Selection) -> Reply {
        match input {
            Input::Move(1) => selection.take_step(Way::Forwards),
            Input::Move(-1) => selection.take_step(Way::Backwards),
            Input::Move(rows) => selection.move_by_rows(rows),
            Input::Scroll(rows) => self.scroll.by(rows),
            Input::Click { line, .. } => {
                if let Some(row) = self.scroll.row_at(line) {
                    selection.go_to_step(self.rows[row].first);
                }
            }
            Input::Action(Action::Open) => selection.step_into(),
            _ => return Reply::Passed,
        }
        Reply::Done
    }
}

fn line(selection: &Selection, row: Row, width: usize) -> Line<'static> {
    let model = selection.model();
    let step = &model.steps[row.first];
    let depth = model.ancestry(row.first).count() - 1;
    let digits = model.totals[selection.side()].to_string().len();
    let number = match step.numbers[selection.side()] {
        _ if row.first == INPUT => "0".to_owned(),
        Some(number) if depth == 0 => number.to_string(),
        _ => String::new(),
    };
    let is_current = row.first == selection.step();
    let pointer = if is_current { "▸" } else { " " };
    let lead = format!("{pointer}{number:>digits$} ");

    let is_in_loop = step
        .ids
        .preferring(selection.side())
        .is_some_and(|(side, id)| {
            let run = &model.runs[side];
            row.fold.is_none() && run.whereabouts.is_in_loop(&run.trace, id)
        });
    let loop_mark = if is_in_loop { "↻" } else { " " };
    let difference_mark = if step.differs { "≠" } else { " " };
    let marks = format!("{loop_mark}{difference_mark}");

    let room = width.saturating_sub(digits + 4);
    let words = format!("{}{}", " ".repeat(depth), words(selection, row));
    let text = format!("{:room$}", clipped(&words, room));
    if is_current {
        return Line::styled(format!("{lead}{text}{marks}"), SELECTED);
    }
    Line::from(vec![
        Span::styled(lead, FAINT),
        Span::styled(
            text,
            if step.changes_something() {
                PLAIN
            } else {
                FAINT
            },
        ),
        Span::styled(marks, if step.differs { ALARM } else { FAINT }),
    ])
}

/// A decision that only the other side makes is in brackets.
fn words(selection: &Selection, row: Row) -> String {
    let model = selection.model();
    let decision = model.steps[row.first].ids.preferring(selection.side());
    match (row.fold, decision) {
        (Some(Fold::Idle), _) => format!("⋯ {} change nothing", row.count),
        (Some(Fold::Like { kind, verdict, .. }), _) => format!("{} × {kind} {verdict}", row.count),
        (None, None) => "the input".to_owned(),
        (None, Some((side, id))) if side == selection.side() => headline(model.trace(side), id),
        (None, Some((side, id))) => {
            format!(
                "({}, in {})",
                headline(model.trace(side), id),
                model.title(side)
            )
        }
    }
}
