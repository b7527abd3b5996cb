//! Runs other rules on the same functions, and finishes them all with one compiler from the same point.

use super::finish::{Finished, Finisher, Route};
use crate::analysis::first_mismatch;
use crate::passes::{Replay, Rule, Trace};
use rayon::prelude::*;

/// One function under one rule.
pub struct Rival {
    pub trace: Trace,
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
        for of_rule in by_rule {
            for (place, (trace, finished)) in of_rule.into_iter().enumerate() {
                let finished = finished.unwrap_or_else(|| baselines[place].clone());
                runs[place].push(Rival { trace, finished });
            }
        }
        Rivals { baselines, runs }
    }
}

/// A run that leaves the same code as the original needs no compile, and gets `None`.
fn under(
    rule: &'static Rule,
    finisher: &Finisher,
    originals: &[&Trace],
) -> Vec<(Trace, Option<Finished>)> {
    let mut all = Vec::new();
    let mut differing = Vec::new();
    for (place, original) in originals.iter().enumerate() {
        let before = Replay::at_start(original).function().clone();
        let trace = original.pass.run(rule, before, &finisher.input.settings);
        let crashes = trace.crash().is_some() || original.crash().is_some();
        if crashes || first_mismatch(&trace.function, &original.function).is_some() {
            differing.push(place);
        }
        all.push((trace, None));
    }
    let traces: Vec<_> = differing.iter().map(|&place| &all[place].0).collect();
    let outcomes = finisher.finish(&traces, Route::FromMir);
    for (place, finished) in differing.into_iter().zip(outcomes) {
        all[place].1 = Some(finished);
    }
    all
}
