//! A verdict as one of the checker's findings.

use super::{Difference, Judge, Obstacle, Verdict};
use crate::analysis::check::{Code, Finding, Severity, Witness};
use crate::compile::{Recipe, Stop};
use crate::toolchain::Failure;

/// Compares, and bisects if the values differ.
pub fn finding(judge: &Judge, recipe: &Recipe, function: &str) -> (Verdict, Option<Finding>) {
    let verdict = judge.compare(recipe, function);
    let finding = verdict.finding(judge, recipe);
    (verdict, finding)
}

impl Verdict {
    /// Bisects if the values differ.
    pub fn finding(&self, judge: &Judge, recipe: &Recipe) -> Option<Finding> {
        match self {
            Verdict::Differs(difference) => Some(wrong_value(judge, recipe, difference)),
            // Printing MIR has crashes of its own, so only the plain compile counts.
            Verdict::NotCompared(Obstacle::Failed(Failure::Crashed(_))) => {
                unfinished_compile(&judge.session.run(&recipe.until(Stop::Assembly)).err()?)
            }
            Verdict::NotCompared(Obstacle::Failed(failure)) => unfinished_compile(failure),
            Verdict::Same(_) | Verdict::NotCompared(_) => None,
        }
    }
}

fn wrong_value(judge: &Judge, recipe: &Recipe, difference: &Difference) -> Finding {
    let culprit = judge.culprit(recipe, difference);
    let launch = &difference.expectation.launch;
    Finding {
        code: Code::WrongValue,
        severity: if difference.may_be_harmless {
            Severity::Warning
        } else {
            Severity::Error
        },
        message: difference.message(culprit.as_ref()),
        inst: difference.writer,
        decision: None,
        witness: Some(Witness {
            pass: culprit.map(|culprit| culprit.pass),
            is_final: true,
            launch_options: crate::study::execute::launch_options(launch),
            ..Witness::new(
                launch.seed,
                difference.lane,
                Some([difference.expected, difference.actual]),
            )
        }),
    }
}

/// A compiler that crashes or hangs is a finding. One that refuses the code may be right to.
fn unfinished_compile(failure: &Failure) -> Option<Finding> {
    let (code, severity) = match failure {
        // It may only be slow.
        Failure::TimedOut(_) => (Code::LlcHang, Severity::Warning),
        Failure::Crashed(_) => (Code::LlcCrash, Severity::Error),
        _ => return None,
    };
    Some(Finding {
        code,
        severity,
        message: format!("The compile did not finish: {failure}."),
        inst: None,
        decision: None,
        witness: None,
    })
}
