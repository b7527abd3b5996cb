use crate::mir::target::LLVM_VERSION;
use crate::passes::{DecisionId, Trace};

/// What is missing that a decision depends on, if anything is.
pub fn doubt(trace: &Trace, id: DecisionId) -> Option<String> {
    let function = &trace.function;
    let unknown = trace[id].subject.filter(|&inst| function[inst].is_unknown())?;
    Some(format!("LLVM {LLVM_VERSION} has no opcode {}", function.opcode_name(unknown)))
}
