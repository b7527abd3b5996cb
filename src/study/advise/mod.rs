//! Advice is a search: change what can be changed, compile, combine the best, and check what is to be advised.

mod check;
mod combine;
mod merit;
mod refine;
mod search;
mod settings;
mod shortlist;

pub use check::{Checker, failure_in};
pub use merit::{Merit, Timing, Yardstick};
pub use shortlist::Reach;

use super::blame::Blame;
use super::change::Trial;
use super::flips::Fix;
use crate::open::{Input, Options};
use crate::passes::Trace;
use crate::pipeline::assembly::Assembly;
use anyhow::Result;
use std::sync::Arc;

/// Everything that was tried on one function.
#[derive(Clone)]
pub struct Advice {
    pub trace: Arc<Trace>,
    /// The function's assembly with nothing changed.
    before: Option<Assembly>,
    /// That compile pass by pass, with the cause of its cost, or why there is none. It comes after the first trials.
    pub blame: Result<Arc<Blame>, String>,
    /// Once the search is over, the best come first.
    pub trials: Vec<Trial>,
    /// Flips that would help, but give wrong values. They are not tried.
    pub wrong: Vec<Fix>,
    /// Whether the compiles ran out before every single change was tried.
    pub is_cut_short: bool,
    advised: Vec<usize>,
    best: Option<usize>,
}

/// The advice so far.
pub struct Progress<'a> {
    pub advice: &'a [Advice],
    /// In compiles. The search may end before its total, and the checks come after it.
    pub done: usize,
    pub total: usize,
}

#[derive(Clone, Copy)]
pub struct Effort {
    /// For the search. Those of the baseline and of the checks come on top.
    pub most_compiles: usize,
    pub checks_values: bool,
}

impl Default for Effort {
    fn default() -> Effort {
        Effort {
            most_compiles: 72,
            checks_values: true,
        }
    }
}

/// One for each trace.
pub fn advise_on(
    input: &Input,
    traces: Vec<Trace>,
    options: &Options,
    report: &(dyn Fn(Progress) + Sync),
) -> Result<Vec<Advice>> {
    advise_within(input, traces, Effort::default(), options, report)
}

pub fn advise_within(
    input: &Input,
    traces: Vec<Trace>,
    effort: Effort,
    options: &Options,
    report: &(dyn Fn(Progress) + Sync),
) -> Result<Vec<Advice>> {
    search::run(input, traces, effort, options, report)
}

impl Trial {
    pub fn merit(&self) -> Option<Merit> {
        Some(Merit::of(
            self.before.as_ref().ok()?,
            self.after.as_ref().ok()?,
        ))
    }

    /// Whether it leaves the code as it was.
    pub fn is_idle(&self) -> bool {
        matches!((&self.before, &self.after), (Ok(before), Ok(after)) if before.has_same_code(after))
    }

    pub fn has_same_code(&self, other: &Trial) -> bool {
        matches!((&self.after, &other.after), (Ok(ours), Ok(theirs)) if ours.measures == theirs.measures && ours.has_same_code(theirs))
    }
}

impl Advice {
    pub fn before(&self) -> Option<&Assembly> {
        self.before.as_ref()
    }

    pub fn has_loops(&self) -> bool {
        self.before()
            .is_some_and(|own| own.measures.loop_instructions > 0)
    }

    /// Against what the user has now.
    pub fn merit(&self, trial: &Trial) -> Option<Merit> {
        Some(Merit::of(self.before()?, trial.after.as_ref().ok()?))
    }

    /// It must beat what the user has now, and also what its own route gives without it.
    pub fn helps(&self, trial: &Trial) -> bool {
        [self.merit(trial), trial.merit()]
            .iter()
            .all(|merit| merit.is_some_and(|merit| merit.helps))
    }

    /// What is advised: first what the user can set, and within each `Reach` the best first.
    pub fn helpful(&self) -> impl Iterator<Item = &Trial> {
        self.advised.iter().map(|&place| &self.trials[place])
    }

    /// The best of those that need no other compiler, and assume nothing that mirstep cannot show.
    pub fn best(&self) -> Option<&Trial> {
        Some(&self.trials[self.best?])
    }
}
