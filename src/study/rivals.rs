//! Runs other rules on the same functions, and finishes them all with one compiler from the same point.

use super::finish::{Finished, Finisher, Route};
use crate::analysis::first_mismatch;
use crate::open::Input;
use crate::passes::{Replay, Rule, Trace};
use rayon::prelude::*;

/// One function under one rule. Its trace is large, and quick to make again, so it is not kept.
pub struct Rival {
    pub rule: &'static Rule,
    pub finished: Finished,
}

pub struct Rivals {
    /// For each function, its own run as finished from MIR. That is what a rival is compared with.
    pub baselines: Vec<Finished>,
    /// For each function, one for each rule.
    pub runs: Vec<Vec<Rival>>,
}

impl Rivals {
    /// The traces are of one pass.
    pub fn of(finisher: &Finisher, traces: &[&Trace], rules: &[&'static Rule]) -> Rivals {
        let (baselines, by_rule) = rayon::join(
            || finisher.finish(traces, Route::FromMir),
            || Vec::from_par_iter(rules.par_iter().map(|rule| under(rule, finisher, traces))),
        );
        let mut runs: Vec<Vec<Rival>> = traces.iter().map(|_| Vec::new()).collect();
        for (&rule, of_rule) in rules.iter().zip(by_rule) {
            for (place, finished) in of_rule.into_iter().enumerate() {
                let finished = finished.unwrap_or_else(|| baselines[place].clone());
                runs[place].push(Rival { rule, finished });
            }
        }
        Rivals { baselines, runs }
    }
}

/// The run of this rule on what the original was given.
pub fn rerun(rule: &'static Rule, input: &Input, original: &Trace) -> Trace {
    let before = Replay::at_start(original).into_function();
    original.pass.run(rule, before, &input.settings)
}

/// A run that leaves the same code as the original needs no compile, and gets `None`.
fn under(rule: &'static Rule, finisher: &Finisher, originals: &[&Trace]) -> Vec<Option<Finished>> {
    let mut places = Vec::new();
    let mut differing = Vec::new();
    for (place, original) in originals.iter().enumerate() {
        let trace = rerun(rule, finisher.input, original);
        let crashes = trace.crash().is_some() || original.crash().is_some();
        if crashes || first_mismatch(&trace.function, &original.function).is_some() {
            places.push(place);
            differing.push(trace);
        }
    }
    let outcomes = finisher.finish(&Vec::from_iter(&differing), Route::FromMir);
    let mut all = vec![None; originals.len()];
    for (place, finished) in places.into_iter().zip(outcomes) {
        all[place] = Some(finished);
    }
    all
}
