//! `readfirstlane-of-divergent`: the pass keeps one lane of a value that may differ between lanes.
//!
//! The pass trusts instruction selection, which should ask for an SGPR only if the value is uniform.

use super::{Fault, History, View};
use crate::analysis::uniformity::Uniformity;
use crate::mir::InstId;
use crate::mir::target::amdgpu::op;
use crate::passes::Kind;

pub fn check(after: &View, history: &History) -> Vec<Fault> {
    let before = &history.before;
    let trace = history.trace;
    let mut faults = Vec::new();
    for decision in trace.of_kind(Kind::Readfirstlane) {
        let is_read = |&inst: &InstId| {
            after[inst].opcode == op::V_READFIRSTLANE_B32 && after.block_of(inst).is_some()
        };
        let Some(inst) = trace.inserted_by(decision).find(is_read) else {
            continue;
        };
        let Some(read) = after[inst].reg(1).and_then(|read| read.reg.as_virtual()) else {
            continue;
        };
        let Uniformity::Divergent(source) = after.uniformity(read) else {
            continue;
        };
        let copy = &before[trace.origin(inst)];
        let named = copy
            .reg(1)
            .filter(|_| copy.opcode == op::COPY)
            .map_or(read.into(), |source| source.reg);
        let message = format!(
            "Only the first lane of {} is kept, but the lanes may differ: it depends on `{}`, which {}. \
             Instruction selection asked for it in an SGPR, and the pass takes that as a promise that it is uniform.",
            after.reg_name(named),
            after.inst_text(source.inst),
            source.cause.words()
        );
        faults.push(Fault {
            inst,
            message,
            decision: Some(decision),
        });
    }
    faults
}
