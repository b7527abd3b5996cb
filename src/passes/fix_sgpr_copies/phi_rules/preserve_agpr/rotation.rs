//! Finds accumulators whose parts trade places on each trip, which takes moves even within one bank.

use super::accumulators::{Accumulator, carried_inputs};
use crate::measure::Loops;
use crate::mir::{InstId, VReg};
use crate::passes::record::Editor;
use rustc_hash::{FxHashMap, FxHashSet};

/// Whether some PHI in a loop gets its next value from the PHIs beside it, and not from itself.
pub fn rotates(editor: &Editor, loops: &Loops, accumulator: &Accumulator) -> bool {
    let members = accumulator.members.iter().copied();
    let looped: FxHashMap<_, _> = members
        .filter(|&(_, def)| loops.holds(editor, def))
        .collect();
    let mut phis = accumulator
        .phis(editor)
        .filter(|(reg, _)| looped.contains_key(reg));
    phis.any(|(_, phi)| is_fed_by_neighbours_alone(editor, &looped, phi))
}

/// Walks back one trip, which ends at the PHIs of this one's block.
fn is_fed_by_neighbours_alone(
    editor: &Editor,
    looped: &FxHashMap<VReg, InstId>,
    phi: InstId,
) -> bool {
    let mut meets_neighbour = false;
    let mut seen = FxHashSet::default();
    let mut pending = vec![phi];
    while let Some(inst) = pending.pop() {
        for (_, input) in carried_inputs(&editor[inst]) {
            let Some(&def) = input.reg.as_virtual().and_then(|reg| looped.get(&reg)) else {
                continue;
            };
            if def == phi {
                return false;
            } else if editor[def].opcode.is_phi() && editor.block_of(def) == editor.block_of(phi) {
                meets_neighbour = true;
            } else if seen.insert(def) {
                pending.push(def);
            }
        }
    }
    meets_neighbour
}
