//! Chooses what to try next: the best trials so far, each with one more change.

use super::Advice;
use super::merit::NOISE;
use super::settings::TRACKERS;
use crate::open::Input;
use crate::study::change::{Change, Trial, keys_of};
use rustc_hash::{FxHashMap, FxHashSet};

/// What is expected of a change that left the code as it was. It is tried late, since it may act only with another.
const IDLE_RATIO: f64 = 1.3;
/// A change that does harm alone often helps with another, so only this power of its effect is expected.
const DAMPING: f64 = 0.3;
/// Each further change is expected to cost this, so that the simpler of two combinations is tried first.
const PRICE_OF_CHANGE: f64 = 1.005;

impl Advice {
    /// The most promising first. Every other one is a combination that the user can set.
    pub(super) fn combinations(&self, input: &Input, count: usize) -> Vec<Vec<Change>> {
        let mut parents: Vec<(&Trial, f64)> = Vec::new();
        let mut additions: FxHashMap<String, (&Change, f64)> = FxHashMap::default();
        for trial in &self.trials {
            let can_combine =
                |change: &Change| !matches!(change, Change::Compiler(_) | Change::Flips(_));
            let (Some(merit), true) = (self.merit(trial), trial.changes.iter().all(can_combine))
            else {
                continue;
            };
            let is_idle = trial.is_idle();
            if let [change] = trial.changes.as_slice() {
                let ratio = if is_idle { IDLE_RATIO } else { merit.ratio };
                // Of its two values one is the default, and that is the one that changes nothing alone.
                if !is_idle || change.lever() != TRACKERS {
                    additions.insert(change.key(), (change, ratio));
                }
            }
            let is_costly = self.before().is_some_and(|before| before.overhead() > 0);
            let repeats_parent = || parents.iter().any(|(other, _)| other.has_same_code(trial));
            if !is_idle && (is_costly || merit.ratio < 1.0 - NOISE) && !repeats_parent() {
                parents.push((trial, merit.ratio));
            }
        }

        let mut wishes = Vec::new();
        for (parent, ratio) in parents {
            for &(change, effect) in additions.values() {
                let mut changes = parent.changes.clone();
                changes.retain(|other| other.lever() != change.lever());
                changes.push(change.clone());
                let promise =
                    ratio * effect.powf(DAMPING) * PRICE_OF_CHANGE.powi(changes.len() as i32);
                wishes.push((promise, keys_of(&changes), changes));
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
