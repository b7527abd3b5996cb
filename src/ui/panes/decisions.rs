//! The list of decisions, with the current one opened to show its sub-steps.

use super::{claim, clipped, render};
use crate::analysis::{count, headline};
use crate::ui::explorer::{Explorer, Pane};
use crate::ui::keys::Action;
use crate::ui::theme::{self, ALARM, FAINT, PLAIN, SELECTED};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

/// How many rows stay visible round the current one.
const CONTEXT: usize = 2;

pub fn draw(frame: &mut Frame, area: Rect, explorer: &mut Explorer, has_hidden_panes: bool) {
    let inner = claim(explorer, Pane::Decisions, area);
    let (outermost, row) = (
        explorer.outermost(),
        explorer.outline.row_of(explorer.current),
    );
    let rows = &explorer.outline.rows;
    // The current decision is listed even when a filter or a fold hides it.
    let opened =
        outermost + usize::from(rows[row].0 == outermost)..explorer.session.steps[outermost].end;
    let entry = |place: usize| match place.checked_sub(row + 1) {
        None => rows[place],
        Some(offset) if offset < opened.len() => (opened.start + offset, 1),
        Some(_) => rows[place - opened.len()],
    };
    let length = rows.len() + opened.len();
    let selected = row + (explorer.current + 1).saturating_sub(opened.start);
    let wanted = selected.saturating_sub(CONTEXT.min(usize::from(inner.height) / 4))
        ..(selected + 1 + CONTEXT)
            .max(row + 1 + opened.len())
            .min(length);
    let mut scroll = explorer.outline.scroll;
    let entries: Vec<_> = scroll
        .window(length, Some(wanted), inner.height.into())
        .map(entry)
        .collect();

    let lines = entries
        .iter()
        .map(|&(step, repeats)| line(explorer, step, repeats, inner.width.into()))
        .collect();
    let mut border = theme::pane("Decisions", explorer.focus == Pane::Decisions);
    let notes = [
        ("only", &explorer.outline.filter),
        ("break on", &explorer.breakpoints.join(", ")),
    ];
    for (label, text) in notes.into_iter().filter(|(_, text)| !text.is_empty()) {
        border = border.title_bottom(Span::styled(format!(" {label} {text} "), theme::ACCENT));
    }
    if has_hidden_panes && explorer.outline.filter.is_empty() && explorer.breakpoints.is_empty() {
        let findings = count(explorer.session.findings().len(), "finding");
        border = border.title_bottom(theme::hints([
            (Action::Table.first_key(), "PHIs"),
            (Action::Findings.first_key(), &findings),
        ]));
    }
    render(frame, area, border, lines);
    (explorer.outline.scroll, explorer.drawn.steps) =
        (scroll, entries.into_iter().map(|entry| entry.0).collect());
}

fn line(explorer: &Explorer, place: usize, repeats: usize, width: usize) -> Line<'static> {
    let steps = &explorer.session.steps;
    let (step, digits) = (
        &steps[place],
        steps[steps.len() - 1].number.to_string().len(),
    );
    let decision = step
        .decision(explorer.side)
        .map(|(side, id)| (&explorer.session.runs[side], id));
    let depth = explorer.ancestry(place).count() - 1;
    let number = if depth == 0 {
        step.number.to_string()
    } else {
        String::new()
    };
    let words = match decision {
        None => "the input".to_owned(),
        Some((run, id)) if repeats > 1 => {
            format!(
                "{repeats} × {} {}",
                run.trace[id].facts.kind(),
                run.trace[id].facts.verdict()
            )
        }
        Some((run, id)) => headline(&run.trace, id),
    };
    let is_looped = decision.is_some_and(|(run, id)| run.whereabouts.is_in_loop(&run.trace, id));
    let marks = format!(
        "{}{}",
        if is_looped { "↻" } else { " " },
        if step.differs { "≠" } else { " " }
    );
    let is_current = place == explorer.current;
    let lead = format!("{}{number:>digits$} ", if is_current { "▸" } else { " " });
    let room = width.saturating_sub(digits + 4);
    let text = format!(
        "{:room$}",
        clipped(&format!("{}{words}", " ".repeat(depth)), room)
    );
    if is_current {
        return Line::styled(format!("{lead}{text}{marks}"), SELECTED);
    }
    let changes_nothing = step.edits.iter().all(|edits| edits.is_empty());
    let style = if changes_nothing { FAINT } else { PLAIN };
    Line::from(vec![
        Span::styled(lead, FAINT),
        Span::styled(text, style),
        Span::styled(marks, if step.differs { ALARM } else { FAINT }),
    ])
}
