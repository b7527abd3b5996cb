//! `truncated-constant`: a scalar instruction is given a constant that its encoding cannot hold.

use super::{Fault, History, View};
use crate::exec::truncates_literal;
use crate::mir::InstId;

pub fn check(after: &View, history: Option<&History>) -> Vec<Fault> {
    let fault = |inst: InstId| {
        let mut numbers = after[inst]
            .operands
            .iter()
            .filter_map(|operand| operand.as_imm());
        let number = numbers.find(|&number| truncates_literal(after, &after[inst], number))?;
        let message = format!(
            "{} has 32 bits for a literal, and is given {number:#x}. The object code has {:#x}, and the top half is lost.",
            after.opcode_name(inst),
            number as u32
        );
        Some(Fault {
            inst,
            message,
            decision: history.and_then(|history| history.blame.first_editor(inst)),
        })
    };
    after.insts().filter_map(fault).collect()
}
