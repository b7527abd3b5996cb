//! The result of both runs in a line, and what is worth a look in them.

use super::{Found, Model};
use crate::analysis::{Concern, Highlight, PerSide, Side, count, highlights, result_of};
use crate::pipeline::assembly::Assembly;

impl Model {
    /// Such as "80 bank moves in loops; preserve-agpr leaves 0".
    pub fn result(&self, side: Side) -> String {
        let after_pass = self.result_of_pass(side);
        match self.runs[side].with_final_code(Assembly::costs).flatten() {
            Some(costs) => format!("The final loops have {costs} (1 shows why). {after_pass}"),
            None => after_pass,
        }
    }

    fn result_of_pass(&self, side: Side) -> String {
        let standings = PerSide::from_fn(|side| self.runs[side].standing());
        result_of(
            standings[side],
            standings[side.other()],
            &self.title(side.other()),
        )
    }

    /// All of one side's, the errors of the other side, and where the two differ. The worst come first.
    pub fn worth_a_look(&self, side: Side) -> Vec<(Side, Highlight)> {
        let mut each = PerSide::from_fn(|side| {
            let run = &self.runs[side];
            highlights(&run.trace, &run.whereabouts, &run.crossings, run.findings())
        });
        let mut own = std::mem::take(&mut each[side]);
        self.rank_by_survival(side, &mut own);
        let errors = self.errors();
        let mut all = Vec::new();
        for mut other in std::mem::take(&mut each[side.other()]) {
            let is_its_own = |found: &Found| {
                found.side == side.other() && !found.is_on_both && found.finding.inst == other.inst
            };
            if other.concern == Concern::Error && errors.iter().any(is_its_own) {
                other.text = format!("Under {}, {}", self.title(side.other()), other.text);
                all.push((side.other(), other));
            }
        }
        all.splice(..0, own.into_iter().map(|highlight| (side, highlight)));
        all.extend(self.chief_difference(side));
        all.sort_by_key(|(_, highlight)| highlight.concern);
        all
    }

    fn chief_difference(&self, side: Side) -> Option<(Side, Highlight)> {
        let differences = self.differences(self.top_level());
        let first = differences.first()?;
        let costly = differences.iter().find(|difference| difference.is_costly);
        let chief = costly.unwrap_or(first);
        let (side, id) = self.steps[chief.first].ids.preferring(side)?;
        let total: usize = differences.iter().map(|sort| sort.count).sum();
        let text = format!(
            "{} and {} differ at {}, in {}. The first{} is {}.",
            self.title(Side::Left),
            self.title(Side::Right),
            count(total, "decision"),
            count(differences.len(), "way"),
            if chief.first == first.first {
                ""
            } else {
                " that changes a bank move or an opcode"
            },
            self.trace(side).label(id)
        );
        let highlight = Highlight {
            concern: Concern::Difference,
            text,
            decision: Some(id),
            inst: None,
        };
        Some((side, highlight))
    }
}
