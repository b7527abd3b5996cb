//! What avoids a finding. Each remedy has been tried.

use super::claim::{Claim, error_codes};
use super::markdown::{code, names, prose};
use super::study::{Study, UNSOUND_RULE};
use crate::analysis::check::{Severity, check_run};
use crate::analysis::flip_dangers;
use crate::passes::{Settings, Trace};
use crate::study::change::Trial;

/// Each takes a run of the pass and of the checker.
const MOST_FLIPS: usize = 4;
const MOST_CHANGES: usize = 3;

impl Study<'_> {
    pub fn remedy_for(&self, claim: &Claim) -> Option<String> {
        let decision = claim.finding.decision?;
        let trace = self.trace();
        let avoids_it = |other: &Trace| {
            let findings = check_run(other);
            let has_it = findings.iter().any(|own| own.code == claim.finding.code);
            !has_it && error_codes(other, findings).is_empty()
        };

        let mut rules = Vec::new();
        for run in &self.runs {
            let rule = run.trace.rule.name;
            if rule != trace.rule.name && rule != UNSOUND_RULE && avoids_it(&run.trace) {
                rules.push(rule);
            }
        }
        match rules.len() {
            0 => {}
            1 => return Some(format!("The PHI rule {} avoids it.", code(rules[0]))),
            several => {
                return Some(format!(
                    "The PHI rules {} avoid it.",
                    names(&rules, several)
                ));
            }
        }

        let choices = trace.causes(decision).filter(|&id| trace.can_flip(id));
        for label in choices.take(MOST_FLIPS).map(|id| trace.label(id)) {
            let mut settings: Settings = self.input.settings.clone();
            settings.flips.push(label.clone());
            let flipped = trace.pass.run(trace.rule, self.function.clone(), &settings);
            let findings = [check_run(trace), check_run(&flipped)];
            let dangers = flip_dangers(self.function, &flipped, [&findings[0], &findings[1]]);
            if avoids_it(&flipped) && dangers.is_empty() {
                return Some(format!("The other choice at {} avoids it.", code(&label)));
            }
        }
        let is_error = claim.finding.severity == Severity::Error;
        (is_error && !self.history_of(claim).is_fixed())
            .then(|| "No other rule or choice that mirstep tried avoids it.".to_owned())
    }

    pub fn advice_in_brief(&self) -> Option<String> {
        let advice = self.compiled.advice.as_ref()?;
        let can_be_set = |trial: &&Trial| trial.how(self.input).can_be_set;
        let Some(best) = advice
            .helpful()
            .find(can_be_set)
            .or(advice.helpful().next())
        else {
            return (!advice.trials.is_empty())
                .then(|| "No change that was tried helps.".to_owned());
        };
        let caveat = match best.condition() {
            _ if !can_be_set(&best) => " Their compiler offers no way to set that.",
            Some(_) => " That is right only if the value is uniform.",
            None => "",
        };
        Some(format!("What helps: {}.{caveat}", gain(best)?))
    }

    /// Each change that helps, and how to make it.
    pub fn advice_in_full(&self) -> Vec<String> {
        let mut items = Vec::new();
        let Some(advice) = &self.compiled.advice else {
            return items;
        };
        for trial in advice.helpful().take(MOST_CHANGES) {
            let mut how = trial.how(self.input).text;
            if let Some(condition) = trial.condition() {
                how += &format!(" {condition}");
            }
            items.extend(gain(trial).map(|gain| format!("{gain}. {}", prose(&how))));
        }
        items
    }
}

fn gain(trial: &Trial) -> Option<String> {
    Some(format!("{} ({})", code(&trial.title()), trial.gain()?))
}
