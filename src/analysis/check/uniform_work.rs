//! `uniform-work-on-valu`: a loop computes in every lane what it could compute once, on the SALU.

use super::{Fault, History, View};
use crate::analysis::count;
use crate::analysis::uniformity::Uniformity;
use crate::mir::InstId;
use crate::mir::target::Trait;
use crate::passes::{DecisionId, Kind};
use std::collections::BTreeMap;

pub fn check(after: &View, history: &History) -> Vec<Fault> {
    let before = &history.before;
    let trace = history.trace;
    // One finding for each verdict, with all that it moved.
    let mut groups: BTreeMap<DecisionId, Vec<InstId>> = BTreeMap::new();
    for inst in after.insts() {
        let was_scalar = before[trace.origin(inst)].is(Trait::SALU);
        if !was_scalar || !after[inst].is(Trait::VALU) || !after.loops.holds(after, inst) {
            continue;
        }
        let result = after[inst].result().and_then(|result| result.as_virtual());
        let is_uniform =
            result.is_some_and(|result| after.uniformity(result) == Uniformity::Uniform);
        let is_move = after[inst].is(Trait::MOVE_IMMEDIATE)
            || after.opcode_name(inst).contains("READFIRSTLANE");
        let is_score = |&id: &DecisionId| trace[id].facts.kind() == Kind::Score;
        let editor = history.blame.first_editor(inst);
        if let Some(editor) = editor.filter(|_| is_uniform && !is_move) {
            let verdict = trace.causes(editor).find(is_score);
            groups
                .entry(verdict.unwrap_or(trace.outermost(editor)))
                .or_default()
                .push(inst);
        }
    }
    let fault = |(decision, moved): (DecisionId, Vec<InstId>)| {
        let has_location = |inst: &&InstId| !after[**inst].debug_location.is_empty();
        let &inst = moved.iter().find(has_location).or(moved.first())?;
        let start = trace[decision].facts.value_read().map(|value| {
            format!(
                " They went there because they depend on {}, which is in a vector register.",
                after.reg_name(value)
            )
        });
        let message = format!(
            "A loop has {} on the VALU for values that are uniform, and were scalar in the input.{}",
            count(moved.len(), "instruction"),
            start.unwrap_or_default()
        );
        Some(Fault {
            inst,
            message,
            decision: Some(decision),
        })
    };
    groups.into_iter().filter_map(fault).collect()
}
