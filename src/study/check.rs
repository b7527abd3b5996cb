//! Checks every function of an input, and keeps account of what could not be checked.

use crate::analysis::check::{self, Code, Finding};
use crate::compile::Start;
use crate::input::Stage;
use crate::mir::Function;
use crate::mir::target::Arch;
use crate::open::{Input, Options};
use crate::passes::Trace;
use crate::study::finish::Finisher;
use crate::study::values::{Judge, Obstacle, Verdict, finding};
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
    /// What came of running the final code, if that was asked for.
    pub verdict: Option<Verdict>,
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
    /// GlobalISel has no such pass, so a compile that is told to stop before it runs to the end.
    pub fn is_from_global_isel(&self, function: &Function) -> bool {
        self.recipe().is_some()
            && function.has_property("selected")
            && self
                .pass_for(function)
                .is_ok_and(|pass| pass.arch == Arch::Amdgpu)
    }

    fn fell_back_from_global_isel(&self, function: &Function) -> bool {
        let asked = self
            .recipe()
            .and_then(|recipe| recipe.flags.value("-global-isel"));
        asked.is_some_and(|value| !matches!(value, "0" | "false"))
            && function.subtarget.arch == Arch::Amdgpu
            && !function.has_property("selected")
    }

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

    // The final code is compiled from the input's functions, and may be held to them.
    let (traces, finals) = if request.runs_final_code {
        let traces = input.run_all(request.rule)?;
        let finals = check_final_code(input, options, &traces)?;
        (traces, finals)
    } else {
        (input.drain_and_run(request.rule)?, Vec::new())
    };
    let examinations: Vec<_> = traces.par_iter().map(check::examine).collect();
    let mut finals = finals.into_iter();
    let mut all = Vec::new();
    for (trace, examination) in traces.into_iter().zip(examinations) {
        let mut findings = examination.findings;
        let mut coverage = examination.coverage;
        if input.is_from_global_isel(&trace.function) {
            coverage.obstacle = Some("GlobalISel does not run it");
        }
        let mut extent = vec![coverage.sentence("across the pass")];
        if input.fell_back_from_global_isel(&trace.function) {
            extent.push(
                "GlobalISel gave up on this function, so SelectionDAG's code was checked."
                    .to_owned(),
            );
        }
        let (verdict, at_the_end) = finals.next().unzip();
        extent.extend(verdict.as_ref().map(Verdict::sentence));
        if let Some(mut finding) = at_the_end.flatten() {
            finding
                .inst
                .take_if(|inst| trace.function.block_of(*inst).is_none());
            // The pass's own fault, seen again at the end, is not a second one.
            let pass = finding
                .witness
                .as_ref()
                .and_then(|witness| witness.pass.as_deref());
            let is_known =
                |own: &Finding| own.code == Code::WrongValue && own.severity <= finding.severity;
            if pass != Some(trace.pass.name) || !findings.iter().any(is_known) {
                findings.push(finding);
            }
            findings.sort_by_key(|finding| finding.severity);
        }
        input.soften_guesses(&trace.function, Some(&trace), &mut findings);
        input.add_commands(&trace.function, Some(&trace), &mut findings);
        all.push(Checked {
            subject: Subject::Run(Box::new(trace)),
            findings,
            extent,
            verdict,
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
        verdict: None,
        extent: if skipped.is_empty() {
            Vec::new()
        } else {
            vec![unchecked]
        },
    }
}

/// One for each trace. They share one compile if they can, and a function that spoils that spoils no other.
fn check_final_code(
    input: &Input,
    options: &Options,
    traces: &[Trace],
) -> Result<Vec<(Verdict, Option<Finding>)>> {
    let finisher = Finisher::new(input, options)?;
    let judge = Judge::new(input, options);
    let all_get_through = traces.iter().all(|trace| trace.crash().is_none());
    let mut whole = None;
    if all_get_through && !traces.is_empty() {
        let recipe = finisher.loadable_recipe(&Vec::from_iter(traces))?;
        // Translating the IR needs nothing from the compile.
        let (finishes, _) = rayon::join(
            || judge.finishes(&recipe),
            || judge.prepare(&traces[0].function.name),
        );
        if finishes || traces.len() == 1 {
            whole = Some(recipe);
        }
    }
    let check = |trace: &Trace| {
        let name = &trace.function.name;
        let recipe = match &whole {
            // Such a compile may never end, so it is not started.
            _ if trace.crash().is_some() => {
                let obstacle = Obstacle::Unrunnable("llc would not get through the pass");
                return (Verdict::NotCompared(obstacle), None);
            }
            Some(recipe) => Ok(recipe.clone()),
            None => finisher
                .loadable_recipe(&[trace])
                .map(|recipe| match recipe.start {
                    Start::Ir(_) => recipe.only(&[name]),
                    _ => recipe,
                }),
        };
        match recipe {
            Ok(recipe) => finding(&judge, &recipe, name),
            Err(failure) => (Verdict::NotCompared(Obstacle::Failed(failure)), None),
        }
    };
    Ok(traces.par_iter().map(check).collect())
}
