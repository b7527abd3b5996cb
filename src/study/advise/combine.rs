//! Chooses what to try next: the best trials so far, each with one more change.

use super::Advice;
use super::merit::{Merit, NOISE};
use super::settings::TRACKERS;
use crate::mir::target::MfmaForm;
use crate::open::Input;
use crate::study::change::{AGPR_ALLOC, Change, keys_of};
use rustc_hash::FxHashSet;

/// What is expected of a change that gave no new code. It is tried late, since it may act only with another.
const IDLE_RATIO: f64 = 3.0;
/// A change that does harm alone often helps with another, so only this power of its effect is expected.
const DAMPING: f64 = 0.3;
/// Each further change is expected to cost this, so that the simpler of two combinations is tried first.
const PRICE_OF_CHANGE: f64 = 1.005;

/// Changes that can be made together with others, and the ratio that they gave alone.
struct Lead<'a> {
    changes: &'a [Change],
    ratio: f64,
}

/// The AGPR form and the attribute that it needs go into a combination as one.
fn is_one_step(changes: &[Change]) -> bool {
    match changes {
        [_] => true,
        [form, attribute] => form.lever() == MfmaForm::FLAG && attribute.lever() == AGPR_ALLOC,
        _ => false,
    }
}

/// The flag for trackers changes nothing under an iterative scheduler.
fn is_pointless(changes: &[Change]) -> bool {
    let is_iterative = |change: &Change| matches!(change, Change::Attribute { value: Some(value), .. } if value.starts_with("iterative-"));
    changes.iter().any(is_iterative) && changes.iter().any(|change| change.lever() == TRACKERS)
}

impl Advice {
    /// The trials to build on, and the steps to add to them.
    fn leads(&self) -> (Vec<Lead<'_>>, Vec<Lead<'_>>) {
        let is_costly = self.before().is_some_and(|before| before.overhead() > 0);
        let (mut parents, mut steps) = (Vec::new(), Vec::new());
        for (place, trial) in self.trials.iter().enumerate() {
            let changes = trial.changes.as_slice();
            let Some(Merit { ratio, .. }) = self.merit(trial) else {
                continue;
            };
            if changes.iter().any(Change::stands_alone) {
                continue;
            }
            let is_new = !trial.is_idle()
                && !self.trials[..place]
                    .iter()
                    .any(|other| other.has_same_code(trial));
            if is_one_step(changes) {
                steps.push(Lead {
                    changes,
                    ratio: if is_new { ratio } else { IDLE_RATIO },
                });
            }
            if is_new && (is_costly || ratio < 1.0 - NOISE) {
                parents.push(Lead { changes, ratio });
            }
        }
        (parents, steps)
    }

    /// The most promising first. Every other one is a combination that the user can set.
    pub(super) fn combinations(&self, input: &Input, count: usize) -> Vec<Vec<Change>> {
        let (parents, steps) = self.leads();
        let mut wishes = Vec::new();
        for parent in &parents {
            for step in &steps {
                let mut changes = parent.changes.to_vec();
                changes.retain(|old| step.changes.iter().all(|new| new.lever() != old.lever()));
                changes.extend_from_slice(step.changes);
                let promise = parent.ratio
                    * step.ratio.powf(DAMPING)
                    * PRICE_OF_CHANGE.powi(changes.len() as i32);
                if !is_pointless(&changes) {
                    wishes.push((promise, keys_of(&changes), changes));
                }
            }
        }
        wishes.sort_by(|left, right| {
            left.0
                .total_cmp(&right.0)
                .then_with(|| left.1.cmp(&right.1))
        });
        let mut known: FxHashSet<_> = self
            .trials
            .iter()
            .map(|trial| keys_of(&trial.changes))
            .collect();
        wishes.retain(|(_, keys, _)| known.insert(keys.clone()));

        let mut chosen = Vec::new();
        while chosen.len() < count && !wishes.is_empty() {
            let can_be_set =
                |changes: &[Change]| changes.iter().all(|change| change.can_be_set(input));
            let mut place = 0;
            if chosen.len() % 2 == 1 {
                place = wishes
                    .iter()
                    .position(|(_, _, changes)| can_be_set(changes))
                    .unwrap_or(0);
            }
            chosen.push(wishes.remove(place).2);
        }
        chosen
    }
}
