//! Checks every function of an input, and keeps account of what could not be checked.

use crate::analysis::check::{self, Code, Finding, Severity};
use crate::analysis::values::{self, Coverage};
use crate::exec::Launch;
use crate::input::Stage;
use crate::mir::Function;
use crate::open::{Input, Options};
use crate::passes::{Replay, Trace};
use crate::study::execute::FinalCode;
use crate::toolchain::Failure;
use anyhow::{Result, ensure};
use rayon::prelude::*;

pub struct Request<'a> {
    pub rule: Option<&'a str>,
    /// The functions are the pass's output, and are checked as they are.
    pub is_after: bool,
    pub runs_final_code: bool,
}

pub struct Checked {
    pub subject: Subject,
    pub findings: Vec<Finding>,
    /// Sentences on what was and was not checked.
    pub extent: Vec<String>,
}

pub enum Subject {
    Run(Box<Trace>),
    Output(Box<Function>),
}

impl Checked {
    pub fn function(&self) -> &Function {
        match &self.subject {
            Subject::Run(trace) => &trace.function,
            Subject::Output(function) => function,
        }
    }

    pub fn trace(&self) -> Option<&Trace> {
        match &self.subject {
            Subject::Run(trace) => Some(trace),
            Subject::Output(_) => None,
        }
    }
}

impl Input {
    /// Whether its banner says that the function is from after the pass.
    pub fn is_output(&self, function: &Function) -> bool {
        self.origin(function)
            .is_some_and(|origin| origin.piece.stage == Stage::After)
    }
}

pub fn check(input: &mut Input, options: &Options, request: &Request) -> Result<Vec<Checked>> {
    let wants_run =
        request.rule.is_some() || !input.settings.flips.is_empty() || request.runs_final_code;
    let all_are_outputs = input
        .module
        .functions
        .iter()
        .all(|function| input.is_output(function));
    if request.is_after || (all_are_outputs && !wants_run) {
        ensure!(
            input.ir.is_none(),
            "--after needs MIR that the pass has been through, but this is LLVM IR"
        );
        let functions = input.module.functions.iter();
        return Ok(functions
            .map(|function| check_output(input, function))
            .collect());
    }

    let traces = input.drain_and_run(request.rule)?;
    let examinations: Vec<_> = traces.par_iter().map(check::examine).collect();
    let finals = match request.runs_final_code {
        true => check_final_code(input, options, &traces)?,
        false => Vec::new(),
    };
    let mut finals = finals.into_iter();
    let mut all = Vec::new();
    for (trace, examination) in traces.into_iter().zip(examinations) {
        let mut findings = examination.findings;
        let mut extent = vec![examination.coverage.sentence("across the pass")];
        if let Some((coverage, finding)) = finals.next() {
            extent.push(coverage.sentence("between the pass's input and the final code"));
            // The same fault, seen again at the end, is not a second one.
            let is_known = examination.coverage.has_difference;
            findings
                .extend(finding.filter(|finding| !is_known || finding.code != Code::WrongValue));
            findings.sort_by_key(|finding| finding.severity);
        }
        input.soften_guesses(&trace.function, Some(&trace), &mut findings);
        input.add_commands(&trace.function, Some(&trace), &mut findings);
        all.push(Checked {
            subject: Subject::Run(Box::new(trace)),
            findings,
            extent,
        });
    }
    Ok(all)
}

fn check_output(input: &Input, function: &Function) -> Checked {
    // A log may hold the function both before and after the pass.
    let logged = input
        .origin(function)
        .and_then(|origin| origin.after.as_ref());
    let function = logged.map_or(function, |(_, after)| after);
    let mut findings = check::check_after_only(function);
    input.soften_guesses(function, None, &mut findings);
    input.add_commands(function, None, &mut findings);
    let skipped = check::needing_input(function.subtarget.arch);
    let unchecked = format!(
        "Not checked, for want of the MIR before the pass: {}",
        skipped.join(", ")
    );
    Checked {
        subject: Subject::Output(Box::new(function.clone())),
        findings,
        extent: if skipped.is_empty() {
            Vec::new()
        } else {
            vec![unchecked]
        },
    }
}

/// One for each trace.
fn check_final_code(
    input: &Input,
    options: &Options,
    traces: &[Trace],
) -> Result<Vec<(Coverage, Option<Finding>)>> {
    let not_run = |why| {
        traces
            .iter()
            .map(|_| (Coverage::not_run(why), None))
            .collect::<Vec<_>>()
    };
    input.find_llc(options)?;
    if traces.iter().any(|trace| trace.crash().is_some()) {
        return Ok(not_run("llc would not get through the pass"));
    }
    let code = match FinalCode::compile(input, options, traces) {
        Ok(code) => code,
        Err(error) => {
            let mut outcomes = not_run("the compiler did not finish");
            outcomes[0].1 = Some(unfinished_compile(error)?);
            return Ok(outcomes);
        }
    };
    let compare = |trace: &Trace| {
        let replay = Replay::at_start(trace);
        let before = replay.function();
        if let Some(obstacle) = values::obstacle(before) {
            return Ok((Coverage::not_run(obstacle), None));
        }
        // Both sides must reach the end, and later passes add instructions.
        let launch = |seed| Launch::seeded(seed, 10 * values::step_limit(before));
        code.compare(before, trace, &Vec::from_iter(values::SEEDS.map(launch)))
    };
    traces.par_iter().map(compare).collect()
}

/// A compiler that crashes or hangs is a finding. One that cannot be started, or that refuses the input, is an error.
fn unfinished_compile(error: anyhow::Error) -> Result<Finding> {
    let (code, severity) = match error.downcast_ref() {
        Some(Failure::Crashed(_)) => (Code::LlcCrash, Severity::Error),
        // It may only be slow.
        Some(Failure::TimedOut(_)) => (Code::LlcHang, Severity::Warning),
        _ => return Err(error),
    };
    Ok(Finding {
        code,
        severity,
        message: format!("The compile of this file did not finish: {error}."),
        inst: None,
        decision: None,
        witness: None,
    })
}
