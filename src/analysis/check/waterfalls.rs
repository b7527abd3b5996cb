//! `waterfall`: a loop that runs an instruction once for each value that the lanes hold for a scalar operand.

use super::bits::Bit;
use super::{Fault, History, View};
use crate::mir::target::amdgpu::op;
use crate::mir::{BlockId, InstId, Reg};

pub fn check(after: &View, history: Option<&History>) -> Vec<Fault> {
    let fault = |back_edge: InstId| {
        let header = after[back_edge].operands.first()?.as_block()?;
        let mut body = after
            .preceding(back_edge)
            .filter(|&inst| !matches!(after[inst].opcode, op::COPY | op::REG_SEQUENCE));
        let wrapped = body.find_map(|inst| Some((inst, forcing_operand(after, inst, header)?)));
        let reason = wrapped.map_or("This".to_owned(), |(inst, (index, vector))| {
            let operand = after[inst].signature().operand_label(index);
            format!(
                "{} needs {operand} in SGPRs, but {} is in VGPRs. So it",
                after.opcode_name(inst),
                after.reg_name(vector)
            )
        });
        let message = format!(
            "{reason} runs in a waterfall loop, once for each value among the lanes and up to {} times.",
            after.subtarget.wave_size
        );
        let decision = history
            .filter(|history| history.trace.is_inserted(back_edge))
            .and_then(|history| history.blame.first_editor(back_edge));
        Some(Fault {
            inst: wrapped.map_or(back_edge, |(inst, _)| inst),
            message,
            decision,
        })
    };
    after
        .insts()
        .filter(|&inst| after[inst].opcode == op::SI_WATERFALL_LOOP)
        .filter_map(fault)
        .collect()
}

/// The operand that comes from a lane read in the loop's header, and the register that is read.
fn forcing_operand(after: &View, inst: InstId, header: BlockId) -> Option<(usize, Reg)> {
    let lane_read = |bit: Bit| {
        let def = after
            .lists
            .def(bit.reg.as_virtual()?)
            .filter(|&def| after.block_of(def) == Some(header))?;
        Some(
            after[def]
                .reg(1)
                .filter(|_| after[def].opcode == op::V_READFIRSTLANE_B32)?
                .reg,
        )
    };
    after[inst].inputs().find_map(|(index, input)| {
        let first = Bit {
            reg: input.reg,
            offset: after.named_bits(input).start,
        };
        Some((index, after.lineage(first).find_map(lane_read)?))
    })
}
