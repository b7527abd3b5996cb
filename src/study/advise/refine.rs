//! The last rounds of the search: the best trial so far, with one of the flags that only tune its code.
//!
//! Alone these do as much harm as good, so they say nothing as single changes, and are not tried as such.

use super::Advice;
use crate::open::Input;
use crate::study::change::{Change, keys_of};

/// They steer how a loop computes its addresses, the order in which instructions reach the scheduler, and that in
/// which the allocator takes live ranges.
const FLAGS: [&str; 5] = [
    "-lsr-exp-narrow",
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

#[cfg(test)]
mod tests {
    use super::FLAGS;
    use crate::input::codegen::Codegen;

    /// A trial with a rule drops any flag that is not known to be harmless, and would still bear its name.
    #[test]
    fn every_flag_is_passed_on() {
        let mut codegen = Codegen::default();
        for flag in FLAGS {
            codegen.add(flag);
        }
        assert_eq!(codegen.flags, FLAGS);
    }
}
