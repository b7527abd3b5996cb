//! The table of PHIs and class changes.

use super::{claim, clipped, render};
use crate::mir::{Constraint, VReg};
use crate::ui::explorer::{Explorer, Pane};
use crate::ui::theme::{self, FAINT, PLAIN, SELECTED, STRONG};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

pub fn draw(frame: &mut Frame, area: Rect, explorer: &mut Explorer) {
    let inner = claim(explorer, Pane::Table, area);
    let column = usize::from(inner.width).saturating_sub(16) / 3;
    let cell = |text: &str| format!("{:column$}", clipped(text, column.saturating_sub(1)));
    let [left, right] = explorer
        .session
        .runs
        .each_ref()
        .map(|run| cell(&run.recipe.title()));
    let mut lines = vec![Line::styled(
        format!(" {:8}{}{left}{right}copies", "value", cell("input")),
        STRONG,
    )];

    let (selected, tracked) = (explorer.table.selected, &explorer.session.tracked);
    let window = explorer.table.scroll.window(
        tracked.len(),
        Some(selected..selected + 1),
        usize::from(inner.height).saturating_sub(1),
    );
    let input = explorer.input_function();
    let class_cell =
        |constraint: Constraint| theme::prose(&cell(input.constraint_name(constraint))).spans;
    let entry = |side: usize, reg: VReg| {
        (
            explorer.session.runs[side].ledger.0.get(&reg),
            explorer.session.replays[side].applied(),
        )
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
                Some(class) => spans.extend(
                    class_cell(class)
                        .into_iter()
                        .map(|span| span.patch_style(STRONG)),
                ),
                None => spans.push(Span::styled(cell(input.constraint_name(original)), FAINT)),
            }
        }
        let [left, right] =
            sides.map(|(entry, moment)| entry.map_or(0, |entry| entry.copies_at(moment)));
        spans.push(Span::styled(
            format!("{left} │ {right}"),
            if left + right > 0 { PLAIN } else { FAINT },
        ));
        let line = Line::from(spans);
        lines.push(if row == selected && explorer.focus == Pane::Table {
            Line::styled(line.to_string(), SELECTED)
        } else {
            line
        });
    }
    if tracked.is_empty() {
        lines.push(Line::styled(
            " There is no PHI, and no class changes.",
            FAINT,
        ));
    }
    render(
        frame,
        area,
        theme::pane("PHIs and classes", explorer.focus == Pane::Table),
        lines,
    );
}
