//! Moving through the decisions.

use super::listing::{Cell, Listing};
use super::timeline::INPUT;
use super::{Explorer, Place};
use crate::analysis::{last_writer, summarise};
use crate::passes::DecisionId;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Forwards,
    Backwards,
}

impl Way {
    /// The places after or before `from`, nearest first.
    pub fn beyond(self, from: usize, length: usize) -> Box<dyn Iterator<Item = usize>> {
        match self {
            Way::Forwards => Box::new(from + 1..length),
            Way::Backwards => Box::new((0..from).rev()),
        }
    }

    /// The same, and then round from the other end, finishing with `from` itself.
    pub fn round(self, from: usize, length: usize) -> impl Iterator<Item = usize> {
        (1..=length).map(move |distance| {
            (from
                + if self == Way::Forwards {
                    distance
                } else {
                    length - distance
                })
                % length
        })
    }
}

impl Explorer {
    pub fn go_to_step(&mut self, step: usize) {
        self.show_step(step, self.session.steps[step].edits.clone());
    }

    /// With the step's subject marked, but its edits not yet made.
    pub fn go_to_eve_of(&mut self, step: usize) {
        self.show_step(
            step,
            self.session.steps[step]
                .edits
                .clone()
                .map(|edits| edits.start..edits.start),
        );
    }

    /// The function after the pass, with the cursor on the last line that it inserted.
    pub fn show_result(&mut self) {
        self.show_step(
            INPUT,
            [0, 1]
                .map(|side| self.session.trace(side).edits.len())
                .map(|end| end..end),
        );
        let is_new = |row: &[Option<Cell>; 2]| {
            row[0]
                .and_then(Cell::inst)
                .is_some_and(|inst| self.session.trace(0).is_inserted(inst))
        };
        self.listing.cursor = self.listing.rows.iter().rposition(is_new).unwrap_or(0);
    }

    fn show_step(&mut self, step: usize, edits: [Range<usize>; 2]) {
        self.current = step;
        let ids = self.session.steps[step].ids;
        self.listing = Listing::at(&mut self.session, ids, edits);
        let subject = self
            .decision()
            .and_then(|(side, id)| Some((side, self.session.trace(side)[id].subject?)));
        self.listing.cursor = subject
            .and_then(|(side, inst)| self.listing.row_of(side, Cell::Inst(inst)))
            .unwrap_or(0);
        self.word = 0;
        self.outline.scroll.follow();
        self.follow_subject_in_table();
        self.explain_step();
    }

    /// The cursor's side first, then the other if it has something else to say.
    pub(super) fn explain_step(&mut self) {
        self.why_scroll = Default::default();
        let session = &mut self.session;
        let step = &session.steps[self.current];
        let told = [self.side, 1 - self.side]
            .into_iter()
            .filter_map(|side| Some((side, step.ids[side]?)));
        let mut accounts: Vec<_> = told
            .map(|(side, id)| {
                (
                    side,
                    session.narrators[side].explain(&session.runs[side].trace, id),
                )
            })
            .collect();
        accounts.truncate(if step.differs { 2 } else { 1 });
        let is_one_sided = step.ids.contains(&None);
        let label = |side: usize| {
            if step.differs || is_one_sided {
                format!("{}: ", session.runs[side].recipe.title())
            } else {
                String::new()
            }
        };
        self.explanation = match accounts.is_empty() {
            true => format!(
                "{}\nPress → to step, d for where the rules differ, or v for what is worth a look.",
                summarise(session.trace(self.side))
            ),
            false => accounts
                .iter()
                .map(|(side, account)| format!("{}{account}", label(*side)))
                .collect::<Vec<_>>()
                .join("\n\n"),
        };
    }

    /// The current decision, on the cursor's side if that side has one.
    pub fn decision(&self) -> Option<(usize, DecisionId)> {
        self.session.steps[self.current].decision(self.side)
    }

    pub fn label(&self, step: usize) -> Option<String> {
        self.session.steps[step]
            .decision(self.side)
            .map(|(side, id)| self.session.trace(side).label(id))
    }

    pub fn ancestry(&self, step: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(step), |&step| self.session.steps[step].parent)
    }

    pub fn outermost(&self) -> usize {
        self.ancestry(self.current).last().unwrap_or(INPUT)
    }

    fn step_of(&self, side: usize, id: DecisionId) -> Option<usize> {
        self.session
            .steps
            .iter()
            .position(|step| step.ids[side] == Some(id))
    }

    /// By a decision's id, or by its number in the list.
    pub fn step_named(&self, name: &str) -> Option<usize> {
        match name.parse::<usize>() {
            Ok(number) => self
                .session
                .steps
                .iter()
                .position(|step| step.number == number),
            Err(_) => {
                (0..2).find_map(|side| self.step_of(side, self.session.trace(side).find(name)?))
            }
        }
    }

    pub(super) fn crash_step(&self) -> Option<usize> {
        self.step_of(0, self.session.trace(0).crash()?)
    }

    pub fn phase(&self, step: usize) -> Option<&'static str> {
        self.session.steps[step]
            .decision(0)
            .map(|(side, id)| self.session.trace(side)[id].phase)
    }

    /// Stays among sub-steps once inside them, and leaves them at either end.
    pub(super) fn step(&mut self, way: Way) {
        let steps = &self.session.steps;
        let within = |&step: &usize| step < steps[self.outermost()].end;
        let target = match (way, steps[self.current].parent) {
            (Way::Forwards, Some(_)) => Some(steps[self.current].end)
                .filter(within)
                .or_else(|| self.next_row(way)),
            (Way::Backwards, Some(parent)) => (parent..self.current)
                .rfind(|&step| step == parent || steps[step].parent == Some(parent)),
            (_, None) => self.next_row(way),
        };
        self.go_or_say(
            target,
            if way == Way::Forwards {
                "This is the last decision"
            } else {
                "This is the input, before any decision"
            },
        );
    }

    fn next_row(&self, way: Way) -> Option<usize> {
        let (row, rows) = (self.outline.row_of(self.current), &self.outline.rows);
        match way {
            Way::Forwards => rows.get(row + 1),
            Way::Backwards => rows[..=row].iter().rfind(|row| row.0 < self.outermost()),
        }
        .map(|row| row.0)
    }

    pub(super) fn step_over(&mut self) {
        self.go_or_say(self.next_row(Way::Forwards), "This is the last decision");
    }

    pub(super) fn step_into(&mut self) {
        let first =
            Some(self.current + 1).filter(|&step| step < self.session.steps[self.current].end);
        self.go_or_say(first, "This decision has no sub-steps");
    }

    pub(super) fn go_to_last(&mut self) {
        let last = self.outline.rows.last().map_or(INPUT, |row| row.0);
        let end = if self.outline.filter.is_empty() {
            self.ancestry(self.session.steps.len() - 1).last()
        } else {
            None
        };
        self.go_to_step(end.unwrap_or(last));
    }

    pub(super) fn go_to_phase(&mut self, way: Way) {
        let rows = &self.outline.rows;
        let phase_of = |row: usize| self.phase(rows[row].0);
        let opens_phase = |&row: &usize| row == 0 || phase_of(row) != phase_of(row - 1);
        let target = way
            .beyond(self.outline.row_of(self.current), rows.len())
            .find(opens_phase)
            .map(|row| rows[row].0);
        self.go_or_say(
            target,
            if way == Way::Forwards {
                "This is the last phase"
            } else {
                "This is the input, before any decision"
            },
        );
    }

    pub(super) fn go_to_difference(&mut self, way: Way) {
        let (rows, steps) = (&self.outline.rows, &self.session.steps);
        let target = way
            .beyond(self.outline.row_of(self.current), rows.len())
            .map(|row| rows[row].0)
            .find(|&step| steps[step].differs);
        let otherwise = match (steps.iter().any(|step| step.differs), way) {
            (false, _) => "The two sides make the same decisions everywhere in this function",
            (true, Way::Forwards) => "The two sides do not differ after this",
            (true, Way::Backwards) => "The two sides do not differ before this",
        };
        self.go_or_say(target, otherwise);
    }

    pub(super) fn continue_to_breakpoint(&mut self, way: Way) {
        if self.breakpoints.is_empty() {
            return self.say("There is no breakpoint yet; B sets one");
        }
        let matchers: Vec<_> = self
            .breakpoints
            .iter()
            .map(|query| self.session.matcher(query))
            .collect();
        let hit = |step| Some((step, matchers.iter().position(|matches| matches(step))?));
        let found = way
            .beyond(self.current, self.session.steps.len())
            .find_map(hit);
        drop(matchers);
        if let Some((_, breakpoint)) = found {
            self.say(format!(
                "Stopped at the breakpoint on {}",
                self.breakpoints[breakpoint]
            ));
        }
        self.go_or_say(
            found.map(|(step, _)| step),
            "No breakpoint is hit in that direction",
        );
    }

    pub(super) fn go_or_say(&mut self, step: Option<usize>, otherwise: &str) {
        match step {
            Some(step) => self.go_to_step(step),
            None => self.say(otherwise),
        }
    }

    /// Remembers where it came from.
    pub fn jump(&mut self, place: Place) {
        self.remember_place();
        self.put_cursor_on_side(place.side);
        if let Some(step) = place.decision.and_then(|id| self.step_of(place.side, id)) {
            self.go_to_step(step);
        }
        let Some(line) = place.line else { return };
        if self.listing.row_of(place.side, line).is_none() {
            // The line does not exist at this step: it is erased by now, or is still to be inserted.
            let trace = self.session.trace(place.side);
            let writer = line
                .inst()
                .and_then(|inst| last_writer(trace, inst, trace.edits.len()));
            match writer.and_then(|id| self.step_of(place.side, id)) {
                Some(step) => self.go_to_step(step),
                None => self.go_to_last(),
            }
        }
        if let Some(row) = self.listing.row_of(place.side, line) {
            (self.listing.cursor, self.word) = (row, 0);
            self.listing.refit();
        }
    }

    pub(super) fn remember_place(&mut self) {
        self.history.push((
            self.current,
            self.side,
            self.line().map(|(_, cell)| cell),
            self.word,
        ));
    }

    pub(super) fn jump_back(&mut self) {
        let Some((step, side, line, word)) = self.history.pop() else {
            return self.say("There is no jump to go back from");
        };
        self.put_cursor_on_side(side);
        self.go_to_step(step);
        let row = line.and_then(|line| {
            [side, 1 - side]
                .into_iter()
                .find_map(|side| self.listing.row_of(side, line))
        });
        (self.listing.cursor, self.word) = (row.unwrap_or(self.listing.cursor), word);
    }
}
