//! The MIR of each side.

use super::{claim, clipped, render};
use crate::analysis::count;
use crate::mir::{Function, InstId};
use crate::ui::explorer::folds::Shown;
use crate::ui::explorer::listing::{Cell, Mark};
use crate::ui::explorer::{Explorer, Pane};
use crate::ui::highlight::Token;
use crate::ui::theme::{self, ACCENT, ALARM, FAINT, PLAIN, SELECTED, STRONG};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use std::ops::Range;

/// A column for the mark, and one for the loop bar.
const MARGIN: usize = 2;

pub fn draw(frame: &mut Frame, area: Rect, explorer: &mut Explorer, is_zoomed: bool) {
    let sides = if is_zoomed {
        vec![explorer.side]
    } else {
        vec![0, 1]
    };
    let areas = Layout::horizontal(sides.iter().map(|_| Constraint::Fill(1))).split(area);
    let height = usize::from(area.height.saturating_sub(2));
    let listing = &mut explorer.listing;
    listing.fit(height, explorer.folds_lines);
    let cursor = listing.place_of(listing.cursor);
    let window = listing
        .scroll
        .window(listing.shown.len(), Some(cursor..cursor + 1), height);
    let shown = listing.shown[window].to_vec();

    for (&side, &area) in sides.iter().zip(areas.iter()) {
        let pane = [Pane::Left, Pane::Right][side];
        let width = usize::from(claim(explorer, pane, area).width).saturating_sub(MARGIN);
        (
            explorer.drawn.margin,
            explorer.drawn.text_width,
            explorer.drawn.is_zoomed,
        ) = (MARGIN, width.saturating_sub(1), is_zoomed);
        let lines = shown.iter().map(|shown| match shown {
            Shown::Row(row) => line(explorer, side, *row, width),
            Shown::Fold(rows) => Line::styled(format!("  ⋯ {} unchanged", rows.len()), FAINT),
        });
        let lines = lines.collect();

        let mut title = explorer.session.runs[side].recipe.title();
        if is_zoomed && !explorer.session.steps.iter().any(|step| step.differs) {
            title = format!(
                "MIR · the same under {title} and {}",
                explorer.session.runs[1 - side].recipe.title()
            );
        }
        let crossings = explorer.listing.sides[side].crossing_count;
        let tally = Span::styled(
            format!(" {} in loops ", count(crossings, "bank copy")),
            if crossings > 0 { ALARM } else { FAINT },
        );
        let border = theme::pane(&clipped(&title, width), explorer.focus == pane);
        let has_loops = !explorer.session.runs[side].whereabouts.loops.is_empty();
        render(
            frame,
            area,
            if has_loops {
                border.title_bottom(tally)
            } else {
                border
            },
            lines,
        );
    }
}

fn line(explorer: &mut Explorer, side: usize, row: usize, width: usize) -> Line<'static> {
    let Some(cell) = explorer.listing.rows[row][side] else {
        return Line::default();
    };
    let has_cursor = row == explorer.listing.cursor && explorer.line() == Some((side, cell));
    let cursor_word = has_cursor
        .then(|| {
            explorer
                .stops()
                .1
                .get(explorer.word)
                .map(|(_, word)| word.clone())
        })
        .flatten();
    let (function, run, notes) = (
        explorer.session.replays[side].function(),
        &explorer.session.runs[side],
        &explorer.listing.sides[side],
    );
    let text = cell.text(function);
    let inst = match cell {
        Cell::Inst(inst) => inst,
        Cell::Label(block) => {
            let mark = if run.whereabouts.loops.depth(block) > 0 {
                " ↻"
            } else {
                "  "
            };
            let style = if has_cursor {
                STRONG.patch(SELECTED)
            } else {
                STRONG
            };
            return Line::from(vec![
                Span::styled(mark, ACCENT),
                Span::styled(clipped(&text, width), style),
            ]);
        }
    };

    let mark = notes.marks.get(&inst).copied();
    let (glyph, glyph_style) = match mark {
        Some(Mark::Inserted) => ("+", ACCENT),
        Some(Mark::Erased) => ("-", ALARM),
        Some(Mark::Changed) => ("~", ACCENT),
        Some(Mark::Subject) => ("▸", ACCENT),
        None => (
            if run.trace.is_inserted(inst) {
                "·"
            } else {
                " "
            },
            FAINT,
        ),
    };
    let is_looped = function
        .block_of(inst)
        .or(run.whereabouts.block(inst))
        .is_some_and(|block| run.whereabouts.loops.depth(block) > 0);
    let mut spans = vec![
        Span::styled(glyph, glyph_style),
        Span::styled(if is_looped { "┊" } else { " " }, FAINT),
    ];
    let tag = match (notes.evidence.get(&inst), notes.crossings.get(&inst)) {
        (Some(role), _) => Span::styled(format!(" ◂ {}", role.replace('_', " ")), ACCENT),
        (None, Some(direction)) => Span::styled(format!(" {direction}"), ALARM),
        (None, None) => Span::raw(""),
    };

    let room = width.saturating_sub(tag.width());
    let byte_at = |column: usize| {
        text.char_indices()
            .nth(column)
            .map_or(text.len(), |(at, _)| at)
    };
    let is_cut = byte_at(explorer.first_column + room) < text.len();
    let visible = byte_at(explorer.first_column)
        ..byte_at(explorer.first_column + room.saturating_sub(usize::from(is_cut)));
    // Lines can be thousands of characters long, and only the start decides how the visible part looks.
    let words = explorer
        .highlighter
        .words(&text[..byte_at(explorer.first_column + room + 24)]);
    let emphasis = if mark.is_some() { STRONG } else { PLAIN };
    for (piece, style) in styled_pieces(function, inst, &text, &words) {
        let (start, end) = (piece.start.max(visible.start), piece.end.min(visible.end));
        if start < end {
            let style = if mark == Some(Mark::Erased) {
                FAINT.crossed_out()
            } else {
                style.patch(emphasis)
            };
            let is_cursor = cursor_word
                .as_ref()
                .is_some_and(|word| word.start == piece.start);
            spans.push(Span::styled(
                text[start..end].to_owned(),
                if is_cursor {
                    style.patch(SELECTED)
                } else {
                    style
                },
            ));
        }
    }
    spans.extend(is_cut.then(|| Span::styled("…", FAINT)));
    let used: usize = spans.iter().map(Span::width).sum();
    spans.extend([
        Span::raw(" ".repeat((MARGIN + room).saturating_sub(used))),
        tag,
    ]);
    Line::from(spans)
}

/// The whole line in order: its words, and the punctuation between them.
fn styled_pieces(
    function: &Function,
    inst: InstId,
    text: &str,
    words: &[(Token, Range<usize>)],
) -> Vec<(Range<usize>, Style)> {
    let mut registers = function[inst].regs().map(|(_, operand)| operand.reg);
    let (mut pieces, mut end, mut bank) = (Vec::new(), 0, None);
    for (token, word) in words {
        if *token == Token::Register {
            bank = registers.next().and_then(|reg| function.bank(reg));
        }
        let style = match token {
            Token::Register | Token::Class => theme::bank(bank),
            Token::Flag | Token::Aside => FAINT,
            Token::Opcode | Token::Reference => PLAIN,
        };
        pieces.extend([
            (std::mem::replace(&mut end, word.end)..word.start, PLAIN),
            (word.clone(), style),
        ]);
    }
    pieces.push((end..text.len(), PLAIN));
    pieces
}
