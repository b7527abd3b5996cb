//! Calls to functions of the same module.

use super::generic::is_generic;
use super::launch::Frame;
use super::program::Decoder;
use super::registers::is_allocated;
use crate::mir::target::Trait;
use crate::mir::{Function, InstId, callees_among};

pub struct Call {
    /// An index into the program's functions.
    pub callee: usize,
    pub is_tail: bool,
}

impl Call {
    pub fn decode(inst: &Decoder) -> Option<Call> {
        Call::of(inst.layout.function, inst.id, inst.functions)
    }

    pub fn of(caller: &Function, inst: InstId, functions: &[&Function]) -> Option<Call> {
        let name = caller.callee_name(inst)?;
        Some(Call {
            callee: functions
                .iter()
                .position(|function| function.name == name)?,
            is_tail: caller[inst].is(Trait::RETURN),
        })
    }
}

/// The function, and then those of the module that its calls can be followed into.
pub fn reachable<'a>(function: &'a Function, module: &'a [Function]) -> Vec<&'a Function> {
    let mut found = callees_among(std::slice::from_ref(function), module);
    found.retain(|callee| callee.name != function.name && can_be_followed(callee));
    found.insert(0, function);
    found
}

/// Arguments on the stack have no address until the frame is laid out.
fn can_be_followed(callee: &Function) -> bool {
    !callee.layout.is_empty()
        && (has_prologue(callee)
            || is_generic(callee)
            || !Frame::of(callee).has_incoming_arguments())
}

/// Whether its frame has been laid out, so that it saves and restores registers itself.
pub fn has_prologue(function: &Function) -> bool {
    let is_unlowered = |inst| function.opcode_name(inst) == "SI_RETURN";
    is_allocated(function) && !function.insts().any(is_unlowered)
}
