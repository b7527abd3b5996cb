//! Which functions call which.

use super::target::Trait;
use super::{Function, InstId, Operand};

impl Function {
    /// `None` unless the instruction is a direct call.
    pub fn callee_name(&self, inst: InstId) -> Option<&str> {
        let inst = &self[inst];
        if inst.is_unknown() || !inst.is(Trait::CALL) {
            return None;
        }
        inst.operands.iter().find_map(|operand| match *operand {
            Operand::Other(text) => Some(self.text(text).strip_prefix('@')?.trim_matches('"')),
            _ => None,
        })
    }
}

/// The candidates that the callers call, directly or through one another.
pub fn callees_among<'a>(callers: &'a [Function], candidates: &'a [Function]) -> Vec<&'a Function> {
    let mut found: Vec<&Function> = Vec::new();
    let mut pending: Vec<_> = callers.iter().collect();
    while let Some(caller) = pending.pop() {
        for name in caller.insts().filter_map(|inst| caller.callee_name(inst)) {
            if !found.iter().any(|known| known.name == name)
                && let Some(callee) = candidates.iter().find(|callee| callee.name == name)
            {
                found.push(callee);
                pending.push(callee);
            }
        }
    }
    found
}
