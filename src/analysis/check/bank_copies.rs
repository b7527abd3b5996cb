//! `bank-copy-in-loop`: moves between banks that a loop pays for on each trip. One finding covers one accumulator.

use super::{Fault, History, View};
use crate::analysis::webs::Webs;
use crate::analysis::{Crossing, count, crossings_in_loops};
use crate::mir::VReg;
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
    let webs = Webs::of(after, &after.lists, &after.loops);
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
        .filter(|&inst| after[inst].signature().sum_operand().is_some())
        .filter_map(|mfma| after[mfma].result()?.as_virtual())
    {
        first_mfmas.entry(webs.of_reg(sum)).or_insert(sum);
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
            count(moves, "bank move"),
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
    for crossing in group {
        *moves.entry(crossing.direction()).or_default() += crossing.moves;
    }
    moves
        .iter()
        .map(|(direction, moves)| format!("{moves} {direction}"))
        .collect::<Vec<_>>()
        .join(", ")
}
