//! `bank-copy-in-loop`: moves between banks that a loop pays for on each trip. One finding covers one accumulator.

use super::{Fault, History, View};
use crate::analysis::crossings::forwards;
use crate::analysis::{Crossing, count, crossings_in_loops};
use crate::mir::target::Opcode;
use crate::mir::{Function, InstId, Reg, VReg};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

pub fn check(after: &View, history: Option<&History>) -> Vec<Fault> {
    let crossings = crossings_in_loops(after, &after.loops);
    if crossings.is_empty() {
        return Vec::new();
    }
    let earlier = history
        .map(|History { before, .. }| crossings_in_loops(before, &before.loops))
        .unwrap_or_default();
    let earlier_insts: FxHashSet<_> = earlier.iter().map(|crossing| crossing.inst).collect();
    let mut webs = Webs::of(after);
    let mut groups: BTreeMap<_, (Vec<Crossing>, u32)> = BTreeMap::new();
    for crossing in crossings {
        groups
            .entry(webs.of_crossing(after, crossing))
            .or_default()
            .0
            .push(crossing);
    }
    for crossing in earlier {
        groups
            .entry(webs.of_crossing(after, crossing))
            .and_modify(|(_, moves)| *moves += crossing.moves);
    }
    let mut first_mfmas = FxHashMap::default();
    for sum in after
        .insts()
        .filter(|&inst| after[inst].opcode.sum_operand().is_some())
        .filter_map(|mfma| after[mfma].result()?.as_virtual())
    {
        first_mfmas.entry(webs.root(sum)).or_insert(sum);
    }

    let fault = |(web, (group, earlier_moves)): (Option<VReg>, (Vec<Crossing>, u32))| {
        let moves: u32 = group.iter().map(|crossing| crossing.moves).sum();
        let history = history.filter(|_| moves > earlier_moves);
        let is_inserted = |inst| history.is_some_and(|history| history.trace.is_inserted(inst));
        let shown = group.iter().min_by_key(|crossing| {
            (
                !is_inserted(crossing.inst),
                earlier_insts.contains(&crossing.inst),
            )
        })?;
        let subject = match web.and_then(|web| first_mfmas.get(&web)) {
            Some(&sum) => format!("The accumulator of the MFMA {}", after.reg_name(sum)),
            None => after.reg_name(shown.input),
        };
        let share = if history.is_some() {
            format!(" The input had {earlier_moves}.")
        } else {
            String::new()
        };
        let message = format!(
            "{subject} crosses banks in a loop, at {}: {} on each trip ({}).{share}",
            after.block_name(shown.block),
            count(moves, "move"),
            directions(&group)
        );
        Some(Fault {
            inst: shown.inst,
            message,
            decision: history.and_then(|history| history.blame.last_editor(shown.inst)),
        })
    };
    groups.into_iter().filter_map(fault).collect()
}

/// Such as "4 AGPR→VGPR, 4 VGPR→AGPR".
fn directions(group: &[Crossing]) -> String {
    let mut moves: BTreeMap<_, u32> = BTreeMap::new();
    group
        .iter()
        .for_each(|crossing| *moves.entry(crossing.direction()).or_default() += crossing.moves);
    moves
        .iter()
        .map(|(direction, moves)| format!("{moves} {direction}"))
        .collect::<Vec<_>>()
        .join(", ")
}

/// The sets of registers that pass one value round a loop, as a union-find forest.
struct Webs(Vec<VReg>);

impl Webs {
    fn of(after: &View) -> Webs {
        let mut webs = Webs(after.all_regs().collect());
        let is_in_loop = |inst: InstId| after.loops.holds(after, inst);
        // Starting values and constants are often shared, and would join every accumulator into one.
        let varies = |&reg: &VReg| {
            let is_constant = |def: InstId| {
                after[def].opcode == Opcode::IMPLICIT_DEF
                    || after[def]
                        .inputs()
                        .all(|(_, input)| !input.reg.is_virtual())
            };
            after
                .lists
                .def(reg)
                .is_some_and(|def| is_in_loop(def) && !is_constant(def))
        };
        for inst in after.insts().filter(|&inst| is_in_loop(inst)) {
            let Some(Reg::Virtual(result)) = after[inst].result() else {
                continue;
            };
            let (sum, is_move) = (after[inst].opcode.sum_operand(), forwards(after, inst));
            let carried = after[inst]
                .inputs()
                .filter(|&(index, _)| is_move || sum == Some(index));
            for input in carried
                .filter_map(|(_, input)| input.reg.as_virtual())
                .filter(varies)
            {
                let [left, right] = [result, input].map(|reg| webs.root(reg));
                webs.0[left.max(right).index()] = left.min(right);
            }
        }
        webs
    }

    fn root(&mut self, mut reg: VReg) -> VReg {
        while self.0[reg.index()] != reg {
            self.0[reg.index()] = self.0[self.0[reg.index()].index()];
            reg = self.0[reg.index()];
        }
        reg
    }

    fn of_crossing(&mut self, after: &Function, crossing: Crossing) -> Option<VReg> {
        let result = after[crossing.inst].result().and_then(Reg::as_virtual);
        Some(self.root(result.or(crossing.input.as_virtual())?))
    }
}
