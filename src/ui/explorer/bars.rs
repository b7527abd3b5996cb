//! The single lines at the top and the bottom of the screen.

use super::{Dialog, Explorer};
use crate::analysis::check::Severity;
use crate::analysis::{assumptions, brief_assumptions, count, readable_name};
use crate::ui::keys::{Action, FOOTER};
use crate::ui::model::INPUT;
use crate::ui::panes::PANES;
use crate::ui::selection::Selection;
use crate::ui::theme::{self, ACCENT, ALARM, FAINT, PLAIN, STRONG, clipped};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

/// The function's name keeps this much, however long the rest of the title is.
const SHORTEST_NAME: usize = 16;
/// The position gets at least this much, so that the bar stays still as the position changes.
const POSITION_WIDTH: usize = 40;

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
        let name = clipped(&name, name_room.min(room));
        let assumed = clipped(&assumed, room - name.chars().count());
        let title = vec![Span::styled(format!(" {name}"), STRONG), Span::raw(assumed)];
        frame.render_widget(Line::from(title), area);
        frame.render_widget(badges.right_aligned(), area);
    }

    fn badges(&self) -> Line<'static> {
        let run = &self.selection.model().runs[self.selection.side()];
        let mut badges = Line::default();
        let mut add =
            |text: &str, style| badges.push_span(Span::styled(format!(" {text} "), style));
        if let Some(status) = self.jobs.status(run.llvm()) {
            add(status.words, if status.is_bad { ALARM } else { ACCENT });
        }
        if !self.breakpoints.is_empty() {
            add(
                &clipped(&format!("break on {}", self.breakpoints.join(", ")), 30),
                ACCENT,
            );
        }
        let findings = self.selection.model().findings();
        let errors = findings
            .iter()
            .filter(|(_, finding)| finding.severity == Severity::Error);
        if let errors @ 1.. = errors.count() {
            add(&format!("! {}", count(errors, "error")), ALARM);
        }
        if let warnings @ 1.. = run.subject.input.warnings.len() {
            add(&format!("v: {}", count(warnings, "warning")), STRONG);
        }
        badges
    }

    pub(super) fn draw_footer(&self, frame: &mut Frame, area: Rect) {
        let width = usize::from(area.width);
        if let Some(Dialog::Prompt(prompt)) = &self.dialog {
            prompt.draw(frame, area);
        } else if let Some(notice) = &self.selection.notice {
            frame.render_widget(
                Line::styled(clipped(&format!(" {notice}"), width), STRONG),
                area,
            );
        } else {
            frame.render_widget(self.hints(width), area);
        }
    }

    /// As many as fit, and always the way to the help and the way out.
    fn hints(&self, width: usize) -> Line<'static> {
        let mut optional = Vec::new();
        optional.extend(
            self.opened_from
                .map(|screen| (Action::Cancel.first_key(), screen)),
        );
        optional.extend(self.desk.keys().iter().map(|key| (key.first(), key.hint)));
        optional.extend(
            FOOTER
                .iter()
                .map(|&(action, hint)| (action.first_key(), hint))
                .filter(|(name, _)| self.desk.keys().iter().all(|own| own.first() != *name)),
        );
        let openers = PANES.iter().filter_map(|spec| spec.opener);
        optional.extend(openers.map(|key| (key.first(), key.hint)));
        let always = [
            (Action::Help.first_key(), "help"),
            (Action::Quit.first_key(), "quit"),
        ];
        loop {
            let line = theme::hints(optional.iter().copied().chain(always));
            if line.width() <= width || optional.pop().is_none() {
                return line;
            }
        }
    }
}

/// At the input, the result. After it, a bar with a stretch for each phase. Then the position in words.
pub fn draw_progress(frame: &mut Frame, area: Rect, selection: &Selection) {
    let width = usize::from(area.width);
    let position = Line::from(format!(" {} ", position(selection)));
    let lead = if selection.step() == INPUT {
        let result = format!(" {}", selection.model().result(selection.side()));
        Line::styled(clipped(&result, width), STRONG)
    } else {
        bar(
            selection,
            width.saturating_sub(position.width().max(POSITION_WIDTH) + 1),
        )
    };
    let has_room_for_both = lead.width() + position.width() <= width;
    if has_room_for_both || selection.step() == INPUT {
        frame.render_widget(lead, area);
    }
    if has_room_for_both || selection.step() != INPUT {
        frame.render_widget(position.right_aligned(), area);
    }
}

/// A decision has the number that its own side gives it.
fn position(selection: &Selection) -> String {
    let model = selection.model();
    let own = selection.side();
    let mut text = match model.steps[selection.step()].numbers.preferring(own) {
        None => format!("input · {}", count(model.totals[own], "decision")),
        Some((side, number)) if side == own => {
            format!("decision {number} of {}", model.totals[side])
        }
        Some((side, number)) => {
            format!(
                "{}'s decision {number} of {}",
                model.title(side),
                model.totals[side]
            )
        }
    };
    if let Some((side, inst)) = selection.inst() {
        let function = selection.function(side);
        let whereabouts = &model.runs[side].whereabouts;
        if let Some(block) = function.block_of(inst).or(whereabouts.block(inst)) {
            text += &format!(" · {}", function.block_name(block));
            if let depth @ 1.. = whereabouts.loops.depth(block) {
                text += &format!(", loop depth {depth}");
            }
        }
    }
    text
}

struct Phase {
    name: &'static str,
    /// In top-level steps.
    length: usize,
    done: usize,
    is_current: bool,
}

fn phases(selection: &Selection) -> Vec<Phase> {
    let model = selection.model();
    let current = model.outermost(selection.step());
    let steps: Vec<_> = model.top_level().collect();
    let phases = steps.chunk_by(|&left, &right| model.phase(left) == model.phase(right));
    let phase = |steps: &[usize]| Phase {
        name: model.phase(steps[0]).unwrap_or_default(),
        length: steps.len(),
        done: steps.partition_point(|&step| step <= current),
        is_current: steps.contains(&current),
    };
    phases.map(phase).collect()
}

fn bar(selection: &Selection, room: usize) -> Line<'static> {
    let phases = phases(selection);
    let total: usize = phases.iter().map(|phase| phase.length).sum();
    let names_all = phases
        .iter()
        .map(|phase| phase.name.len() + 4)
        .sum::<usize>()
        <= room;
    let name_of = |phase: &Phase| match names_all || phase.is_current {
        true => format!(" {}", phase.name),
        false => String::new(),
    };
    // Each phase has a space and one stroke, and the rest is shared by length.
    let fixed: usize = phases.iter().map(|phase| name_of(phase).len() + 2).sum();
    let mut bar = Line::default();
    for phase in &phases {
        let strokes = 1 + room.saturating_sub(fixed) * phase.length / total;
        let done = strokes * phase.done / phase.length;
        let travelled = match phase.is_current {
            true => format!("{}●", "━".repeat(done.saturating_sub(1))),
            false => "━".repeat(done),
        };
        let ahead = "─".repeat(strokes - travelled.chars().count());
        bar.push_span(Span::styled(
            name_of(phase),
            if phase.is_current { ACCENT } else { PLAIN },
        ));
        bar.push_span(Span::styled(format!(" {travelled}"), ACCENT));
        bar.push_span(Span::styled(ahead, FAINT));
    }
    bar
}
