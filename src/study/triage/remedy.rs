//! What avoids a finding. Each remedy has been tried.

use super::case::Means;
use super::claim::{Claim, error_codes};
use super::diagnosis::Diagnosis;
use super::subject::Subject;
use crate::analysis::check::{Severity, check_run};
use crate::analysis::flip_dangers;
use crate::passes::Trace;
use crate::study::advise::{Effort, Reach, advise_within};
use crate::study::change::Trial;
use crate::study::flips;

/// Each takes a run of the pass and of the checker.
const MOST_FLIPS: usize = 4;
const EFFORT: Effort = Effort {
    most_compiles: 24,
    checks_values: true,
};

pub enum Remedy {
    Rules(Vec<&'static str>),
    /// The other choice at the decision with this id.
    Flip(String),
    /// Nothing that was tried avoids the error, and no later version does.
    Nothing,
}

impl Subject<'_> {
    /// Advice takes a compile for each change, so this is for the function that the verdict is about.
    pub fn seek_remedies(&mut self, means: &Means) {
        let diagnosis = self.diagnosis();
        let is_slow = matches!(
            diagnosis,
            Diagnosis::Regression(_) | Diagnosis::SlowLoops(_)
        );
        if let Diagnosis::Fault(claim) | Diagnosis::Suspect(claim) | Diagnosis::SlowPass(claim) =
            diagnosis
        {
            self.remedy = self.remedy_for(claim);
        }
        if is_slow
            && self
                .compiles
                .blame
                .as_ref()
                .is_some_and(|own| own.compiler.is_some())
        {
            let all = advise_within(
                &self.alone(),
                vec![self.trace().clone()],
                EFFORT,
                means.options,
                &|_| {},
            );
            self.compiles.advice = all.ok().and_then(|mut all| all.pop());
        }
    }

    /// The changes that help, the best first. What another version gives is history, and not advice.
    pub fn advised(&self) -> impl Iterator<Item = &Trial> {
        let helpful = self
            .compiles
            .advice
            .iter()
            .flat_map(|advice| advice.helpful());
        helpful.filter(|trial| Reach::of(&trial.changes, self.input) != Reach::OtherCompiler)
    }

    fn remedy_for(&self, claim: &Claim) -> Option<Remedy> {
        let decision = claim.finding.decision?;
        let trace = self.trace();
        let avoids_it = |other: &Trace| {
            let findings = check_run(other);
            let has_it = findings.iter().any(|own| own.code == claim.finding.code);
            !has_it && error_codes(other, findings).is_empty()
        };

        let mut rules = Vec::new();
        for run in &self.runs {
            let rule = run.trace.rule;
            if rule.name != trace.rule.name && rule.is_sound && avoids_it(&run.trace) {
                rules.push(rule.name);
            }
        }
        if !rules.is_empty() {
            return Some(Remedy::Rules(rules));
        }

        let choices = trace.causes(decision).filter(|&id| trace.can_flip(id));
        for label in choices.take(MOST_FLIPS).map(|id| trace.label(id)) {
            let flipped = flips::run(self.input, trace, std::slice::from_ref(&label));
            let findings = [check_run(trace), check_run(&flipped)];
            let dangers = flip_dangers(self.function, &flipped, [&findings[0], &findings[1]]);
            if avoids_it(&flipped) && dangers.is_empty() {
                return Some(Remedy::Flip(label));
            }
        }
        if claim.finding.severity == Severity::Error && !self.history_of(claim).is_fixed() {
            return Some(Remedy::Nothing);
        }
        None
    }
}
