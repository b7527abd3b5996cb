//! The cursor in the MIR: its line and word, and the jumps along definitions, uses and matches.

use super::listing::Cell;
use super::stepping::Way;
use super::{Explorer, Pane, Place};
use crate::analysis::register_named;
use crate::mir::{BlockId, InstId, Reg};
use crate::ui::highlight::Token;
use std::ops::Range;

impl Explorer {
    /// The line under the cursor. Where its own side has a gap, that is the other side's line.
    pub fn line(&self) -> Option<(usize, Cell)> {
        let row = self.listing.rows.get(self.listing.cursor)?;
        [self.side, 1 - self.side]
            .into_iter()
            .find_map(|side| Some((side, row[side]?)))
    }

    pub fn inst(&self) -> Option<(usize, InstId)> {
        self.line()
            .and_then(|(side, cell)| Some((side, cell.inst()?)))
    }

    /// The block that the cursor's line ends up in.
    pub(super) fn block(&self) -> Option<BlockId> {
        match self.line()? {
            (_, Cell::Label(block)) => Some(block),
            (side, Cell::Inst(inst)) => self.session.runs[side].whereabouts.block(inst),
        }
    }

    pub(super) fn put_cursor_on_side(&mut self, side: usize) {
        self.focus = [Pane::Left, Pane::Right][side];
        if std::mem::replace(&mut self.side, side) != side {
            self.explain_step();
        }
    }

    /// The text of the cursor's line, and the words on it that the cursor can stop on.
    pub fn stops(&mut self) -> (String, Vec<(Token, Range<usize>)>) {
        let text = self
            .line()
            .map(|(side, cell)| cell.text(self.session.function(side)))
            .unwrap_or_default();
        let words = self
            .highlighter
            .words(&text)
            .iter()
            .filter(|(token, _)| *token != Token::Aside)
            .cloned()
            .collect();
        (text, words)
    }

    pub(super) fn word_text(&mut self) -> Option<(Token, String)> {
        let (text, stops) = self.stops();
        stops
            .get(self.word)
            .map(|(token, range)| (*token, text[range.clone()].to_owned()))
    }

    /// The register under the cursor, or else the line's first.
    pub(super) fn register(&mut self) -> Option<(usize, Reg)> {
        let (side, inst) = self.inst()?;
        let word = self
            .word_text()
            .filter(|(token, _)| *token == Token::Register);
        let function = self.session.function(side);
        let named = word.and_then(|(_, name)| register_named(function, &name));
        named
            .or_else(|| function[inst].regs().next().map(|(_, first)| first.reg))
            .map(|reg| (side, reg))
    }

    pub(super) fn move_by_lines(&mut self, lines: isize) {
        self.listing
            .move_cursor(self.listing.cursor.saturating_add_signed(lines));
        self.word = 0;
    }

    pub(super) fn move_by_word(&mut self, way: Way) {
        let (_, stops) = self.stops();
        self.word = way.round(self.word, stops.len()).next().unwrap_or(0);
        self.reveal_word();
    }

    fn reveal_word(&mut self) {
        let (_, stops) = self.stops();
        if let Some((_, word)) = stops.get(self.word) {
            let width = self.drawn.text_width.max(1);
            self.first_column = if word.end <= width {
                0
            } else {
                self.first_column.max(word.end - width).min(word.start)
            };
        }
    }

    /// Puts the cursor on a row, and on the last mention of a name there, or the first if it is a result.
    fn land_on(&mut self, side: usize, row: usize, name: &str, is_result: bool) {
        self.jump(Place {
            side,
            decision: None,
            line: self.listing.rows[row][side],
        });
        let (text, stops) = self.stops();
        let mut mentions = stops
            .iter()
            .enumerate()
            .filter(|(_, (_, range))| text[range.clone()].eq_ignore_ascii_case(name));
        self.word = if is_result {
            mentions.next()
        } else {
            mentions.next_back()
        }
        .map_or(0, |(word, _)| word);
        self.reveal_word();
    }

    pub(super) fn go_to_definition(&mut self) {
        if let (Some((Token::Reference, name)), Some((side, _))) = (self.word_text(), self.line()) {
            let function = self.session.function(side);
            if let Some(&block) = function
                .layout
                .iter()
                .find(|&&block| function.block_name(block) == name[1..])
            {
                return self.jump(Place {
                    side,
                    decision: None,
                    line: Some(Cell::Label(block)),
                });
            }
        }
        self.go_to_mention(true);
    }

    pub(super) fn go_to_mention(&mut self, is_result: bool) {
        let Some((side, reg)) = self.register() else {
            return self.say("There is no register on this line");
        };
        let (function, rows) = (self.session.function(side), &self.listing.rows);
        let mentions = |&row: &usize| {
            let inst = rows[row][side]
                .and_then(Cell::inst)
                .filter(|&inst| function.block_of(inst).is_some());
            inst.is_some_and(|inst| {
                function[inst]
                    .regs()
                    .any(|(_, operand)| operand.reg == reg && operand.is_def() == is_result)
            })
        };
        let name = function.reg_name(reg);
        match if is_result {
            Way::Backwards
        } else {
            Way::Forwards
        }
        .round(self.listing.cursor, rows.len())
        .find(mentions)
        {
            Some(row) if row == self.listing.cursor && is_result => self.say(format!(
                "This line defines {name}; press . to move along it, or u for a use"
            )),
            Some(row) => self.land_on(side, row, &name, is_result),
            None => self.say(format!(
                "Nothing {} {name} at this step",
                if is_result { "defines" } else { "uses" }
            )),
        }
    }

    pub(super) fn find_match(&mut self, way: Way) {
        let Some((is_among_decisions, wanted)) = self.search.clone() else {
            return self.say("There is no search yet; / starts one");
        };
        if is_among_decisions {
            let matches = self.session.matcher(&wanted);
            let found = way
                .round(self.current, self.session.steps.len())
                .find(|&step| matches(step));
            drop(matches);
            found.into_iter().for_each(|_| self.remember_place());
            return self.go_or_say(found, &format!("No decision matches {wanted}"));
        }
        let (rows, lowered) = (&self.listing.rows, wanted.to_ascii_lowercase());
        let holds = |side: usize, row: usize| {
            let Some(mut text) = rows[row][side].map(|cell| cell.text(self.session.function(side)))
            else {
                return false;
            };
            text.make_ascii_lowercase();
            // %1 is not a match for %12.
            let runs_on = |at: usize| {
                lowered.starts_with('%')
                    && text[at + lowered.len()..].starts_with(|next: char| next.is_ascii_digit())
            };
            text.match_indices(&lowered).any(|(at, _)| !runs_on(at))
        };
        // A line that both sides have is searched on the cursor's side only.
        let side_of = |row: usize| {
            if rows[row][self.side].is_some() {
                self.side
            } else {
                1 - self.side
            }
        };
        match way
            .round(self.listing.cursor, rows.len())
            .find(|&row| holds(side_of(row), row))
        {
            Some(row) => self.land_on(side_of(row), row, &wanted, true),
            None => self.say(format!("No line holds {wanted} at this step")),
        }
    }
}
