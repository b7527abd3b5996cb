//! Shrinks a function for as long as a finding remains. Each trial runs the native pass, so it costs milliseconds.

use super::shrink;
use crate::analysis::check::{Code, Finding, Severity, check_run, inspect_run};
use crate::mir::Function;
use crate::open::Input;
use crate::passes::Kind;
use crate::passes::Trace;
use anyhow::{Result, bail};
use std::collections::BTreeSet;

pub struct Reduction<'a> {
    /// The code of the finding to keep.
    pub code: &'a str,
    /// Told the number of instructions left, after each trial.
    pub progress: &'a mut dyn FnMut(usize),
}

/// What must stay true, so that the small function shows the same fault as the large one.
struct Goal<'a> {
    input: &'a Input,
    rule: &'a str,
    code: &'a str,
    symptom: Symptom,
    /// The errors that the function had to begin with. It may gain no other.
    errors: BTreeSet<Code>,
    /// A rule that avoids the finding, and must go on avoiding it.
    cure: Option<&'static str>,
}

#[derive(Clone, PartialEq)]
struct Symptom {
    /// The kind of decision that causes the finding, if the pass does.
    cause: Option<Kind>,
    /// The words before any name or number. They say what the finding is about, such as an MFMA's accumulator.
    opening: String,
}

/// Of each finding with this code, and the codes of all errors.
fn symptoms(trace: &Trace, code: &str) -> (Vec<Symptom>, BTreeSet<Code>) {
    // Comparing values is slow, and these are the codes that it can give or make errors.
    let needs_values = [
        Code::WrongValue,
        Code::LostSubregister,
        Code::ReadfirstlaneOfDivergent,
    ];
    let findings = match needs_values.iter().any(|own| own.name() == code) {
        true => check_run(trace),
        false => inspect_run(trace),
    };
    let errors = findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error)
        .map(|finding| finding.code)
        .collect();
    let own = findings
        .iter()
        .filter(|finding| finding.code.name() == code);
    let symptom = |finding: &Finding| Symptom {
        cause: finding.decision.map(|id| trace[id].facts.kind()),
        opening: finding
            .message
            .chars()
            .take_while(|&next| next != '%' && !next.is_ascii_digit())
            .collect(),
    };
    (own.map(symptom).collect(), errors)
}

impl Goal<'_> {
    fn is_met_by(&self, function: &Function) -> bool {
        let run = |rule| {
            self.input
                .run(function.clone(), Some(rule))
                .ok()
                .map(|trace| symptoms(&trace, self.code))
        };
        run(self.rule).is_some_and(|(found, errors)| {
            found.contains(&self.symptom) && errors.is_subset(&self.errors)
        }) && self
            .cure
            .is_none_or(|cure| run(cure).is_some_and(|(found, _)| found.is_empty()))
    }
}

/// The place of the first function that has the finding, and what is left of it.
pub fn reduce(
    input: &Input,
    functions: &[Function],
    rule: Option<&str>,
    reduction: Reduction,
) -> Result<(usize, Function)> {
    let code = reduction.code;
    let mut others = BTreeSet::new();
    for (index, function) in functions.iter().enumerate() {
        let trace = input.run(function.clone(), rule)?;
        let (found, errors) = symptoms(&trace, code);
        others.extend(check_run(&trace).iter().map(|finding| finding.code.name()));
        let Some(symptom) = found
            .into_iter()
            .min_by_key(|symptom| symptom.cause.is_none())
        else {
            continue;
        };
        let rival = trace.pass.rival_rule().name;
        let cure = symptoms(&input.run(function.clone(), Some(rival))?, code)
            .0
            .is_empty()
            .then_some(rival);
        let goal = Goal {
            input,
            rule: trace.rule.name,
            code,
            symptom,
            errors,
            cure,
        };
        return Ok((index, minimise(function.clone(), &goal, reduction.progress)));
    }
    match Vec::from_iter(others).join(", ") {
        others if others.is_empty() => {
            bail!("--reduce: there is no finding `{code}` to keep, nor any other")
        }
        others => bail!("--reduce: there is no finding `{code}` to keep, only {others}"),
    }
}

fn minimise(mut function: Function, goal: &Goal, progress: &mut dyn FnMut(usize)) -> Function {
    let mut attempt = |function: &mut Function, smaller: Option<Function>| {
        let kept = smaller
            .filter(|smaller| goal.is_met_by(smaller))
            .map(|smaller| *function = smaller)
            .is_some();
        progress(function.insts().count());
        kept
    };
    loop {
        let mut has_shrunk = false;
        let mut size = shrink::removable(&function).len().next_power_of_two();
        while size > 0 {
            // Users go before what they use, so that fewer stand-ins are needed.
            for doomed in shrink::removable(&function).rchunks(size) {
                let smaller = shrink::without(&function, doomed);
                has_shrunk |= attempt(&mut function, Some(smaller));
            }
            size /= 2;
        }
        for block in function.layout.clone() {
            for successor in function.successors(block).collect::<Vec<_>>() {
                let smaller = shrink::with_one_successor(&function, block, successor);
                has_shrunk |= attempt(&mut function, smaller);
            }
        }
        for block in function.layout.clone().into_iter().rev() {
            let smaller = shrink::merged_with_next(&function, block);
            has_shrunk |= attempt(&mut function, smaller);
        }
        if !has_shrunk {
            shrink::renumber(&mut function);
            return function;
        }
    }
}
