//! The panes under the MIR: why, the table of PHIs and classes, and the findings.

use super::{claim, clipped, render};
use crate::analysis::check::Severity;
use crate::mir::{Constraint, VReg};
use crate::ui::explorer::{Explorer, Pane};
use crate::ui::theme::{self, ALARM, FAINT, PLAIN, SELECTED, STRONG};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

pub fn draw_why(frame: &mut Frame, area: Rect, explorer: &mut Explorer) {
    let inner = claim(explorer, Pane::Why, area);
    let width = inner.width;
    let mut lines = theme::paragraphs(&explorer.explanation, width);
    if let Some((side, inst)) = explorer.inst() {
        let function = explorer.session.replays[side].function();
        let place =
            explorer.source_files.describe(&explorer.input.module, function.text(function[inst].debug_location));
        lines.extend(place.map(|place| Line::styled(clipped(&place, width.into()), FAINT)));
    }
    let window = explorer.why_scroll.window(lines.len(), None, inner.height.into());

    let llvm = explorer
        .decision()
        .map(|(side, id)| explorer.session.trace(side)[id].facts.llvm_function())
        .filter(|name| !name.is_empty());
    let title = match (explorer.decision(), llvm) {
        (None, _) => "Overview".to_owned(),
        (_, None) => "Why".to_owned(),
        (_, Some(llvm)) => format!("Why · {llvm}"),
    };
    let mut border = theme::pane(&clipped(&title, usize::from(width).saturating_sub(2)), explorer.focus == Pane::Why);
    if let Some(label) = explorer.label(explorer.current) {
        border = border.title_bottom(Span::styled(format!(" {label} "), FAINT));
    }
    if window.end < lines.len() {
        let how = if explorer.focus == Pane::Why { " more ↓ " } else { " more: W " };
        border = border.title_bottom(Line::styled(how, theme::ACCENT).right_aligned());
    }
    render(frame, area, border, lines.drain(window).collect());
}

pub fn draw_table(frame: &mut Frame, area: Rect, explorer: &mut Explorer) {
    let inner = claim(explorer, Pane::Table, area);
    let column = usize::from(inner.width).saturating_sub(16) / 3;
    let cell = |text: &str| format!("{:column$}", clipped(text, column.saturating_sub(1)));
    let [left, right] = explorer.session.runs.each_ref().map(|run| cell(&run.recipe.title()));
    let mut lines = vec![Line::styled(format!(" {:8}{}{left}{right}copies", "value", cell("input")), STRONG)];

    let (selected, tracked) = (explorer.table.selected, &explorer.session.tracked);
    let window = explorer.table.scroll.window(
        tracked.len(),
        Some(selected..selected + 1),
        usize::from(inner.height).saturating_sub(1),
    );
    let input = explorer.input_function();
    let class_cell = |constraint: Constraint| theme::prose(&cell(input.constraint_name(constraint))).spans;
    let entry = |side: usize, reg: VReg| {
        (explorer.session.runs[side].ledger.0.get(&reg), explorer.session.replays[side].applied())
    };
    for row in window {
        let (reg, original) = (tracked[row], input[tracked[row]].constraint);
        let mut spans = vec![Span::raw(format!(
            "{}{:8}",
            if row == selected { "▸" } else { " " },
            clipped(&input.reg_name(reg), 7)
        ))];
        spans.extend(class_cell(original));
        let sides = [0, 1].map(|side| entry(side, reg));
        for (entry, moment) in sides {
            match entry.and_then(|entry| entry.class_at(moment)) {
                Some(class) => spans.extend(class_cell(class).into_iter().map(|span| span.patch_style(STRONG))),
                None => spans.push(Span::styled(cell(input.constraint_name(original)), FAINT)),
            }
        }
        let [left, right] = sides.map(|(entry, moment)| entry.map_or(0, |entry| entry.copies_at(moment)));
        spans.push(Span::styled(format!("{left} │ {right}"), if left + right > 0 { PLAIN } else { FAINT }));
        let line = Line::from(spans);
        lines.push(if row == selected && explorer.focus == Pane::Table {
            Line::styled(line.to_string(), SELECTED)
        } else {
            line
        });
    }
    if tracked.is_empty() {
        lines.push(Line::styled(" There is no PHI, and no class changes.", FAINT));
    }
    render(frame, area, theme::pane("PHIs and classes", explorer.focus == Pane::Table), lines);
}

/// Each finding takes one line, and the selected one shows its whole message.
pub fn draw_findings(frame: &mut Frame, area: Rect, explorer: &mut Explorer) {
    let inner = claim(explorer, Pane::Findings, area);
    let (findings, selected, has_focus) =
        (explorer.session.findings(), explorer.findings.selected, explorer.focus == Pane::Findings);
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
    let finding_at =
        |line: usize| if line <= selected { line } else { line.saturating_sub(message.len()).max(selected) };
    let line_at = |line: usize| {
        if let Some(text) = line.checked_sub(selected + 1).and_then(|offset| message.get(offset)) {
            return text.clone();
        }
        let (side, finding) = findings[finding_at(line)];
        let run = &explorer.session.runs[side];
        let cause = finding.decision.map_or("in the input".to_owned(), |id| run.trace.label(id));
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
        lines.push(Line::styled(" The checker finds nothing wrong or slow.", FAINT));
    }
    let title = format!("Findings ({})", findings.len());
    render(frame, area, theme::pane(&title, has_focus), lines);
    (explorer.drawn.findings, explorer.findings.scroll) = (window.map(finding_at).collect(), scroll);
}
