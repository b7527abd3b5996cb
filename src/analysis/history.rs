//! Which decisions wrote a line, and what it was before each of them.

use crate::mir::InstId;
use crate::passes::{DecisionId, Edit, Replay, Trace};

pub struct Revision {
    pub decision: DecisionId,
    /// `None` before the line was inserted, and after it was erased.
    pub before: Option<String>,
    pub after: Option<String>,
}

/// The edits that change how a line reads. That includes the class of its result.
fn edits_to(trace: &Trace, inst: InstId) -> impl DoubleEndedIterator<Item = usize> {
    let result = trace.function[inst].result();
    let shows = move |edit: &Edit| match *edit {
        Edit::Constrain { reg, .. } => result == Some(reg.into()),
        _ => edit.inst() == Some(inst),
    };
    (0..trace.edits.len()).filter(move |&place| shows(&trace.edits[place]))
}

/// The last decision to write the line within the first `moment` edits.
pub fn last_writer(trace: &Trace, inst: InstId, moment: usize) -> Option<DecisionId> {
    trace.owner(edits_to(trace, inst).rfind(|&place| place < moment)?)
}

/// Oldest first.
pub fn revisions(trace: &Trace, replay: &mut Replay, inst: InstId) -> Vec<Revision> {
    let mut text_at = |moment| {
        let function = replay.seek(trace, moment);
        function.block_of(inst).map(|_| function.inst_text(inst))
    };
    let owned: Vec<_> = edits_to(trace, inst)
        .filter_map(|place| Some((trace.owner(place)?, place)))
        .collect();
    let by_decision = owned.chunk_by(|left, right| left.0 == right.0);
    by_decision
        .map(|edits| Revision {
            decision: edits[0].0,
            before: text_at(edits[0].1),
            after: text_at(edits[edits.len() - 1].1 + 1),
        })
        .collect()
}
