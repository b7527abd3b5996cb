//! Holds each advised change to the verifier, and to the values that the IR computes.

use crate::compile::Recipe;
use crate::study::change::{Batch, Change, Check, Job, Trial};
use crate::study::finish::Finisher;
use crate::study::values::{Judge, Obstacle, Verdict};
use crate::toolchain::Failure;
use rayon::prelude::*;

const VERIFY: &str = "-verify-machineinstrs";

pub struct Checker<'a> {
    finisher: &'a Finisher<'a>,
    judge: Judge<'a>,
}

/// The verifier's complaint, or the compiler's own failure.
pub fn failure_in(verdict: &Verdict) -> Option<&Failure> {
    match verdict {
        Verdict::NotCompared(Obstacle::Failed(failure)) => Some(failure),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    pub fn new(finisher: &'a Finisher<'a>) -> Checker<'a> {
        Checker {
            finisher,
            judge: Judge::new(finisher.input, &finisher.options),
        }
    }

    /// One for each job.
    pub fn check(&self, batch: &Batch) -> Vec<Check> {
        let recipe = batch.recipe(self.finisher);
        let check = |job: &Job| match &recipe {
            Ok(recipe) => {
                let unchanged = || self.finisher.recipe(&[job.trace], batch.route()).ok();
                self.check_one(recipe, &job.trace.function.name, &unchanged)
            }
            Err(failure) => Check {
                verdict: Verdict::NotCompared(Obstacle::Failed(failure.clone())),
                is_verified: false,
                is_builds_fault: false,
            },
        };
        batch.jobs.par_iter().map(check).collect()
    }

    fn check_one(
        &self,
        recipe: &Recipe,
        function: &str,
        unchanged: &dyn Fn() -> Option<Recipe>,
    ) -> Check {
        let verified = |recipe: &Recipe| self.judge.compare(&recipe.with_flag(VERIFY), function);
        let fails_verifier =
            |verdict: &Verdict| failure_in(verdict).is_some_and(Failure::is_verifiers);
        let mut verdict = verified(recipe);
        // The verifier skips a function that had to be marked so that llc would load it.
        let code = self.judge.final_code(&recipe.with_flag(VERIFY), function);
        let is_verified = code.is_ok_and(|code| !code.function().has_property("failedISel"));
        if fails_verifier(&verdict)
            && unchanged().is_some_and(|own| fails_verifier(&verified(&own)))
        {
            verdict = self.judge.compare(recipe, function);
        }
        let differs = |verdict: &Verdict| matches!(verdict, Verdict::Differs(_));
        let is_builds_fault = differs(&verdict)
            && unchanged().is_some_and(|own| differs(&self.judge.compare(&own, function)));
        Check {
            verdict,
            is_verified,
            is_builds_fault,
        }
    }
}

impl Trial {
    /// Whether it is wrong although it asks only for what a compiler must get right.
    pub fn is_bug(&self) -> bool {
        self.is_rejected() && !self.changes.iter().any(Change::is_doubtful)
    }

    /// Whether its check shows it to be wrong.
    pub fn is_rejected(&self) -> bool {
        self.check.as_ref().is_some_and(|check| {
            matches!(check.verdict, Verdict::Differs(_))
                || failure_in(&check.verdict).is_some_and(Failure::is_verifiers)
        })
    }
}
