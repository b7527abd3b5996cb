//! For each register of the input: the classes that it goes through, and the copies made for it.

use crate::mir::target::{Opcode, Trait};
use crate::mir::{Constraint, Function, InstId, Reg, VReg};
use crate::passes::{DecisionId, Edit, Trace};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Entry {
    /// Each with the number of edits after which it holds.
    classes: Vec<(usize, Constraint)>,
    copies: Vec<usize>,
    /// The last decision about it that changed something, or else the last about it at all.
    pub decision: Option<DecisionId>,
}

impl Entry {
    /// `None` while it still has the class of the input.
    pub fn class_at(&self, moment: usize) -> Option<Constraint> {
        self.classes
            .iter()
            .rfind(|&&(since, _)| since <= moment)
            .map(|&(_, class)| class)
    }

    pub fn copies_at(&self, moment: usize) -> usize {
        self.copies.partition_point(|&since| since <= moment)
    }
}

/// Has an entry for every PHI, and for every register that changes class or gets a copy.
pub struct Ledger(pub FxHashMap<VReg, Entry>);

impl Ledger {
    pub fn of(input: &Function, trace: &Trace) -> Ledger {
        let result = |inst: InstId| input[trace.origin(inst)].result().and_then(Reg::as_virtual);
        let phis = input
            .insts()
            .filter(|&inst| input[inst].opcode == Opcode::PHI)
            .filter_map(result);
        let mut entries: FxHashMap<_, _> = phis.map(|reg| (reg, Entry::default())).collect();
        // For each register that stands in for one of the input, which one.
        let mut stands_for: FxHashMap<VReg, VReg> = FxHashMap::default();
        for (place, edit) in trace.edits.iter().enumerate() {
            let original = |reg: VReg| {
                if reg.index() < input.vregs.len() {
                    Some(reg)
                } else {
                    stands_for.get(&reg).copied()
                }
            };
            let (reg, class) = match *edit {
                Edit::Constrain { reg, new, .. } => (original(reg), Some(new)),
                Edit::Supersede { old, new } => {
                    let reg = original(old);
                    stands_for.extend(reg.map(|reg| (new, reg)));
                    (reg, Some(trace.function[new].constraint))
                }
                Edit::Insert { inst, .. } if trace.function[inst].is(Trait::PLAIN_MOVE) => {
                    (result(inst), None)
                }
                _ => continue,
            };
            let Some(entry) = reg.map(|reg| entries.entry(reg).or_default()) else {
                continue;
            };
            match class {
                Some(class) => entry.classes.push((place + 1, class)),
                None => entry.copies.push(place + 1),
            }
            entry.decision = trace.owner(place).map(|owner| trace.outermost(owner));
        }
        for id in trace.children(None).collect::<Vec<_>>().into_iter().rev() {
            if let Some(entry) = trace[id]
                .subject
                .and_then(result)
                .and_then(|reg| entries.get_mut(&reg))
            {
                entry.decision.get_or_insert(id);
            }
        }
        Ledger(entries)
    }
}
