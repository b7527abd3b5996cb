//! Searches in the MIR and among the decisions.

use super::{Cell, Depth, Selection, Stop, Way};
use crate::analysis::Side;
use crate::mir::InstId;
use crate::pipeline::Moment;
use std::ops::Range;

#[derive(Clone)]
pub enum Search {
    /// For a text, in any case.
    Mir(String),
    /// For a query.
    Decisions(String),
}

struct Match {
    side: Side,
    row: usize,
    bytes: Range<usize>,
}

impl Selection {
    /// Goes to the next match, round the end if need be, and says which of how many it is.
    pub fn find(&mut self, search: &Search, way: Way) {
        match search {
            Search::Mir(text) if self.depth == Depth::Pipeline => self.find_in_pipeline(text, way),
            Search::Mir(text) => self.find_text(text, way),
            Search::Decisions(query) => self.find_decision(query, way),
        }
    }

    fn find_decision(&mut self, query: &str, way: Way) {
        let model = self.model.clone();
        let matches = model.matcher(query);
        let steps: Vec<_> = (0..model.steps.len())
            .filter(|&step| matches(step))
            .collect();
        let Some(next) = next_among(&steps, self.step, way) else {
            return self.say(format!("No decision matches {query}"));
        };
        self.remember_place();
        self.go_to_depth(Depth::Decisions);
        self.go_to_step(steps[next]);
        self.say(format!("Match {} of {} for {query}", next + 1, steps.len()));
    }

    fn find_text(&mut self, wanted: &str, way: Way) {
        let lowered = wanted.to_ascii_lowercase();
        let matches: Vec<_> = (0..self.listing.rows.len())
            .filter_map(|row| self.match_in(row, &lowered))
            .collect();
        let rows: Vec<_> = matches.iter().map(|found| found.row).collect();
        let Some(next) = next_among(&rows, self.cursor.row, way) else {
            return self.say(format!("No line holds {wanted} at this step"));
        };
        let found = &matches[next];
        self.jump_to_row(found.side, found.row);
        self.move_to_byte(found.bytes.start);
        self.cursor.found = Some(found.bytes.clone());
        self.say(format!("Match {} of {} for {wanted}", next + 1, rows.len()));
    }

    /// In the function as the pass on show left it.
    fn find_in_pipeline(&mut self, wanted: &str, way: Way) {
        let Some(stop) = self.stop() else {
            return self.say("The pipeline is not there yet");
        };
        let lowered = wanted.to_ascii_lowercase();
        let function = stop.blame.pipeline.stages[stop.stage].look();
        let holds_it = |&inst: &InstId| {
            let text = Cell::Inst(inst).text(&function, self.shows_debug_info);
            bytes_of(text, &lowered).is_some()
        };
        let places: Vec<_> = function
            .insts()
            .filter(holds_it)
            .map(InstId::index)
            .collect();
        let here = stop.line.map_or(0, |line| line.inst.index());
        let Some(next) = next_among(&places, here, way) else {
            return self.say(format!("No line holds {wanted} after this pass"));
        };
        let line = Moment {
            stage: stop.stage,
            inst: InstId::at(places[next]),
        };
        self.remember_place();
        self.go_to_stop(Stop::on(&stop.blame, line));
        self.say(format!(
            "Match {} of {} for {wanted}",
            next + 1,
            places.len()
        ));
    }

    /// The row's first match on the cursor's side, or else on the other.
    fn match_in(&self, row: usize, lowered: &str) -> Option<Match> {
        self.side.first().into_iter().find_map(|side| {
            let bytes = bytes_of(self.text_of(side, self.listing.rows[row][side]?), lowered)?;
            Some(Match { side, row, bytes })
        })
    }
}

/// The first match in a line. %1 is not a match for %12.
fn bytes_of(mut text: String, lowered: &str) -> Option<Range<usize>> {
    text.make_ascii_lowercase();
    let runs_on = |bytes: &Range<usize>| {
        lowered.starts_with('%')
            && lowered.ends_with(|last: char| last.is_ascii_digit())
            && text[bytes.end..].starts_with(|next: char| next.is_ascii_digit())
    };
    text.match_indices(lowered)
        .map(|(start, found)| start..start + found.len())
        .find(|bytes| !runs_on(bytes))
}

/// Which of these rising places comes next from `here`.
fn next_among(places: &[usize], here: usize, way: Way) -> Option<usize> {
    let last = places.len().checked_sub(1)?;
    Some(match way {
        Way::Forwards => places.iter().position(|&place| place > here).unwrap_or(0),
        Way::Backwards => places
            .iter()
            .rposition(|&place| place < here)
            .unwrap_or(last),
    })
}
