//! `bank-copy-in-loop`: moves between banks that a loop pays for on each trip. One finding covers one accumulator.

use super::{Code, Finding, History, Severity, View};
use crate::analysis::count;
use crate::analysis::webs::Webs;
use crate::measure::{Crossing, crossings_in_loops};
use crate::mir::{InstId, VReg};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

pub fn check(after: &View, history: Option<&History>) -> Vec<Finding> {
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
        let is_inserted = |inst| history.is_some_and(|history| history.trace.is_inserted(inst));
        let history = history.filter(|_| moves > earlier_moves);
        // What is blamed on the pass is shown at a copy that it made, and the rest at one of the input's.
        let shown = group.iter().min_by_key(|crossing| {
            let is_old = (
                !is_inserted(crossing.inst),
                earlier_insts.contains(&crossing.inst),
            );
            if history.is_some() {
                is_old
            } else {
                (!is_old.0, !is_old.1)
            }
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
        let mut message = format!(
            "{subject} crosses banks in a loop, at {}: {} on each trip ({}).{share}",
            after.block_name(shown.block),
            count(moves, "bank move"),
            directions(&group)
        );
        let is_folded = group
            .iter()
            .all(|crossing| is_only_stored(after, crossing.inst));
        if is_folded {
            message += " Only stores read the copy, so instruction selection will store from the first bank and drop it.";
        }
        Some(Finding {
            code: Code::BankCopyInLoop,
            severity: if is_folded {
                Severity::Note
            } else {
                Severity::Warning
            },
            witness: None,
            inst: Some(shown.inst),
            message,
            decision: history.and_then(|history| history.blame.last_editor(shown.inst)),
        })
    };
    groups.into_iter().filter_map(fault).collect()
}

/// Whether it is a generic copy whose every user stores it.
fn is_only_stored(after: &View, copy: InstId) -> bool {
    let result = after[copy].result().and_then(|result| result.as_virtual());
    result
        .filter(|_| after.opcode_name(copy) == "COPY")
        .is_some_and(|result| {
            let mut uses = after.lists.real_uses(after, result).peekable();
            uses.peek().is_some()
                && uses.all(|at| after.opcode_name(at.inst) == "G_STORE" && at.index() == 0)
        })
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
