//! Calls to functions of the same module.

use super::launch::Frame;
use super::program::Decoder;
use crate::mir::target::Trait;
use crate::mir::{Function, Inst, Operand};

pub struct Call {
    /// An index into the program's functions.
    pub callee: usize,
    pub is_tail: bool,
}

impl Call {
    pub fn decode(inst: &Decoder) -> Option<Call> {
        let name = callee_name(inst.layout.function, inst.inst)?;
        Some(Call {
            callee: inst
                .functions
                .iter()
                .position(|function| function.name == name)?,
            is_tail: inst.inst.is(Trait::RETURN),
        })
    }
}

/// `None` unless the instruction is a direct call.
fn callee_name<'a>(function: &'a Function, inst: &Inst) -> Option<&'a str> {
    if inst.is_unknown() || !inst.is(Trait::CALL) {
        return None;
    }
    inst.operands.iter().find_map(|operand| match *operand {
        Operand::Other(text) => Some(function.text(text).strip_prefix('@')?.trim_matches('"')),
        _ => None,
    })
}

/// The names of the functions that it calls directly.
pub fn callee_names(function: &Function) -> impl Iterator<Item = &str> {
    function
        .insts()
        .filter_map(|inst| callee_name(function, &function[inst]))
}

/// The function, and then those of the module that its calls can be followed into.
pub fn reachable<'a>(function: &'a Function, module: &'a [Function]) -> Vec<&'a Function> {
    let mut found = vec![function];
    let mut next = 0;
    while let Some(&caller) = found.get(next) {
        for name in callee_names(caller) {
            if !found.iter().any(|known| known.name == name)
                && let Some(callee) = module.iter().find(|callee| callee.name == name)
                && can_be_followed(callee)
            {
                found.push(callee);
            }
        }
        next += 1;
    }
    found
}

/// Arguments on the stack have no address until the frame is laid out.
fn can_be_followed(callee: &Function) -> bool {
    !callee.layout.is_empty()
        && (has_prologue(callee) || !Frame::of(callee).has_incoming_arguments())
}

/// Whether its frame has been laid out, so that it saves and restores registers itself.
pub fn has_prologue(function: &Function) -> bool {
    let is_unlowered = |inst| function.opcode_name(inst) == "SI_RETURN";
    function.has_property("noVRegs") && !function.insts().any(is_unlowered)
}
