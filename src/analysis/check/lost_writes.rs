//! `lost-write`: the input wrote a physical register and read it, and the write is gone.

use super::{Fault, History, View};
use crate::mir::target::PhysReg;
use crate::mir::target::amdgpu::reg;
use crate::mir::{Inst, InstId, RegFlags};

pub fn check(
    after: &View,
    History {
        before,
        trace,
        blame,
    }: &History,
) -> Vec<Fault> {
    let stands =
        |inst: InstId, written| after.block_of(inst).is_some() && after[inst].writes(written);
    let mut faults = Vec::new();
    for inst in before.insts().filter(|&inst| blame.is_edited(inst)) {
        for written in named_writes(&before[inst]).filter(|&written| !stands(inst, written)) {
            // Equal writes of a constant may be merged into one. Any other write needs an heir of its own.
            let is_constant = before[inst].inputs().next().is_none();
            // A waterfall loop around the reader writes the register afresh on each trip.
            let serves_reader = |other: InstId| {
                trace.is_inserted(other) && before[trace.origin(other)].reads(written)
            };
            let is_heir = |other: InstId| {
                after[other].writes(written)
                    && (is_constant || trace.origin(other) == inst || serves_reader(other))
            };
            if after.insts().any(is_heir) {
                continue;
            }
            let mut later = before.following(inst).chain(before.insts());
            if let Some(reader) = later.find(|&reader| before[reader].reads(written)) {
                let name = before.reg_name(written);
                let reader = before.opcode_name(reader);
                let message = format!(
                    "The input wrote {name} here and {reader} read it. That write of {name} is gone."
                );
                faults.push(Fault {
                    inst,
                    message,
                    decision: blame.last_editor(inst),
                });
            }
        }
    }
    faults
}

/// SCC is left out, since a condition that moves to the VALU rightly leaves SCC for a lane mask.
fn named_writes(inst: &Inst) -> impl Iterator<Item = PhysReg> {
    let named = inst
        .outputs()
        .filter(|(_, output)| !output.flags.intersects(RegFlags::IMPLICIT | RegFlags::DEAD));
    named
        .filter_map(|(_, output)| output.reg.as_physical())
        .filter(|&written| written != reg::SCC)
}
