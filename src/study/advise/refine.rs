//! The last rounds of the search: the best trial so far, with one of the flags that only reorder its code.
//!
//! Alone these do as much harm as good, so they say nothing as single changes, and are not tried as such.

use super::Advice;
use crate::open::Input;
use crate::study::change::{Change, keys_of};

/// The order in which instructions reach the scheduler, and that in which the allocator takes live ranges.
const FLAGS: [&str; 4] = [
    "-pre-RA-sched=list-burr",
    "-greedy-reverse-local-assignment",
    "-greedy-regclass-priority-trumps-globalness",
    "-disable-machine-sink",
];

impl Advice {
    /// Empty once no flag improves on the best. MIR is past the passes that some of them steer.
    pub(super) fn refinements(&self, input: &Input) -> Vec<Vec<Change>> {
        let (Some(best), Some(_)) = (self.best(), &input.ir) else {
            return Vec::new();
        };
        if best.changes.iter().any(Change::stands_alone) {
            return Vec::new();
        }
        let mut wishes = Vec::new();
        for flag in FLAGS {
            let change = Change::Flag(flag.to_owned());
            if best.changes.iter().any(|own| own.is_same(&change)) {
                continue;
            }
            let mut changes = best.changes.clone();
            changes.push(change);
            let keys = keys_of(&changes);
            if self.trials.iter().all(|own| keys_of(&own.changes) != keys) {
                wishes.push(changes);
            }
        }
        wishes
    }
}
