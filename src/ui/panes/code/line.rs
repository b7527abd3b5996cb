//! One line of MIR as it is drawn: its margin, its text in colour, and its tag.

use super::excerpt::{Cut, Excerpt};
use crate::analysis::Side;
use crate::mir::{Function, InstId};
use crate::ui::highlight::{self, Token};
use crate::ui::selection::{Cell, Mark, Selection, Tag};
use crate::ui::theme::{self, ACCENT, ALARM, FAINT, PLAIN, SELECTED, STRONG};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use std::ops::Range;

/// A column for the mark, and one for the loop.
pub const MARGIN: usize = 2;
/// How far past the last visible byte the highlighter reads, to finish the word. A line can have thousands.
const LOOKAHEAD: usize = 24;

/// A character in its style.
pub type Glyph = (char, Style);

pub struct CodeLine<'a> {
    selection: &'a Selection,
    side: Side,
    cell: Cell,
    text: String,
    cursor: Option<Range<usize>>,
    excerpt: Excerpt,
    /// Left out where it would cost the text an operand. The margin marks the line all the same.
    tag: Option<(String, Style)>,
}

impl<'a> CodeLine<'a> {
    /// `None` where the side has a gap. `room` is for the text and the tag.
    pub fn new(
        selection: &'a Selection,
        side: Side,
        row: usize,
        room: usize,
        first_column: usize,
    ) -> Option<CodeLine<'a>> {
        let cell = selection.listing().rows[row][side]?;
        let text = selection.text_of(side, cell);
        let has_cursor = row == selection.row() && selection.line() == Some((side, cell));
        let cursor = match cell {
            _ if !has_cursor => None,
            Cell::Label(_) => Some(0..text.len()),
            Cell::Inst(_) => selection.span(),
        };

        let tagged = cell.inst().and_then(|inst| {
            let (tag, style, most) = tag_of(selection, side, inst)?;
            let left_over = room.checked_sub(tag.chars().count())?;
            Some((Excerpt::whole(&text, left_over, most)?, Some((tag, style))))
        });
        let (mut excerpt, mut tag) = match tagged {
            _ if first_column > 0 => (Excerpt::scrolled(&text, first_column, room), None),
            Some(tagged) => tagged,
            None => (Excerpt::of(&text, room), None),
        };
        if let Some(cursor) = &cursor
            && first_column == 0
            && !excerpt.shows(&text, cursor)
        {
            excerpt = Excerpt::around(&text, cursor, room);
            tag = None;
        }
        Some(CodeLine {
            selection,
            side,
            cell,
            text,
            cursor,
            excerpt,
            tag,
        })
    }

    /// The byte of the text in a column, or else in the last column before it that has one.
    pub fn byte_at(&self, column: usize) -> usize {
        let columns = self.excerpt.0.iter().take(column + 1);
        columns.flatten().last().copied().unwrap_or(0)
    }

    pub fn with_margin(&self) -> Line<'static> {
        let mut glyphs = vec![self.mark_glyph(), self.loop_glyph()];
        glyphs.extend(self.glyphs());
        line_of(&glyphs)
    }

    /// The text and the tag.
    pub fn glyphs(&self) -> Vec<Glyph> {
        let mut glyphs = glyphs_of(&self.text, &self.excerpt, &self.styles());
        if let Some((tag, style)) = &self.tag {
            glyphs.extend(tag.chars().map(|character| (character, *style)));
        }
        glyphs
    }

    fn mark(&self) -> Option<Mark> {
        let notes = &self.selection.listing().notes[self.side];
        notes.marks.get(&self.cell).copied()
    }

    fn mark_glyph(&self) -> Glyph {
        let tags = &self.selection.listing().notes[self.side].tags;
        let trace = self.selection.model().trace(self.side);
        match (self.mark(), self.cell.inst()) {
            (Some(Mark::Inserted), _) => ('+', ACCENT),
            (Some(Mark::Erased), _) => ('-', ALARM),
            (Some(Mark::NewClass | Mark::NewOperand | Mark::NewOpcode), _) => ('~', ACCENT),
            (Some(Mark::Subject), _) => ('▸', ACCENT),
            (None, Some(inst)) if tags.contains_key(&inst) => ('◆', ACCENT),
            (None, Some(inst)) if trace.is_inserted(inst) => ('·', FAINT),
            (None, _) => (' ', PLAIN),
        }
    }

    fn loop_glyph(&self) -> Glyph {
        let whereabouts = &self.selection.model().runs[self.side].whereabouts;
        let crossings = &self.selection.listing().notes[self.side].crossings;
        let is_looped = |block| whereabouts.loops.depth(block) > 0;
        let block_of = |inst| {
            let now = self.selection.function(self.side).block_of(inst);
            now.or(whereabouts.block(inst))
        };
        match self.cell {
            Cell::Label(block) if is_looped(block) => ('↻', ACCENT),
            Cell::Inst(inst) if crossings.contains_key(&inst) => ('⇄', ALARM),
            Cell::Inst(inst) if block_of(inst).is_some_and(is_looped) => ('┊', FAINT),
            _ => (' ', PLAIN),
        }
    }

    /// By byte, as far as the excerpt goes.
    fn styles(&self) -> Vec<Style> {
        let end = end_to_style(&self.text, &self.excerpt);
        let mut styles = match (self.cell, self.mark()) {
            (Cell::Label(_), _) => vec![STRONG; end],
            (_, Some(Mark::Erased)) => vec![FAINT.crossed_out(); end],
            (Cell::Inst(inst), Some(_)) => colours(
                self.selection.function(self.side),
                inst,
                &self.text[..end],
                STRONG,
            ),
            (Cell::Inst(inst), None) => colours(
                self.selection.function(self.side),
                inst,
                &self.text[..end],
                PLAIN,
            ),
        };
        if let Some(cursor) = &self.cursor {
            for style in styles.iter_mut().take(cursor.end).skip(cursor.start) {
                *style = style.patch(SELECTED);
            }
        }
        styles
    }
}

/// How much of a text needs styles for an excerpt of it to be drawn.
pub fn end_to_style(text: &str, excerpt: &Excerpt) -> usize {
    let last_shown = excerpt.0.iter().flatten().last().copied();
    (last_shown.unwrap_or(0) + LOOKAHEAD..text.len())
        .find(|&byte| text.is_char_boundary(byte))
        .unwrap_or(text.len())
}

/// `styles` is by byte.
pub fn glyphs_of(text: &str, excerpt: &Excerpt, styles: &[Style]) -> Vec<Glyph> {
    let glyph_at = |byte: usize| Some((text[byte..].chars().next()?, styles[byte]));
    let columns = excerpt.0.iter();
    columns
        .map(|byte| byte.and_then(glyph_at).unwrap_or(('…', FAINT)))
        .collect()
}

/// By byte, with each register in the colour of its bank.
pub fn colours(function: &Function, inst: InstId, text: &str, emphasis: Style) -> Vec<Style> {
    let mut styles = vec![emphasis; text.len()];
    let mut registers = function[inst].regs().map(|(_, operand)| operand.reg);
    let mut bank = None;
    for word in highlight::words(text).iter() {
        if word.token == Token::Register {
            bank = registers.next().and_then(|reg| function.bank(reg));
        }
        let colour = match word.token {
            Token::Register | Token::Class => theme::bank(bank),
            Token::Flag | Token::Aside => FAINT,
            Token::Opcode | Token::Reference => PLAIN,
        };
        styles[word.bytes.clone()].fill(colour.patch(emphasis));
    }
    styles
}

/// With the most that the text may give up for it.
fn tag_of(selection: &Selection, side: Side, inst: InstId) -> Option<(String, Style, Cut)> {
    let notes = &selection.listing().notes[side];
    if let Some(tag) = notes.tags.get(&inst) {
        let most = match tag {
            Tag::Role(role) if role.is_about_implicit_operand() => Cut::Asides,
            _ => Cut::Prefixes,
        };
        return Some((format!("  ◂ {tag}"), ACCENT, most));
    }
    let direction = notes.crossings.get(&inst)?;
    Some((format!("  {direction}"), ALARM, Cut::Prefixes))
}

pub fn line_of(glyphs: &[Glyph]) -> Line<'static> {
    let runs = glyphs.chunk_by(|left, right| left.1 == right.1);
    let span = |run: &[Glyph]| {
        let text: String = run.iter().map(|glyph| glyph.0).collect();
        Span::styled(text, run[0].1)
    };
    runs.map(span).collect()
}
