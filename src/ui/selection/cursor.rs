//! The cursor in the MIR: its line, its word, and what they name.

use super::{Cell, Selection, Way};
use crate::analysis::{Side, register_named};
use crate::mir::{BlockId, InstId, Reg};
use crate::ui::highlight::{self, Token, Word};
use std::ops::Range;

#[derive(Clone, Default)]
pub(super) struct Cursor {
    pub row: usize,
    /// Among the words of the line that the cursor stops on.
    pub word: usize,
    /// The bytes of the line that a search has just matched.
    pub found: Option<Range<usize>>,
}

impl Cursor {
    pub fn on(row: usize) -> Cursor {
        Cursor {
            row,
            ..Cursor::default()
        }
    }
}

impl Selection {
    /// The cursor's row of the listing.
    pub fn row(&self) -> usize {
        self.cursor.row
    }

    /// The line under the cursor. Where its own side has a gap, that is the other side's line.
    pub fn line(&self) -> Option<(Side, Cell)> {
        self.listing
            .rows
            .get(self.cursor.row)?
            .preferring(self.side)
    }

    pub fn line_text(&self) -> String {
        let line = self.line();
        let text = line.map(|(side, cell)| self.text_of(side, cell));
        text.unwrap_or_default()
    }

    pub fn inst(&self) -> Option<(Side, InstId)> {
        let (side, cell) = self.line()?;
        Some((side, cell.inst()?))
    }

    /// The block that the cursor's line ends up in.
    pub fn block(&self) -> Option<(Side, BlockId)> {
        match self.line()? {
            (side, Cell::Label(block)) => Some((side, block)),
            (side, Cell::Inst(inst)) => {
                Some((side, self.model.runs[side].whereabouts.block(inst)?))
            }
        }
    }

    /// The words of the cursor's line that it can stop on.
    pub(super) fn stops(&self) -> Vec<Word> {
        let words = highlight::words(&self.line_text());
        let stops = words.iter().filter(|word| word.token != Token::Aside);
        stops.cloned().collect()
    }

    /// The bytes of its line that the cursor covers.
    pub fn span(&self) -> Option<Range<usize>> {
        let word = || Some(self.stops().get(self.cursor.word)?.bytes.clone());
        self.cursor.found.clone().or_else(word)
    }

    pub fn word(&self) -> Option<(Token, String)> {
        let word = self.stops().get(self.cursor.word)?.clone();
        Some((word.token, self.line_text()[word.bytes].to_owned()))
    }

    /// The register under the cursor, or else the line's first.
    pub fn register(&self) -> Option<(Side, Reg)> {
        let (side, inst) = self.inst()?;
        let function = self.function(side);
        let named = match self.word() {
            Some((Token::Register, name)) => register_named(function, &name),
            _ => None,
        };
        let first = function[inst].regs().next().map(|(_, first)| first.reg);
        Some((side, named.or(first)?))
    }

    /// Onto the first word of a row, or of the last row.
    pub fn move_to_row(&mut self, row: usize) {
        self.cursor = Cursor::on(row.min(self.listing.rows.len().saturating_sub(1)));
        self.stamp.cursor += 1;
    }

    /// Onto the word that holds this byte of the line, or else the last word before it.
    pub fn move_to_byte(&mut self, byte: usize) {
        let word = self
            .stops()
            .iter()
            .rposition(|word| word.bytes.start <= byte);
        self.move_to_word(word.unwrap_or(0));
    }

    pub fn move_by_word(&mut self, way: Way) {
        let word = way.round(self.cursor.word, self.stops().len()).next();
        self.move_to_word(word.unwrap_or(0));
    }

    pub(super) fn move_to_word(&mut self, word: usize) {
        self.cursor.word = word;
        self.cursor.found = None;
        self.stamp.cursor += 1;
    }
}
