//! The checker's findings, for both sides.

use super::{claim, clipped, render};
use crate::analysis::check::Severity;
use crate::ui::explorer::{Explorer, Pane};
use crate::ui::theme::{self, ALARM, FAINT, SELECTED, STRONG};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;

/// Each finding takes one line, and the selected one shows its whole message.
pub fn draw(frame: &mut Frame, area: Rect, explorer: &mut Explorer) {
    let inner = claim(explorer, Pane::Findings, area);
    let (findings, selected, has_focus) = (
        explorer.session.findings(),
        explorer.findings.selected,
        explorer.focus == Pane::Findings,
    );
    let message = findings
        .get(selected)
        .map(|(_, finding)| theme::paragraphs(&format!("  {}", finding.message), inner.width))
        .unwrap_or_default();
    let mut scroll = explorer.findings.scroll;
    let window = scroll.window(
        findings.len() + message.len(),
        Some(selected..selected + 1 + message.len()),
        inner.height.into(),
    );
    let finding_at = |line: usize| {
        if line <= selected {
            line
        } else {
            line.saturating_sub(message.len()).max(selected)
        }
    };
    let line_at = |line: usize| {
        if let Some(text) = line
            .checked_sub(selected + 1)
            .and_then(|offset| message.get(offset))
        {
            return text.clone();
        }
        let (side, finding) = findings[finding_at(line)];
        let run = &explorer.session.runs[side];
        let cause = finding
            .decision
            .map_or("in the input".to_owned(), |id| run.trace.label(id));
        let text = format!(
            "{}{} {} · {} · {cause}",
            if line == selected { "▸" } else { " " },
            finding.severity.name(),
            finding.code,
            run.recipe.title()
        );
        let style = match finding.severity {
            _ if line == selected && has_focus => SELECTED,
            Severity::Error => ALARM,
            _ => STRONG,
        };
        Line::styled(clipped(&text, inner.width.into()), style)
    };
    let mut lines: Vec<_> = window.clone().map(line_at).collect();
    if findings.is_empty() {
        lines.push(Line::styled(
            " The checker finds nothing wrong or slow.",
            FAINT,
        ));
    }
    let title = format!("Findings ({})", findings.len());
    render(frame, area, theme::pane(&title, has_focus), lines);
    (explorer.drawn.findings, explorer.findings.scroll) =
        (window.map(finding_at).collect(), scroll);
}
