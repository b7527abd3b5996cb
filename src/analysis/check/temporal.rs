//! `temporal-divergence`: a scalar leaves a divergent loop for a vector PHI without being copied inside the loop.
//!
//! An SGPR has one value for the wave, so after the loop it holds the last trip's. Only a copy made on each trip,
//! under that trip's EXEC, leaves every lane with the value from its own last trip.

use super::divergence::Control;
use super::illegal_copies::is_vector;
use super::{Fault, History, View};
use crate::mir::target::{Bank, Opcode};
use crate::mir::{BlockId, InstId, Reg, VReg};

pub fn check(after: &View, history: Option<&History>) -> Vec<Fault> {
    let control = Control::of(after, &after.lists, &after.loops);
    let fault = |phi: InstId| {
        let (result, block) = (
            after[phi]
                .result()
                .filter(|&result| is_vector(after, result))?,
            after.block_of(phi)?,
        );
        let mut inputs = after[phi].phi_inputs();
        let (scalar, header) =
            inputs.find_map(|(_, input, _)| stale_scalar(after, &control, input.reg, block))?;
        let message = format!(
            "The SGPR {} changes in the loop at {}, which lanes leave on different trips, and reaches the vector PHI {} \
             with no copy inside that loop. Every lane will see the last trip's value.",
            after.reg_name(scalar),
            after.block_name(header),
            after.reg_name(result)
        );
        Some(Fault {
            inst: phi,
            message,
            decision: history.and_then(|history| history.blame.last_judge(phi)),
        })
    };
    after
        .insts()
        .filter(|&inst| after[inst].opcode == Opcode::PHI)
        .filter_map(fault)
        .collect()
}

/// Follows an input back through copies to an SGPR that is read only after its loop. Gives it with the loop's header.
fn stale_scalar(
    after: &View,
    control: &Control,
    input: Reg,
    block: BlockId,
) -> Option<(VReg, BlockId)> {
    let source = |&(reg, _): &(VReg, BlockId)| {
        let copy = after
            .lists
            .def(reg)
            .filter(|&def| after[def].opcode == Opcode::COPY)?;
        Some((after[copy].reg(1)?.reg.as_virtual()?, after.block_of(copy)?))
    };
    let reads =
        std::iter::successors(Some((input.as_virtual()?, block)), source).take(after.vregs.len());
    let mut scalars = reads.filter(|&(reg, _)| after.is_in(reg, Bank::Sgpr));
    scalars.find_map(|(reg, reader)| Some((reg, control.loop_left_behind(reg, reader)?)))
}
