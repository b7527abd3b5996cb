//! Moving through the decisions.

use super::{Selection, Way};
use crate::analysis::count;
use crate::ui::model::{INPUT, StepId};

const AT_THE_INPUT: &str = "This is the input, before any decision";
const AT_THE_END: &str = "This is the last decision";

impl Selection {
    pub fn go_or_say(&mut self, step: Option<StepId>, otherwise: &str) {
        match step {
            Some(step) => self.go_to_step(step),
            None => self.say(otherwise),
        }
    }

    /// Stays among sub-steps once inside them, and leaves them at either end.
    pub fn take_step(&mut self, way: Way) {
        let steps = &self.model.steps;
        let after_sub_steps = steps[self.step].end;
        let has_later_sub_step = after_sub_steps < steps[self.model.outermost(self.step)].end;
        let target = match (way, steps[self.step].parent) {
            (Way::Forwards, _) if has_later_sub_step => Some(after_sub_steps),
            (Way::Backwards, Some(parent)) => (parent..self.step)
                .rfind(|&step| step == parent || steps[step].parent == Some(parent)),
            _ => self.next_row(way),
        };
        match way {
            Way::Forwards => self.go_or_say(target, AT_THE_END),
            Way::Backwards => self.go_or_say(target, AT_THE_INPUT),
        }
    }

    fn next_row(&self, way: Way) -> Option<StepId> {
        let outermost = self.model.outermost(self.step);
        let mut firsts = self.outline.rows.iter().map(|row| row.first);
        match way {
            Way::Forwards => firsts.find(|&first| first > outermost),
            Way::Backwards => firsts.rfind(|&first| first < outermost),
        }
    }

    pub fn move_by_rows(&mut self, distance: isize) {
        let rows = &self.outline.rows;
        let here = self.outline.row_of(self.step);
        let there = here.saturating_add_signed(distance).min(rows.len() - 1);
        self.go_to_step(rows[there].first);
    }

    pub fn step_over(&mut self) {
        self.go_or_say(self.next_row(Way::Forwards), AT_THE_END);
    }

    pub fn is_on_fold(&self) -> bool {
        let row = self.outline.rows[self.outline.row_of(self.step)];
        row.first == self.step && row.fold.is_some()
    }

    pub fn first_sub_step(&self) -> Option<StepId> {
        (self.step + 1..self.model.steps[self.step].end).next()
    }

    /// Opens a fold, or else goes to the first sub-step.
    pub fn step_into(&mut self) {
        if self.is_on_fold() {
            self.outline.opened.insert(self.step);
            return self.rebuild_outline();
        }
        self.go_or_say(self.first_sub_step(), "This decision has no sub-steps");
    }

    pub fn go_to_last(&mut self) {
        self.go_to_step(self.outline.kept.last().copied().unwrap_or(INPUT));
    }

    pub fn go_to_phase(&mut self, way: Way) {
        let mut starts = vec![INPUT];
        let is_same_phase =
            |&left: &_, &right: &_| self.model.phase(left) == self.model.phase(right);
        starts.extend(
            self.outline
                .kept
                .chunk_by(is_same_phase)
                .map(|phase| phase[0]),
        );
        let here = self.model.outermost(self.step);
        let mut starts = starts.into_iter();
        match way {
            Way::Forwards => {
                self.go_or_say(starts.find(|&start| start > here), "This is the last phase")
            }
            Way::Backwards => self.go_or_say(starts.rfind(|&start| start < here), AT_THE_INPUT),
        }
    }

    /// Goes to the first step of the next sort of difference.
    pub fn go_to_difference(&mut self, way: Way) {
        let differences = self.model.differences(self.outline.kept.iter().copied());
        let here = self.model.outermost(self.step);
        let mut firsts = differences.iter().map(|difference| difference.first);
        let found = match way {
            Way::Forwards => firsts.position(|first| first > here),
            Way::Backwards => firsts.rposition(|first| first < here),
        };
        if let Some(place) = found {
            let difference = &differences[place];
            self.go_to_step(difference.first);
            if difference.count > 1 {
                self.say(format!(
                    "Difference {} of {}: the first of {} like it. F differs lists them all",
                    place + 1,
                    differences.len(),
                    difference.count
                ));
            }
            return;
        }
        let differs_later = |&step: &StepId| step > here && self.model.steps[step].differs;
        self.say(match way {
            _ if !self.model.differs_anywhere() => {
                "The two sides make the same decisions everywhere in this function"
            }
            _ if !self.outline.filter.is_empty() => {
                "The filter leaves no other difference that way"
            }
            Way::Forwards if self.outline.kept.iter().any(differs_later) => {
                "The differences after this are like earlier ones. F differs lists them all"
            }
            Way::Forwards => "The two sides do not differ after this",
            Way::Backwards => "The two sides do not differ before this",
        });
    }

    pub fn continue_to(&mut self, breakpoints: &[String], way: Way) {
        if breakpoints.is_empty() {
            return self.say("There is no breakpoint yet; B sets one");
        }
        let model = self.model.clone();
        let matchers: Vec<_> = breakpoints
            .iter()
            .map(|query| model.matcher(query))
            .collect();
        for step in way.beyond(self.step, model.steps.len()) {
            if let Some(hit) = matchers.iter().position(|matches| matches(step)) {
                self.go_to_step(step);
                return self.say(format!("Stopped at the breakpoint on {}", breakpoints[hit]));
            }
        }
        self.say("No breakpoint is hit in that direction");
    }

    pub fn set_filter(&mut self, filter: String) {
        self.outline.filter = filter;
        self.rebuild_outline();
        if self.outline.filter.is_empty() {
            return;
        }
        let here = self.model.outermost(self.step);
        let kept = &self.outline.kept;
        let notice = format!(
            "The filter leaves {}; Esc clears it",
            count(kept.len(), "decision")
        );
        let nearest = kept.iter().find(|&&step| step >= here).or(kept.last());
        self.go_to_step(nearest.copied().unwrap_or(INPUT));
        self.say(notice);
    }

    pub fn toggle_like_folds(&mut self) {
        self.outline.folds_like = !self.outline.folds_like;
        self.outline.opened.clear();
        self.rebuild_outline();
    }

    pub fn toggle_idle_folds(&mut self) {
        if !self.outline.can_fold_idle() {
            return self.say("A list that is short or filtered shows all its decisions");
        }
        self.outline.folds_idle = !self.outline.folds_idle;
        self.outline.opened.clear();
        self.rebuild_outline();
    }

    fn rebuild_outline(&mut self) {
        self.outline.rebuild(&self.model);
        self.stamp.step += 1;
    }
}
