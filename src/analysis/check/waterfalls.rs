//! `waterfall`: a loop that runs an instruction once for each value that the lanes hold for a scalar operand.

use super::bits::Bit;
use super::{Fault, History, View};
use crate::analysis::uniformity::{Uniformities, Uniformity, whole_rows};
use crate::mir::target::amdgpu::op;
use crate::mir::{BlockId, InstId, Reg, VReg};
use std::cell::LazyCell;

pub fn check(after: &View, history: Option<&History>) -> Vec<Fault> {
    let in_whole_rows = LazyCell::new(|| Uniformities::of(after).in_whole_rows(after));
    let fault = |back_edge: InstId| {
        let header = after[back_edge].operands.first()?.as_block()?;
        let mut body = after
            .preceding(back_edge)
            .filter(|&inst| !matches!(after[inst].opcode, op::COPY | op::REG_SEQUENCE));
        let wrapped = body.find_map(|inst| Some((inst, forcing_operand(after, inst, header)?)));
        let most = after.subtarget.wave_size;
        let message = match wrapped {
            Some((inst, (index, vector))) => {
                let need = format!(
                    "{} needs {} in SGPRs, but {} is in VGPRs.",
                    after.opcode_name(inst),
                    after[inst].signature().operand_label(index),
                    after.reg_name(vector)
                );
                if reads_only(after, header, |vector| after.uniformity(vector)) {
                    format!(
                        "{need} The value is uniform, so the waterfall loop around it makes one trip and is needless: \
                         a readfirstlane would do."
                    )
                } else if reads_only(after, header, |vector| in_whole_rows.of_reg(vector)) {
                    format!(
                        "{need} The value comes from a work-item id, but is uniform {}. The waterfall loop around it \
                         then makes one trip, and a readfirstlane would do.",
                        whole_rows(most)
                    )
                } else {
                    format!(
                        "{need} So it runs in a waterfall loop, once for each value among the lanes and up to {most} times."
                    )
                }
            }
            None => format!(
                "A waterfall loop runs here, once for each value among the lanes and up to {most} times."
            ),
        };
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
        let wanted = after.subtarget.operand_class(after[inst].opcode, index);
        if wanted.is_some_and(|class| class.has_vectors()) {
            return None;
        }
        let first = Bit {
            reg: input.reg,
            offset: after.named_bits(input).start,
        };
        Some((index, after.lineage(first).find_map(lane_read)?))
    })
}

/// Whether the loop reads only uniform values.
fn reads_only(after: &View, header: BlockId, uniformity: impl Fn(VReg) -> Uniformity) -> bool {
    let reads = after
        .insts_of(header)
        .filter(|&inst| after[inst].opcode == op::V_READFIRSTLANE_B32);
    let mut vectors = reads.map(|read| {
        after[read]
            .reg(1)
            .and_then(|vector| vector.reg.as_virtual())
    });
    vectors.all(|vector| vector.is_some_and(|vector| uniformity(vector) == Uniformity::Uniform))
}
