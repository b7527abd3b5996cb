//! Runs the search in rounds, for all functions together.

use super::{Advice, Checker, Effort, Progress, settings};
use crate::mir::target::Arch;
use crate::open::{Input, Options};
use crate::passes::Trace;
use crate::study::blame;
use crate::study::change::{Batch, Change, Job, keys_of};
use crate::study::finish::{Finished, Finisher, Route};
use crate::study::flips::{self, Fix};
use crate::study::scalar::{Locator, Texts};
use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// How many combinations are tried on a function before their results steer the next. It does not follow the number
/// of cores, so that every machine gives the same advice.
const ROUND: usize = 6;
/// One in this many of the compiles is kept for refining the best combination.
const SHARE_FOR_REFINING: usize = 4;
/// How many times rejected changes are replaced by the next best.
const MOST_ROUNDS_OF_CHECKS: usize = 3;

const NOT_FOLLOWED: &str = "the search was stopped before the compile was followed";

struct Search<'a> {
    finisher: &'a Finisher<'a>,
    traces: &'a [&'a Trace],
    places: FxHashMap<&'a str, usize>,
    effort: Effort,
    report: &'a (dyn Fn(Progress) + Sync),
    state: Mutex<State>,
}

struct State {
    all: Vec<Advice>,
    compiles: usize,
}

/// Each function with nothing changed, by each route that is needed.
#[derive(Default)]
struct Baselines {
    direct: FxHashMap<String, Finished>,
    from_mir: FxHashMap<String, Finished>,
}

pub fn run(
    input: &Input,
    traces: Vec<Trace>,
    effort: Effort,
    options: &Options,
    report: &(dyn Fn(Progress) + Sync),
) -> Result<Vec<Advice>> {
    let finisher = Finisher::new(input, options)?;
    let owned: Vec<_> = traces.into_iter().map(Arc::new).collect();
    let traces: Vec<_> = owned.iter().map(Arc::as_ref).collect();
    let mut all = Vec::new();
    for (trace, before) in owned
        .iter()
        .zip(finisher.finish(&traces, finisher.route(&traces)))
    {
        let why_unfollowed = before.as_ref().err().map_or(NOT_FOLLOWED, String::as_str);
        all.push(Advice {
            trace: trace.clone(),
            blame: Err(why_unfollowed.to_owned()),
            before: before.ok(),
            trials: Vec::new(),
            wrong: Vec::new(),
            is_cut_short: false,
            advised: Vec::new(),
            best: None,
        });
    }
    let search = Search {
        finisher: &finisher,
        places: (0..)
            .zip(&traces)
            .map(|(place, trace)| (trace.function.name.as_str(), place))
            .collect(),
        traces: &traces,
        effort,
        report,
        state: Mutex::new(State { all, compiles: 0 }),
    };
    search.try_everything()?;
    if effort.checks_values {
        search.check();
    }
    let mut all = search
        .state
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner)
        .all;
    all.par_iter_mut()
        .for_each(|advice| advice.put_in_order(input));
    Ok(all)
}

impl<'a> Search<'a> {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tell(&self, state: &State) {
        (self.report)(Progress {
            advice: &state.all,
            done: state.compiles,
            total: self.effort.most_compiles,
        });
    }

    fn try_everything(&self) -> Result<()> {
        let input = self.finisher.input;
        let mut baselines = Baselines::default();
        let mut left = self.effort.most_compiles;
        let mut batches = self.pack(self.openings());
        for unaffordable in self.afford(&mut batches, &mut left) {
            for job in &unaffordable.jobs {
                self.state().all[self.place_of(job)].is_cut_short = true;
            }
        }
        // The causes take compiles of their own, and the first results need not wait for those.
        let rest = batches.split_off(batches.len().min(ROUND));
        self.run_round(&batches, &mut baselines);
        self.find_causes()?;
        self.run_round(&rest, &mut baselines);

        let for_refining = left.min(self.effort.most_compiles / SHARE_FOR_REFINING);
        left -= for_refining;
        let combinations = |advice: &Advice| advice.combinations(input, ROUND);
        self.run_rounds(&combinations, &mut left, &mut baselines);
        left += for_refining;
        let refinements = |advice: &Advice| advice.refinements(input);
        self.run_rounds(&refinements, &mut left, &mut baselines);
        Ok(())
    }

    /// Until no function has a wish that the compiles can pay for.
    fn run_rounds(
        &self,
        wishes_of: &dyn Fn(&Advice) -> Vec<Vec<Change>>,
        left: &mut usize,
        baselines: &mut Baselines,
    ) {
        while !self.finisher.session.is_cancelled() {
            let wishes = self.state().all.iter().map(wishes_of).collect();
            let mut batches = self.pack(wishes);
            self.afford(&mut batches, left);
            if batches.is_empty() {
                break;
            }
            self.run_round(&batches, baselines);
        }
    }

    fn find_causes(&self) -> Result<()> {
        if self.finisher.session.is_cancelled() {
            return Ok(());
        }
        let Finisher { input, options, .. } = self.finisher;
        let is_costly = |advice: &Advice| advice.before().is_some_and(|own| own.overhead() > 0);
        let blames = if self.state().all.iter().any(is_costly) {
            blame::blame(input, self.traces, options)?
        } else {
            blame::follow(input, self.traces, options)?
        };
        let mut state = self.state();
        for (advice, blame) in state.all.iter_mut().zip(blames) {
            advice.blame = blame.map(Arc::new).map_err(|error| format!("{error:#}"));
        }
        self.tell(&state);
        Ok(())
    }

    /// For each function, what to try first.
    fn openings(&self) -> Vec<Vec<Vec<Change>>> {
        let input = self.finisher.input;
        let all = self.state().all.clone();
        let is_tunable =
            |advice: &Advice| advice.has_loops() && advice.trace.pass.arch == Arch::Amdgpu;
        let fixes = |advice: &Advice| {
            if is_tunable(advice) {
                flips::search(input, &advice.trace)
            } else {
                Vec::new()
            }
        };
        let fixes: Vec<Vec<Fix>> = all.par_iter().map(fixes).collect();
        let mut texts = None;
        if fixes.iter().flatten().any(|fix| fix.error.is_none()) {
            texts = Texts::of(input, &self.finisher.session);
        }
        let locator = texts
            .as_ref()
            .map(|texts| Locator::new(input, texts, self.traces[0].function.subtarget.wave_size));
        let mut others = Vec::new();
        if input.ir.is_some() && all.iter().any(Advice::has_loops) {
            others = input.installed_compilers(&self.finisher.options);
            others.retain(|other| other.major() != self.finisher.compiler.major());
        }

        let mut wishes = Vec::new();
        for (place, (advice, fixes)) in all.iter().zip(&fixes).enumerate() {
            let mut own = Vec::new();
            for fix in fixes {
                if fix.error.is_some() {
                    self.state().all[place].wrong.push(fix.clone());
                    continue;
                }
                let edits = locator.iter().flat_map(|locator| locator.edits(fix));
                own.extend(edits.map(|edit| vec![Change::Scalar(edit)]));
                own.push(vec![Change::Flips(fix.clone())]);
            }
            if let (Some(before), true) = (advice.before(), is_tunable(advice)) {
                own.extend(settings::openings(input, &advice.trace, before));
            }
            if advice.has_loops() {
                own.extend(
                    others
                        .iter()
                        .rev()
                        .map(|other| vec![Change::Compiler(other.clone())]),
                );
            }
            wishes.push(own);
        }
        wishes
    }

    /// Every function's first wish comes before any function's second.
    fn pack(&self, wishes: Vec<Vec<Vec<Change>>>) -> Vec<Batch<'a>> {
        let mut jobs = Vec::new();
        for (&trace, own) in self.traces.iter().zip(wishes) {
            jobs.extend(
                own.into_iter()
                    .map(|changes| Job { trace, changes })
                    .enumerate(),
            );
        }
        jobs.sort_by_key(|&(rank, _)| rank);
        Batch::pack(self.finisher, jobs.into_iter().map(|(_, job)| job))
    }

    /// Takes out and returns those for which no compiles are left.
    fn afford(&self, batches: &mut Vec<Batch<'a>>, left: &mut usize) -> Vec<Batch<'a>> {
        let is_too_much = |batch: &mut Batch| match left.checked_sub(batch.compiles(self.finisher))
        {
            Some(rest) => {
                *left = rest;
                false
            }
            None => true,
        };
        batches.extract_if(.., is_too_much).collect()
    }

    fn place_of(&self, job: &Job) -> usize {
        self.places[job.trace.function.name.as_str()]
    }

    fn run_round(&self, batches: &[Batch], baselines: &mut Baselines) {
        baselines.cover(batches, self.finisher);
        let baselines = &*baselines;
        let first_new: Vec<_> = self
            .state()
            .all
            .iter()
            .map(|advice| advice.trials.len())
            .collect();
        // They start in their order, so that the likeliest are shown first.
        batches.iter().par_bridge().for_each(|batch| {
            let trials = batch.run(self.finisher, &|trace, route| {
                baselines.of(route)[&trace.function.name].clone()
            });
            let mut state = self.state();
            for (job, trial) in batch.jobs.iter().zip(trials) {
                if trial.after.is_ok() || !self.finisher.session.is_cancelled() {
                    let advice = &mut state.all[self.place_of(job)];
                    advice.trials.push(trial);
                    advice.choose(self.finisher.input);
                }
            }
            state.compiles += batch.compiles(self.finisher);
            self.tell(&state);
        });
        // What is tried next must not depend on which compile ended first.
        for (advice, first) in self.state().all.iter_mut().zip(first_new) {
            advice.trials[first..]
                .sort_by_cached_key(|trial| (trial.changes.len(), keys_of(&trial.changes)));
            advice.choose(self.finisher.input);
        }
    }

    fn check(&self) {
        let checker = Checker::new(self.finisher);
        for _ in 0..MOST_ROUNDS_OF_CHECKS {
            let unchecked = |advice: &Advice| {
                let trials = advice.helpful().filter(|trial| trial.check.is_none());
                trials.map(|trial| trial.changes.clone()).collect()
            };
            let wishes = self.state().all.iter().map(unchecked).collect();
            self.pack(wishes).iter().par_bridge().for_each(|batch| {
                let checks = checker.check(batch);
                if self.finisher.session.is_cancelled() {
                    return;
                }
                let mut state = self.state();
                for (job, check) in batch.jobs.iter().zip(checks) {
                    let advice = &mut state.all[self.place_of(job)];
                    let keys = keys_of(&job.changes);
                    if let Some(trial) = advice
                        .trials
                        .iter_mut()
                        .find(|trial| keys_of(&trial.changes) == keys)
                    {
                        trial.check = Some(check);
                    }
                    advice.choose(self.finisher.input);
                }
                self.tell(&state);
            });
        }
    }
}

impl Baselines {
    fn of(&self, route: Route) -> &FxHashMap<String, Finished> {
        match route {
            Route::Direct => &self.direct,
            Route::FromMir => &self.from_mir,
        }
    }

    fn cover(&mut self, batches: &[Batch], finisher: &Finisher) {
        for (route, known) in [
            (Route::Direct, &mut self.direct),
            (Route::FromMir, &mut self.from_mir),
        ] {
            let jobs = batches
                .iter()
                .filter(|batch| batch.route() == route)
                .flat_map(|batch| &batch.jobs);
            let mut missing: Vec<_> = jobs.map(|job| job.trace).collect();
            missing.retain(|trace| !known.contains_key(&trace.function.name));
            missing.sort_by_key(|trace| &trace.function.name);
            missing.dedup_by_key(|trace| &trace.function.name);
            for (trace, finished) in missing.iter().zip(finisher.finish(&missing, route)) {
                known.insert(trace.function.name.clone(), finished);
            }
        }
    }
}

impl Advice {
    fn put_in_order(&mut self, input: &Input) {
        let mut trials = std::mem::take(&mut self.trials);
        trials.sort_by_cached_key(|trial| {
            let ratio = self.merit(trial).map_or(f64::INFINITY, |merit| merit.ratio);
            (!self.helps(trial), ratio.to_bits(), trial.changes.len())
        });
        self.trials = trials;
        self.choose(input);
    }
}
