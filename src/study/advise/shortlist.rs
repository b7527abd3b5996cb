//! Which of the trials that help are advised, and in what order.

use super::Advice;
use crate::open::Input;
use crate::study::change::{Change, Trial, keys_of};

/// Results within this factor of each other count as equal.
const EQUAL: f64 = 1.005;

/// Who can make a change. Each kind is listed after the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// With an option, or an edit to the source.
    User,
    /// Only as finished assembly.
    Assembly,
    OtherCompiler,
}

impl Reach {
    pub fn of(changes: &[Change], input: &Input) -> Reach {
        if changes
            .iter()
            .any(|change| matches!(change, Change::Compiler(_)))
        {
            Reach::OtherCompiler
        } else if changes.iter().all(|change| change.can_be_set(input)) {
            Reach::User
        } else {
            Reach::Assembly
        }
    }

    fn most_advised(self) -> usize {
        match self {
            Reach::User | Reach::Assembly => 3,
            Reach::OtherCompiler => 1,
        }
    }
}

struct Entry<'a> {
    place: usize,
    trial: &'a Trial,
    ratio: f64,
    reach: Reach,
}

/// The simplest of those that equal the best.
fn pick<'e, 'a>(entries: &[&'e Entry<'a>]) -> Option<&'e Entry<'a>> {
    let best = entries.iter().map(|entry| entry.ratio).reduce(f64::min)?;
    let equals = entries
        .iter()
        .copied()
        .filter(|entry| entry.ratio <= best * EQUAL);
    equals.min_by_key(|entry| {
        let changes = &entry.trial.changes;
        let is_in_pass = changes.iter().any(Change::is_in_pass);
        (
            entry.reach,
            changes.len(),
            is_in_pass,
            entry.ratio.to_bits(),
            keys_of(changes),
        )
    })
}

impl Advice {
    /// The trial that drops one of the input's own flags, if that alone removes all the loops' cost.
    pub fn flag_at_fault(&self) -> Option<(&str, &Trial)> {
        for trial in &self.trials {
            if let ([Change::NoFlag(flag)], Ok(before), Ok(after)) =
                (trial.changes.as_slice(), &trial.before, &trial.after)
                && before.overhead() > 0
                && after.overhead() == 0
            {
                return Some((flag, trial));
            }
        }
        None
    }

    fn entries(&self, places: impl Iterator<Item = usize>, input: &Input) -> Vec<Entry<'_>> {
        let entry = |place: usize| {
            let trial = &self.trials[place];
            Some(Entry {
                place,
                trial,
                ratio: self.merit(trial)?.ratio,
                reach: Reach::of(&trial.changes, input),
            })
        };
        places.filter_map(entry).collect()
    }

    /// A flip is only worth showing where the same cannot be done in the source.
    fn has_source_edit_for(&self, trial: &Trial) -> bool {
        let [Change::Flips(fix)] = trial.changes.as_slice() else {
            return false;
        };
        self.trials.iter().any(|other| {
            matches!(other.changes.as_slice(), [Change::Scalar(edit)] if edit.fix.flips == fix.flips) && self.helps(other)
        })
    }

    /// After the best of a kind come only simpler ones, and single changes.
    pub(super) fn choose(&mut self, input: &Input) {
        let is_candidate = |&place: &usize| {
            let trial = &self.trials[place];
            self.helps(trial) && !trial.is_rejected() && !self.has_source_edit_for(trial)
        };
        let entries = self.entries((0..self.trials.len()).filter(is_candidate), input);
        let mut chosen: Vec<&Entry> = Vec::new();
        for reach in [Reach::User, Reach::Assembly, Reach::OtherCompiler] {
            for _ in 0..reach.most_advised() {
                let is_outdone = |entry: &Entry, by: &Entry| {
                    let size = entry.trial.changes.len();
                    let is_no_simpler = size > 1
                        && size >= by.trial.changes.len()
                        && by.ratio <= entry.ratio * EQUAL;
                    is_no_simpler || by.place == entry.place
                };
                let is_open = |entry: &&Entry| {
                    entry.reach == reach && !chosen.iter().any(|by| is_outdone(entry, by))
                };
                let next = pick(&Vec::from_iter(entries.iter().filter(is_open)));
                chosen.extend(next);
            }
        }
        let advised = chosen.iter().map(|entry| entry.place).collect();
        let is_shippable = |entry: &&Entry| {
            entry.reach != Reach::OtherCompiler
                && !entry.trial.changes.iter().any(Change::is_doubtful)
        };
        let best = pick(&Vec::from_iter(chosen.into_iter().filter(is_shippable)));
        self.best = best.map(|entry| entry.place);
        self.advised = advised;
    }
}
