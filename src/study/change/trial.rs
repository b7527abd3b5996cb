//! Compiles changes, for as many functions at once as can share a compiler's run.

use super::{Change, applied};
use crate::compile::{Outcome, Recipe, halving};
use crate::input::ir_text;
use crate::open::{Foresight, Options};
use crate::passes::{Rule, Trace};
use crate::study::finish::{Finished, Finisher, Route, names_of};
use crate::study::values::Verdict;
use crate::study::{flips, rivals};
use crate::toolchain::{Compiler, Failure};
use rustc_hash::FxHashMap;

/// A change that a compiler refuses for every function of a file would otherwise cost two compiles for each.
const MOST_FAILURES: usize = 8;

/// What some changes give, beside what the same route gives without them.
#[derive(Clone)]
pub struct Trial {
    pub changes: Vec<Change>,
    pub before: Finished,
    pub after: Finished,
    /// What compiled `before`. A rule or a flip is finished from MIR, which in Triton 3.9 takes another LLVM.
    pub compiler: Compiler,
    /// Whether the IR had to be respelled for an older compiler.
    pub is_respelled: bool,
    /// `None` until it is checked.
    pub check: Option<Check>,
}

#[derive(Clone)]
pub struct Check {
    /// Under the machine verifier, whose complaint is an obstacle, unless the unchanged code gets one too.
    pub verdict: Verdict,
    pub is_verified: bool,
    /// Whether the unchanged code computes other values too.
    pub is_builds_fault: bool,
}

/// One function, and the changes to make to it.
#[derive(Clone)]
pub struct Job<'a> {
    pub trace: &'a Trace,
    pub changes: Vec<Change>,
}

/// Jobs that one compile serves. Each is for another function.
pub struct Batch<'a> {
    pub jobs: Vec<Job<'a>>,
    route: Route,
}

impl Job<'_> {
    fn route(&self, finisher: &Finisher) -> Route {
        let is_flag = |change: &Change| matches!(change, Change::Flag(_) | Change::NoFlag(_));
        if self.changes.iter().any(Change::is_in_pass) {
            Route::FromMir
        } else if self.changes.iter().all(is_flag) {
            finisher.route(&[self.trace])
        } else {
            Route::Direct
        }
    }

    /// What the other functions of a compile would share.
    fn shared_part(&self) -> Vec<String> {
        let mut parts = Vec::new();
        for change in &self.changes {
            match change {
                Change::Attribute { .. } => {}
                Change::Scalar(_) | Change::Flips(_) => parts.push(change.lever().to_owned()),
                _ => parts.push(change.key()),
            }
        }
        parts.sort();
        parts
    }

    fn rule(&self) -> Option<&'static Rule> {
        self.changes.iter().find_map(|change| match change {
            Change::Rule(rule) => Some(*rule),
            _ => None,
        })
    }
}

impl<'a> Batch<'a> {
    /// As few as there can be, in the order of their first jobs.
    pub fn pack(finisher: &Finisher, jobs: impl IntoIterator<Item = Job<'a>>) -> Vec<Batch<'a>> {
        let mut batches: Vec<Batch> = Vec::new();
        let mut alike: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        let mut taken: FxHashMap<_, usize> = FxHashMap::default();
        for job in jobs {
            let route = job.route(finisher);
            let kind = (job.shared_part(), route == Route::Direct);
            let earlier = taken
                .entry((kind.clone(), &job.trace.function.name))
                .or_default();
            let places = alike.entry(kind).or_default();
            if places.len() == *earlier {
                places.push(batches.len());
                batches.push(Batch {
                    jobs: Vec::new(),
                    route,
                });
            }
            batches[places[*earlier]].jobs.push(job);
            *earlier += 1;
        }
        batches
    }

    /// How many times it starts a compiler.
    pub fn compiles(&self, finisher: &Finisher) -> usize {
        1 + usize::from(self.selects_again(finisher))
    }

    fn selects_again(&self, finisher: &Finisher) -> bool {
        let mut changes = self.jobs.iter().flat_map(|job| &job.changes);
        finisher.input.recipe().is_some()
            && self.jobs.iter().any(|job| job.rule().is_some())
            && changes.any(|change| !change.is_in_pass())
    }

    fn traces(&self) -> Vec<&'a Trace> {
        self.jobs.iter().map(|job| job.trace).collect()
    }

    /// One for each job. `baselines` gives a function as a route leaves it with no change.
    pub fn run(
        &self,
        finisher: &Finisher,
        baselines: &dyn Fn(&Trace, Route) -> Finished,
    ) -> Vec<Trial> {
        let outcomes = halving::each_within(self.jobs.len(), MOST_FAILURES, &|range| {
            let part = Batch {
                jobs: self.jobs[range].to_vec(),
                route: self.route,
            };
            finisher.session.run(&part.recipe(finisher)?)
        });
        let afters = finisher.assemblies(&names_of(&self.traces()), &outcomes);
        let trial = |((job, after), outcome): ((&Job, _), &Outcome)| Trial {
            changes: job.changes.clone(),
            before: baselines(job.trace, self.route),
            after,
            compiler: finisher.compiler_on(self.route),
            is_respelled: outcome.as_ref().is_ok_and(|own| own.respelled.is_some()),
            check: None,
        };
        self.jobs
            .iter()
            .zip(afters)
            .zip(&outcomes)
            .map(trial)
            .collect()
    }

    pub fn route(&self) -> Route {
        self.route
    }

    /// To the assembly of its functions.
    pub fn recipe(&self, finisher: &Finisher) -> Result<Recipe, Failure> {
        if self.route == Route::Direct {
            return self.recipe_from_ir(finisher);
        } else if self.selects_again(finisher) {
            return self.recipe_after_selecting(finisher);
        }
        let reruns: Vec<_> = self.jobs.iter().map(|job| rerun(job, finisher)).collect();
        let with_flags = |recipe: &Recipe| {
            let changes = self.jobs[0].changes.iter();
            changes.fold(recipe.clone(), |recipe, change| {
                change.with_its_flag(recipe)
            })
        };
        let recipe = finisher.recipe_from_mir(&Vec::from_iter(&reruns), &with_flags)?;
        keeping_fences(recipe, finisher)
    }

    fn recipe_from_ir(&self, finisher: &Finisher) -> Result<Recipe, Failure> {
        let mut changes = Vec::new();
        for job in &self.jobs {
            changes.extend(
                job.changes
                    .iter()
                    .map(|change| (job.trace.function.name.as_str(), change)),
            );
        }
        let recipe = applied(finisher.input, &finisher.session, &changes)?;
        if self.jobs.len() < finisher.input.module.functions.len() {
            return Ok(recipe.only(&names_of(&self.traces())));
        }
        Ok(recipe)
    }

    fn recipe_after_selecting(&self, finisher: &Finisher) -> Result<Recipe, Failure> {
        let options = Options {
            foresight: Foresight::Nothing,
            ..finisher.options.clone()
        };
        let not_run = |error: anyhow::Error| Failure::NotRun(format!("{error:#}"));
        let selected = finisher
            .input
            .compiled_by(&self.recipe_from_ir(finisher)?, &options)
            .map_err(not_run)?;
        let functions = selected.module.functions.iter();
        let functions: FxHashMap<_, _> = functions
            .map(|function| (&function.name, function))
            .collect();
        let mut traces = Vec::new();
        for job in &self.jobs {
            let Some(&function) = functions.get(&job.trace.function.name) else {
                return Err(Failure::NotRun(
                    "its instructions could not be selected".to_owned(),
                ));
            };
            let rule = job.rule().unwrap_or(job.trace.rule);
            traces.push(
                job.trace
                    .pass
                    .run(rule, function.clone(), &selected.settings),
            );
        }
        let finisher = Finisher::new(&selected, &options).map_err(not_run)?;
        keeping_fences(
            finisher.recipe_from_mir(&Vec::from_iter(&traces), &Recipe::clone)?,
            &finisher,
        )
    }
}

/// MIR names a fence's scope by a number, and LLVM numbers scopes as it meets them in the IR. If the MIR's copy of that
/// has them in another order, its fences get other scopes.
fn keeping_fences(from_mir: Recipe, finisher: &Finisher) -> Result<Recipe, Failure> {
    let mir = from_mir.start.code().text().unwrap_or_default();
    let Some(ir) = finisher.input.ir.as_ref() else {
        return Ok(from_mir);
    };
    if !mir.contains("ATOMIC_FENCE") {
        return Ok(from_mir);
    }
    let ir = finisher.session.as_text(ir, &finisher.compiler)?;
    let as_selected = ir_text::sync_scopes(ir.text().unwrap_or_default());
    let as_loaded = ir_text::sync_scopes(mir);
    if as_selected
        .iter()
        .zip(&as_loaded)
        .any(|(old, new)| old != new)
    {
        return Err(Failure::NotRun(
            "finished from MIR, its fences would change their scopes".to_owned(),
        ));
    }
    Ok(from_mir)
}

fn rerun(job: &Job, finisher: &Finisher) -> Trace {
    let trace = job.trace;
    for change in &job.changes {
        if let Change::Flips(fix) = change {
            return flips::run(finisher.input, trace, &fix.flips);
        }
    }
    rivals::rerun(job.rule().unwrap_or(trace.rule), finisher.input, trace)
}

impl Change {
    /// One for each trace.
    pub fn try_on(&self, finisher: &Finisher, traces: &[&Trace]) -> Vec<Trial> {
        let jobs: Vec<_> = traces
            .iter()
            .map(|&trace| Job {
                trace,
                changes: vec![self.clone()],
            })
            .collect();
        let Some(route) = jobs.first().map(|job| job.route(finisher)) else {
            return Vec::new();
        };
        let names = names_of(traces).into_iter();
        let befores: FxHashMap<_, _> = names.zip(finisher.finish(traces, route)).collect();
        Batch { jobs, route }.run(finisher, &|trace, _| {
            befores[trace.function.name.as_str()].clone()
        })
    }
}
