//! The single lines at the top and the bottom of the screen.

use super::clipped;
use crate::analysis::check::Severity;
use crate::analysis::{assumptions, count};
use crate::ui::explorer::Explorer;
use crate::ui::keys::FOOTER;
use crate::ui::theme::{self, ACCENT, ALARM, FAINT, PLAIN, STRONG};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

pub fn draw_title(frame: &mut Frame, area: Rect, explorer: &Explorer) {
    let function = explorer.input_function();
    let errors = explorer
        .session
        .findings()
        .iter()
        .filter(|(_, finding)| finding.severity == Severity::Error)
        .count();
    let badges = [
        explorer
            .jobs
            .status()
            .map(|(status, is_bad)| (status.to_owned(), if is_bad { ALARM } else { ACCENT })),
        (errors > 0).then(|| (format!("! {}", count(errors, "error")), ALARM)),
        (!explorer.input.warnings.is_empty()).then(|| {
            (
                format!("v: {}", count(explorer.input.warnings.len(), "warning")),
                STRONG,
            )
        }),
    ];
    let badges = Line::from_iter(
        badges
            .into_iter()
            .flatten()
            .map(|(text, style)| Span::styled(format!(" {text} "), style)),
    );
    let assumed = format!(" · {}", assumptions(&function.subtarget));
    let room = usize::from(area.width)
        .saturating_sub(badges.width() + assumed.chars().count() + 1)
        .max(8);
    frame.render_widget(
        Line::from(vec![
            Span::styled(format!(" {}", clipped(&function.name, room)), STRONG),
            Span::raw(assumed),
        ]),
        area,
    );
    frame.render_widget(badges.right_aligned(), area);
}

/// A bar with a stretch for each phase, and then the position in words.
pub fn draw_phases(frame: &mut Frame, area: Rect, explorer: &Explorer) {
    let steps = &explorer.session.steps;
    let (number, total) = (
        steps[explorer.current].number,
        steps[steps.len() - 1].number,
    );
    let mut position = if number == 0 {
        format!("input · {}", count(total, "decision"))
    } else {
        format!("decision {number} of {total}")
    };
    if let Some((side, inst)) = explorer.inst()
        && let Some(block) = explorer.session.function(side).block_of(inst).or(explorer
            .session
            .runs[side]
            .whereabouts
            .block(inst))
    {
        position += &format!(" · {}", explorer.session.function(side).block_name(block));
        match explorer.session.runs[side].whereabouts.loops.depth(block) {
            0 => {}
            depth => position += &format!(", loop depth {depth}"),
        }
    }

    // Each phase with its first and last decision.
    let mut phases: Vec<(&str, usize, usize)> = Vec::new();
    for (phase, step) in
        (0..steps.len()).filter_map(|step| Some((explorer.phase(step)?, &steps[step])))
    {
        match phases.last_mut().filter(|last| last.0 == phase) {
            Some(last) => last.2 = step.number,
            None => phases.push((phase, step.number, step.number)),
        }
    }
    let room = usize::from(area.width).saturating_sub(position.chars().count().max(40) + 3);
    let names_all = phases.iter().map(|phase| phase.0.len() + 4).sum::<usize>() <= room;
    let is_named = |&(_, first, last): &(&str, usize, usize)| {
        names_all || (first..=last).contains(&number.max(1))
    };
    let fixed: usize = phases
        .iter()
        .map(|phase| {
            2 + if is_named(phase) {
                phase.0.len() + 1
            } else {
                0
            }
        })
        .sum();
    let mut spans = Vec::new();
    for phase @ &(name, first, last) in &phases {
        let is_current = (first..=last).contains(&number);
        let length = 1 + room.saturating_sub(fixed) * (last - first + 1) / total;
        let done =
            (number + 1).saturating_sub(first).min(last - first + 1) * length / (last - first + 1);
        let done = if is_current {
            done.saturating_sub(1)
        } else {
            done
        };
        spans
            .extend(is_named(phase).then(|| {
                Span::styled(format!(" {name}"), if is_current { ACCENT } else { PLAIN })
            }));
        spans.push(Span::styled(
            format!(" {}{}", "━".repeat(done), if is_current { "●" } else { "" }),
            ACCENT,
        ));
        spans.push(Span::styled(
            "─".repeat(length - done - usize::from(is_current)),
            FAINT,
        ));
    }
    frame.render_widget(Line::from(spans), area);
    frame.render_widget(Line::from(format!(" {position} ")).right_aligned(), area);
}

pub fn draw_footer(frame: &mut Frame, area: Rect, explorer: &Explorer) {
    if let Some(prompt) = &explorer.prompt {
        let (question, example) = prompt.wording();
        let label = Span::styled(format!(" {question}: "), ACCENT);
        let room = usize::from(area.width).saturating_sub(label.width() + 1);
        let hidden = prompt.field.visual_scroll(room);
        let column = label.width() + prompt.field.visual_cursor().saturating_sub(hidden);
        let typed = match prompt.field.value() {
            "" => Span::styled(example, FAINT),
            value => Span::raw(value.chars().skip(hidden).collect::<String>()),
        };
        frame.render_widget(Line::from(vec![label, typed]), area);
        frame.set_cursor_position((
            area.x + column.min(area.width.saturating_sub(1).into()) as u16,
            area.y,
        ));
    } else if let Some(notice) = &explorer.notice {
        frame.render_widget(
            Line::styled(
                format!(
                    " {}",
                    clipped(notice, usize::from(area.width).saturating_sub(1))
                ),
                STRONG,
            ),
            area,
        );
    } else {
        let (optional, always) = FOOTER.split_at(FOOTER.len() - 2);
        let with = |kept: usize| {
            theme::hints(
                optional[..kept]
                    .iter()
                    .chain(always)
                    .map(|&(action, effect)| (action.first_key(), effect)),
            )
        };
        let fitting = (0..=optional.len())
            .rev()
            .map(with)
            .find(|line| line.width() <= area.width.into());
        frame.render_widget(fitting.unwrap_or_else(|| with(0)), area);
    }
}
