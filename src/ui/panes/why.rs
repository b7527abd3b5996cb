//! The explanation of the current decision, and the source line under the cursor.

use super::{claim, clipped, render};
use crate::ui::explorer::{Explorer, Pane};
use crate::ui::theme::{self, FAINT};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

pub fn draw(frame: &mut Frame, area: Rect, explorer: &mut Explorer) {
    let inner = claim(explorer, Pane::Why, area);
    let width = inner.width;
    let mut lines = theme::paragraphs(&explorer.explanation, width);
    if let Some((side, inst)) = explorer.inst() {
        let function = explorer.session.replays[side].function();
        let place = explorer.source_files.describe(
            &explorer.input.module,
            function.text(function[inst].debug_location),
        );
        lines.extend(place.map(|place| Line::styled(clipped(&place, width.into()), FAINT)));
    }
    let window = explorer
        .why_scroll
        .window(lines.len(), None, inner.height.into());

    let llvm = explorer
        .decision()
        .map(|(side, id)| explorer.session.trace(side)[id].facts.llvm_function())
        .filter(|name| !name.is_empty());
    let title = match (explorer.decision(), llvm) {
        (None, _) => "Overview".to_owned(),
        (_, None) => "Why".to_owned(),
        (_, Some(llvm)) => format!("Why · {llvm}"),
    };
    let mut border = theme::pane(
        &clipped(&title, usize::from(width).saturating_sub(2)),
        explorer.focus == Pane::Why,
    );
    if let Some(label) = explorer.label(explorer.current) {
        border = border.title_bottom(Span::styled(format!(" {label} "), FAINT));
    }
    if window.end < lines.len() {
        let how = if explorer.focus == Pane::Why {
            " more ↓ "
        } else {
            " more: W "
        };
        border = border.title_bottom(Line::styled(how, theme::ACCENT).right_aligned());
    }
    render(frame, area, border, lines.drain(window).collect());
}
