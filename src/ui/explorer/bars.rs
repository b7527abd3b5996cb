//! The lines at the top of the screen.

use super::Explorer;
use crate::analysis::{assumptions, brief_assumptions, count, readable_name, short_name};
use crate::ui::buttons::pressing;
use crate::ui::commands::Action;
use crate::ui::selection::Depth;
use crate::ui::theme::{ACCENT, ALARM, PLAIN, STRONG, clipped};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

/// The function's name keeps this much, however long the rest of the title is.
const SHORTEST_NAME: usize = 32;

impl Explorer {
    pub(super) fn draw_title(&self, frame: &mut Frame, area: Rect) {
        let function = self.selection.function(self.selection.side());
        let badges = self.badges();
        let room = usize::from(area.width).saturating_sub(badges.width() + 1);
        let name = readable_name(&function.name);
        let mut assumed = format!(" · {}", assumptions(&function.subtarget));
        if name.chars().count() + assumed.chars().count() > room {
            assumed = format!(" · {}", brief_assumptions(&function.subtarget));
        }
        let name_room = room
            .saturating_sub(assumed.chars().count())
            .max(SHORTEST_NAME);
        let name = short_name(&function.name, name_room.min(room));
        let assumed = clipped(&assumed, room.saturating_sub(name.chars().count()));
        let title = vec![Span::styled(format!(" {name}"), STRONG), Span::raw(assumed)];
        frame.render_widget(Line::from(title), area);
        frame.render_widget(badges.right_aligned(), area);
    }

    fn badges(&self) -> Line<'static> {
        let run = &self.selection.model().runs[self.selection.side()];
        let mut badges = Line::default();
        let mut add =
            |text: &str, style| badges.push_span(Span::styled(format!(" {text} "), style));
        if let Some(doing) = self.jobs.doing() {
            add(doing, ACCENT);
        }
        if let Some(verdict) = self.verdict() {
            add(verdict.words, if verdict.is_bad { ALARM } else { ACCENT });
        }
        if !self.breakpoints.is_empty() {
            add(
                &clipped(&format!("break on {}", self.breakpoints.join(", ")), 30),
                ACCENT,
            );
        }
        if let errors @ 1.. = self.selection.model().errors().len() {
            let text = format!("! {}", count(errors, "error"));
            add(&text, pressing("!", ALARM));
        }
        if let warnings @ 1.. = run.subject.input.warnings.len() {
            let text = format!("v: {}", count(warnings, "warning"));
            add(&text, pressing("v", STRONG));
        }
        badges
    }

    pub(super) fn draw_depths(&self, frame: &mut Frame, area: Rect) {
        frame.render_widget(tabs(self.selection.depth()), area);
    }
}

/// A tab for each depth.
pub fn tabs(current: Depth) -> Line<'static> {
    let actions = [
        Action::ShowSummary,
        Action::ShowPipeline,
        Action::ShowDecisions,
    ];
    let mut line = Line::default();
    for (depth, action) in Depth::ALL.into_iter().zip(actions) {
        let key = action.first_key();
        let (key_style, name_style) = if depth == current {
            (ACCENT.reversed(), ACCENT.reversed())
        } else {
            (ACCENT, PLAIN)
        };
        line.push_span(" ");
        line.push_span(Span::styled(format!(" {key}"), pressing(key, key_style)));
        let name = format!(" {} ", depth.name());
        line.push_span(Span::styled(name, pressing(key, name_style)));
    }
    line
}
