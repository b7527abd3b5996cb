//! Draws the explorer. This file shares out the screen, and each of the others draws one pane.

mod bars;
mod decisions;
mod findings;
pub mod listing;
mod table;
mod why;

use super::explorer::{Explorer, Pane};
use super::theme::clipped;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, Paragraph};

/// From here on the decisions stand beside the MIR instead of under it.
const WIDE: u16 = 140;
/// From here on the findings have a pane of their own instead of sharing one.
const VERY_WIDE: u16 = 180;
const ROOM_FOR_TWO_SIDES: u16 = 110;

pub fn draw(frame: &mut Frame, explorer: &mut Explorer) {
    let whole = frame.area();
    explorer.drawn.panes.clear();
    explorer.drawn.width = whole.width;
    let lower_height = (whole.height.saturating_mul(5) / 12).clamp(4, 16);
    let [title, phases, upper, lower, footer] = Layout::vertical([
        Length(1),
        Length(1),
        Fill(1),
        Length(lower_height),
        Length(1),
    ])
    .areas(whole);
    bars::draw_title(frame, title, explorer);
    bars::draw_phases(frame, phases, explorer);

    let focused_tab =
        Some(explorer.focus).filter(|pane| matches!(pane, Pane::Table | Pane::Findings));
    let (decisions, sides, tabs) = if whole.width >= WIDE {
        let [decisions, sides] =
            Layout::horizontal([Length(whole.width / 5 + 4), Fill(1)]).areas(upper);
        let tabs = match whole.width {
            VERY_WIDE.. => vec![
                (Pane::Why, Fill(3)),
                (Pane::Table, Length(66)),
                (Pane::Findings, Fill(2)),
            ],
            _ => vec![
                (Pane::Why, Fill(1)),
                (focused_tab.unwrap_or(Pane::Table), Length(66)),
            ],
        };
        (decisions, sides, share(lower, &tabs))
    } else {
        // The table and the findings need the whole width.
        let [decisions, why] = Layout::horizontal([
            Length(if focused_tab.is_some() {
                0
            } else {
                whole.width / 8 * 3
            }),
            Fill(1),
        ])
        .areas(lower);
        (
            decisions,
            upper,
            vec![(focused_tab.unwrap_or(Pane::Why), why)],
        )
    };

    decisions::draw(frame, decisions, explorer, whole.width < VERY_WIDE);
    let has_nothing_to_compare =
        whole.width < ROOM_FOR_TWO_SIDES && !explorer.session.steps.iter().any(|step| step.differs);
    listing::draw(
        frame,
        sides,
        explorer,
        explorer.is_zoomed.unwrap_or(has_nothing_to_compare),
    );
    for (pane, area) in tabs {
        match pane {
            Pane::Table => table::draw(frame, area, explorer),
            Pane::Findings => findings::draw(frame, area, explorer),
            _ => why::draw(frame, area, explorer),
        }
    }
    bars::draw_footer(frame, footer, explorer);
    if let Some(menu) = &mut explorer.menu {
        menu.draw(frame, upper.union(lower));
    }
}

fn share(area: Rect, tabs: &[(Pane, Constraint)]) -> Vec<(Pane, Rect)> {
    let areas = Layout::horizontal(tabs.iter().map(|tab| tab.1)).split(area);
    tabs.iter()
        .map(|tab| tab.0)
        .zip(areas.iter().copied())
        .collect()
}

/// The inside of a bordered pane, which is also noted for the mouse.
fn claim(explorer: &mut Explorer, pane: Pane, area: Rect) -> Rect {
    let inner = Block::bordered().inner(area);
    explorer.drawn.panes.push((pane, inner));
    inner
}

fn render(frame: &mut Frame, area: Rect, border: Block, lines: Vec<Line>) {
    frame.render_widget(Paragraph::new(lines).block(border), area);
}
