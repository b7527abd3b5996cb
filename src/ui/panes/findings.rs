//! The checker's findings, for both sides. Each takes one line, and the selected one shows its whole message.

use super::{Canvas, Input, Pane, Reply, Spec, inside};
use crate::analysis::check::Severity;
use crate::ui::keys::{Action, Key};
use crate::ui::model::Found;
use crate::ui::scroll::Scroll;
use crate::ui::selection::{Cell, Change, Place, Selection};
use crate::ui::theme::{self, ALARM, FAINT, SELECTED, STRONG, clipped};
use ratatui::layout::Rect;
use ratatui::text::Line;

pub static SPEC: Spec = Spec {
    name: "Findings",
    opener: Some(Key::new("!", "findings", "Findings of the checker")),
    new: || Box::new(Findings::default()),
};

#[derive(Default)]
struct Findings {
    count: usize,
    selected: usize,
    /// The selected finding's, which stands under it.
    message: Vec<Line<'static>>,
    scroll: Scroll,
}

impl Findings {
    fn finding_at(&self, row: usize) -> usize {
        if row <= self.selected {
            row
        } else {
            row.saturating_sub(self.message.len()).max(self.selected)
        }
    }

    fn heading(&self, selection: &Selection, place: usize, canvas: &Canvas) -> Line<'static> {
        let model = selection.model();
        let Found {
            side,
            finding,
            is_on_both,
        } = model.findings()[place];
        let whose = if is_on_both {
            "both sides".to_owned()
        } else {
            model.title(side)
        };
        let cause = match finding.decision {
            Some(id) => model.trace(side).label(id),
            None => "in the input".to_owned(),
        };
        let is_selected = place == self.selected;
        let text = format!(
            "{}{} {} · {whose} · {cause}",
            if is_selected { "▸" } else { " " },
            finding.severity.name(),
            finding.code
        );
        let style = match finding.severity {
            _ if is_selected && canvas.has_focus => SELECTED,
            Severity::Error => ALARM,
            _ => STRONG,
        };
        Line::styled(clipped(&text, canvas.width()), style)
    }

    fn open(&self, selection: &mut Selection) -> Reply {
        let model = selection.model().clone();
        let Some(&Found { side, finding, .. }) = model.findings().get(self.selected) else {
            return Reply::Done;
        };
        selection.jump(Place {
            side,
            decision: finding.decision,
            line: finding.inst.map(Cell::Inst),
        });
        if finding.decision.is_none() {
            selection.say("No decision caused this: it was already in the input");
        }
        Reply::Jumped
    }
}

/// How far the values of the cursor's side were compared.
fn extent(selection: &Selection) -> String {
    match selection.model().runs[selection.side()].examination.get() {
        Some(examination) => examination.coverage.sentence("across the pass"),
        None => "Values are still being compared.".to_owned(),
    }
}

impl Pane for Findings {
    fn update(&mut self, selection: &Selection, change: Change, area: Rect) {
        if change == Change::Model {
            *self = Findings::default();
        }
        let inner = inside(area);
        let findings = selection.model().findings();
        self.count = findings.len();
        self.message = match findings.get(self.selected) {
            Some(found) => {
                let message = selection
                    .model()
                    .in_source_terms(found.side, &found.finding.message);
                theme::paragraphs(&format!("  {message}"), inner.width)
            }
            None => Vec::new(),
        };
        let wanted = self.selected..self.selected + 1 + self.message.len();
        let length = self.count + self.message.len();
        self.scroll.fit(length, Some(wanted), inner.height.into());
    }

    fn draw(&self, selection: &Selection, canvas: &mut Canvas) {
        let mut lines = Vec::new();
        for row in self.scroll.window() {
            let in_message = row.checked_sub(self.selected + 1);
            lines.push(match in_message.and_then(|line| self.message.get(line)) {
                Some(line) => line.clone(),
                None => self.heading(selection, self.finding_at(row), canvas),
            });
        }
        if self.count == 0 {
            let text = format!("The checker finds nothing. {}", extent(selection));
            let wrapped = theme::wrap(&text, canvas.width() as u16);
            lines.extend(wrapped.into_iter().map(|line| Line::styled(line, FAINT)));
        }
        canvas.paint(canvas.border(&format!("Findings ({})", self.count)), lines);
    }

    fn handle(&mut self, input: Input, selection: &mut Selection) -> Reply {
        match input {
            Input::Move(rows) => {
                let last = self.count.saturating_sub(1);
                self.selected = self.selected.saturating_add_signed(rows).min(last);
                self.scroll.follow();
            }
            Input::Scroll(rows) => self.scroll.by(rows),
            Input::Click { line, .. } => {
                if let Some(row) = self.scroll.row_at(line) {
                    self.selected = self.finding_at(row);
                    return self.open(selection);
                }
            }
            Input::Action(Action::Open) => return self.open(selection),
            _ => return Reply::Passed,
        }
        Reply::Done
    }
}
