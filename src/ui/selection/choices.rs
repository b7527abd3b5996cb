//! The choice that the selection points at, to flip or to ask about.

use super::Selection;
use crate::analysis::{Side, last_writer};
use crate::passes::{DecisionId, Trace};

impl Selection {
    /// The nearest decision that could be flipped: first behind the cursor's line, then behind the current step.
    pub fn nearest_choice(&self) -> Option<(Side, DecisionId)> {
        let model = self.model();
        let mut starts = Vec::new();
        let current = self.decision();
        let subject = current.and_then(|(side, id)| Some((side, model.trace(side)[id].subject?)));
        if let Some((side, inst)) = self.inst().filter(|&line| Some(line) != subject) {
            let trace = model.trace(side);
            let about_line = trace
                .ids()
                .rev()
                .filter(|&id| trace[id].subject == Some(inst));
            let writer = last_writer(trace, inst, trace.edits.len());
            starts.extend(about_line.chain(writer).map(|id| (side, id)));
        }
        for side in self.side().first() {
            starts.extend(model.steps[self.step()].ids[side].map(|id| (side, id)));
        }
        starts
            .into_iter()
            .find_map(|(side, id)| Some((side, choice_near(model.trace(side), id)?)))
    }
}

/// Among a decision and its sub-steps, then what led to it, then the others on its subject.
fn choice_near(trace: &Trace, id: DecisionId) -> Option<DecisionId> {
    let inside = (id.index()..trace[id].end().index()).map(DecisionId::at);
    let same_subject = trace
        .ids()
        .filter(|&other| trace[other].subject == trace[id].subject);
    let mut candidates = inside.chain(trace.causes(id)).chain(same_subject);
    candidates.find(|&candidate| trace.can_flip(candidate))
}
