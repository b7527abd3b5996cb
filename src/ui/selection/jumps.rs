//! Jumps to a place, a definition or a use, and the way back from them.

use super::{Cell, Cursor, Depth, Place, Selection, Stop, Way};
use crate::analysis::{Side, last_writer};
use crate::passes::DecisionId;
use crate::ui::highlight::Token;
use crate::ui::model::StepId;

/// Where a jump started.
pub(super) struct Visit {
    depth: Depth,
    stop: Option<Stop>,
    step: StepId,
    side: Side,
    cursor: Cursor,
}

#[derive(Clone, Copy, PartialEq)]
enum Mention {
    Definition,
    Use,
}

impl Selection {
    /// Remembers where it came from.
    pub fn jump(&mut self, place: Place) {
        self.remember_place();
        self.go_to(place);
    }

    pub fn go_to(&mut self, place: Place) {
        let side = place.side;
        self.go_to_depth(Depth::Decisions);
        self.choose_side(side);
        if let Some(step) = place.decision.and_then(|id| self.model.step_of(side, id)) {
            self.go_to_step(step);
        }
        let Some(line) = place.line else { return };
        if self.listing.row_of(side, line).is_none() {
            // The line does not exist at this step: it is erased by now, or is still to be inserted.
            let trace = self.model.trace(side);
            let writer = line
                .inst()
                .and_then(|inst| last_writer(trace, inst, trace.edits.len()));
            let step = writer.and_then(|id| self.model.step_of(side, id));
            let last = self.model.outermost(self.model.steps.len() - 1);
            self.go_to_step(step.unwrap_or(last));
        }
        if let Some(row) = self.listing.row_of(side, line) {
            self.cursor = Cursor::on(row);
            self.stamp.step += 1;
        }
    }

    pub fn remember_place(&mut self) {
        self.history.push(Visit {
            depth: self.depth,
            stop: self.stop.clone(),
            step: self.step,
            side: self.side,
            cursor: self.cursor.clone(),
        });
    }

    pub fn has_jumped(&self) -> bool {
        !self.history.is_empty()
    }

    pub fn jump_back(&mut self) {
        let Some(visit) = self.history.pop() else {
            return self.say("There is no jump to go back from");
        };
        self.go_to_depth(visit.depth);
        self.stop = visit.stop;
        self.side = visit.side;
        self.go_to_step(visit.step);
        self.cursor = visit.cursor;
    }

    pub fn go_to_definition(&mut self) {
        match self.block_under_cursor() {
            Some(place) => self.jump(place),
            None => self.go_to_mention(Mention::Definition),
        }
    }

    pub fn go_to_use(&mut self) {
        self.go_to_mention(Mention::Use);
    }

    fn block_under_cursor(&self) -> Option<Place> {
        let (Token::Reference, name) = self.word()? else {
            return None;
        };
        let (side, _) = self.line()?;
        let function = self.function(side);
        let mut blocks = function.layout.iter().copied();
        let block = blocks.find(|&block| function.block_name(block) == name[1..])?;
        Some(Place::line(side, Cell::Label(block)))
    }

    fn go_to_mention(&mut self, mention: Mention) {
        let Some((side, reg)) = self.register() else {
            return self.say("There is no register on this line");
        };
        let function = self.function(side);
        let rows = &self.listing.rows;
        let wants_def = mention == Mention::Definition;
        let mentions_it = |&row: &usize| {
            let Some(inst) = rows[row][side].and_then(Cell::inst) else {
                return false;
            };
            let is_erased = function.block_of(inst).is_none();
            let mut regs = function[inst].regs();
            !is_erased
                && regs.any(|(_, operand)| operand.reg == reg && operand.is_def() == wants_def)
        };
        let way = match mention {
            Mention::Definition => Way::Backwards,
            Mention::Use => Way::Forwards,
        };
        let name = function.reg_name(reg);
        match way.round(self.cursor.row, rows.len()).find(mentions_it) {
            Some(row) if row == self.cursor.row && wants_def => self.say(format!(
                "This line defines {name}; press . to move along it, or u for a use"
            )),
            Some(row) => {
                self.jump_to_row(side, row);
                self.move_to_name(&name, mention);
            }
            None if wants_def => self.say(format!("Nothing defines {name} at this step")),
            None => self.say(format!("Nothing uses {name} at this step")),
        }
    }

    pub(super) fn jump_to_row(&mut self, side: Side, row: usize) {
        self.remember_place();
        self.side = side;
        self.cursor = Cursor::on(row);
        self.stamp.step += 1;
    }

    /// Results come first on a line, and uses last.
    fn move_to_name(&mut self, name: &str, mention: Mention) {
        let text = self.line_text();
        let stops = self.stops();
        let mut names = stops.iter().map(|word| &text[word.bytes.clone()]);
        let word = match mention {
            Mention::Definition => names.position(|own| own == name),
            Mention::Use => names.rposition(|own| own == name),
        };
        self.move_to_word(word.unwrap_or(0));
    }
}

impl Place {
    pub fn line(side: Side, line: Cell) -> Place {
        Place {
            side,
            decision: None,
            line: Some(line),
        }
    }

    pub fn decision(side: Side, decision: DecisionId) -> Place {
        Place {
            side,
            decision: Some(decision),
            line: None,
        }
    }
}
