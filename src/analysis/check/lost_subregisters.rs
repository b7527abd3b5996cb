//! `lost-subregister`: a rewritten instruction reads a value that the original read, but other bits of it.

use super::bits::Bit;
use super::{Fault, History, View};
use crate::mir::InstId;
use crate::mir::target::{Opcode, Trait};
use rustc_hash::FxHashSet;

/// The smallest part of a register that has a name.
const HALF: usize = 16;
/// A 16-bit value may be read as 32 bits with an undefined top, so only the first bit of each 32 must be right.
const CHANNEL: usize = 32;

pub fn check(
    after: &View,
    History {
        before,
        trace,
        blame,
    }: &History,
) -> Vec<Fault> {
    // A new copy has no counterpart in the input, and is judged at the instruction that reads it.
    let is_new_copy = |inst| {
        trace.is_inserted(inst) && matches!(after[inst].opcode, Opcode::COPY | Opcode::REG_SEQUENCE)
    };
    let is_computed_elsewhere = |bit: &Bit, original| {
        let def = bit.reg.as_virtual().and_then(|reg| after.lists.def(reg));
        let origin = def.map(|def| trace.origin(def));
        origin.is_some_and(|origin| origin != original && before[origin].is(Trait::SALU))
    };
    let mut faults = Vec::new();
    let mut reported = FxHashSet::default();
    for inst in after.insts().filter(|&inst| {
        blame.is_edited(inst) && !is_new_copy(inst) && !after[inst].opcode.is_debug()
    }) {
        let original = trace.origin(inst);
        let wanted: Vec<_> = first_bits(before, original, HALF)
            .flat_map(|bit| before.lineage(bit))
            .collect();
        // The two lineages meet at the first register that they have in common.
        let meetings = first_bits(after, inst, CHANNEL).filter_map(|bit| {
            // What another rewritten instruction computed is judged there.
            let mut lineage = after
                .lineage(bit)
                .take_while(|bit| !is_computed_elsewhere(bit, original));
            lineage.find_map(|read| {
                Some((read, *wanted.iter().find(|wanted| wanted.reg == read.reg)?))
            })
        });
        for (read, meant) in meetings.filter(|(read, _)| !wanted.contains(read)) {
            if reported.insert(read) {
                let message = format!(
                    "This reads {} from bit {}, but the input read it from bit {}. The code is valid, and computes with the wrong bits.",
                    after.reg_name(read.reg),
                    read.offset,
                    meant.offset
                );
                faults.push(Fault {
                    inst,
                    message,
                    decision: blame.first_editor(original).or(blame.first_editor(inst)),
                });
            }
        }
    }
    faults
}

/// The first bit of each piece of each virtual register that the instruction reads.
fn first_bits<'a>(view: &'a View, inst: InstId, piece: usize) -> impl Iterator<Item = Bit> + 'a {
    let inputs = view[inst]
        .inputs()
        .filter(|(_, input)| input.reg.is_virtual());
    inputs.flat_map(move |(_, input)| {
        view.named_bits(input)
            .step_by(piece)
            .map(move |offset| Bit {
                reg: input.reg,
                offset,
            })
    })
}
