//! Runs one work-group of a function, as the IR means it, before the pass, after it, or at the end of the compile.

mod array;
mod command;
mod formats;
pub mod npy;
mod options;
mod threads;

pub use array::{Array, Entry, Format, Number, element_name};
pub use command::launch_options;
pub use options::{RunOptions, numbered};

use crate::analysis::check::{Finding, judge_trial};
use crate::analysis::values::{self, Coverage, Runnable, Sides};
use crate::analysis::{Metadata, describe_crash};
use crate::exec::matrix::Element;
use crate::exec::{Buffer, Channel, Keep, Launch, Run, Semantics, Step};
use crate::mir::{Function, InstId, Module, Reg, callees_among};
use crate::open::{Input, Options, SourceFiles};
use crate::passes::Trace;
use crate::study::finish::Finisher;
use crate::study::values::{Judge, contract_of};
use anyhow::{Context, Result, anyhow, bail, ensure};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// The IR as generic MIR, before any of AMDGPU's passes; needs llc
    Ir,
    /// The pass's input, in which each lane keeps its own value through an illegal copy
    Before,
    /// The pass's output
    After,
    /// The last MIR of the compile; needs llc
    Final,
}

pub struct Request<'a> {
    pub stage: Stage,
    pub rule: Option<&'a str>,
    pub launch: Launch,
    /// Those of the arguments' files, and those that were asked for, by the argument's number.
    pub file_formats: BTreeMap<usize, Format>,
    pub asked_formats: BTreeMap<usize, Format>,
    pub keeps_steps: bool,
    /// Whether to run the reference too, and look for a difference.
    pub compares: bool,
}

pub struct Execution {
    /// As it was run.
    pub function: Function,
    pub trace: Trace,
    pub stage: Stage,
    pub launch: Launch,
    pub run: Run,
    /// Each with its numbers, if its type is known.
    pub buffers: Vec<(Buffer, Option<Array>)>,
    /// Of the module that was run.
    pub metadata: Metadata,
    /// Of the instructions in the run's races and overruns.
    pub source_lines: FxHashMap<InstId, String>,
    pub difference: Option<Finding>,
    /// How far the comparison got, if one was asked for.
    pub extent: String,
}

pub fn execute(input: &Input, options: &Options, request: &Request) -> Result<Execution> {
    let before = only_function(input)?;
    if let Some(obstacle) = values::obstacle(before) {
        bail!("{} cannot be run: {obstacle}", before.name);
    }
    let trace = input.run(before.clone(), request.rule)?;
    input.check_flips([&trace])?;
    if let (Some(crash), Stage::After | Stage::Final) = (describe_crash(&trace), request.stage) {
        bail!("no stage after the pass can be run: {crash}");
    }

    let launch = &Launch {
        threads: request.launch.threads.or(input.threads(before)),
        ..request.launch.clone()
    };
    let keep = if request.keeps_steps {
        Keep::Steps
    } else {
        Keep::Outcome
    };
    let formats = formats::of(request, &contract_of(input, before).hints)?;
    let mut difference = None;
    let mut extent = String::new();
    let judge = Judge::new(input, options);
    let code = match request.stage {
        Stage::Ir => {
            judge
                .ir(&before.name)
                .map_err(|obstacle| anyhow!("--stage ir: {obstacle}"))?
                .0
        }
        Stage::Before if input.is_output(before) => bail!(
            "{} is from after the pass, so it has no stage before",
            before.name
        ),
        Stage::Before | Stage::After if input.is_from_global_isel(before) => {
            bail!("GlobalISel does not run the pass, so choose --stage ir or --stage final")
        }
        Stage::Before => runnable(
            input,
            before.clone(),
            callees(input, before),
            Semantics::Selected,
        )?,
        Stage::After => {
            if request.compares {
                let trial = Sides::of(before, &trace)
                    .run(launch, Keep::Steps)
                    .map_err(refusal)?;
                let mut coverage = Coverage::default();
                coverage.add([(before, &trial.before), (&trace.function, &trial.after)]);
                extent = coverage.sentence("with the pass's input");
                difference = judge_trial(before, &trace, launch.seed, &trial);
            }
            let mut callees_after = Vec::new();
            for callee in callees(input, before) {
                let trace = input.run(callee, request.rule)?;
                if trace.crash().is_none() {
                    callees_after.push(trace.function);
                }
            }
            runnable(
                input,
                trace.function.clone(),
                callees_after,
                Semantics::Hardware,
            )?
        }
        Stage::Final => {
            let recipe = Finisher::new(input, options)?.loadable_recipe(&[&trace])?;
            if request.compares {
                let verdict = judge
                    .compare_on(&recipe, &before.name, launch)
                    .map_err(refusal)?;
                difference = verdict.finding(&judge, &recipe);
                extent = verdict.sentence();
            }
            judge
                .final_code(&recipe, &before.name)
                .map_err(|obstacle| anyhow!("{obstacle}"))?
        }
    };
    let run = code.run(launch, keep).map_err(refusal)?.run;
    let buffers = typed_buffers(&run, &formats)?;
    for &argument in request.asked_formats.keys() {
        let is_buffer = buffers
            .iter()
            .any(|(buffer, _)| buffer.argument == argument);
        ensure!(
            is_buffer,
            "--type: argument {argument} is not a pointer to a buffer"
        );
    }
    Ok(Execution {
        stage: request.stage,
        launch: launch.clone(),
        buffers,
        metadata: Metadata::of(&code.module.preamble),
        source_lines: source_lines(input, &code, &run),
        run,
        function: code.function().clone(),
        trace,
        difference,
        extent,
    })
}

fn runnable(
    input: &Input,
    function: Function,
    callees: Vec<Function>,
    semantics: Semantics,
) -> Result<Runnable> {
    let name = function.name.clone();
    let module = Module {
        preamble: input.module.preamble.clone(),
        functions: [vec![function], callees].concat(),
    };
    Runnable::new(Arc::new(module), &name, semantics, &[]).context("there is no function")
}

impl Execution {
    /// Each step that wrote the register, with its value afterwards.
    pub fn writes(&self, reg: Reg) -> impl Iterator<Item = (&Step, &[Channel])> {
        let steps = self.run.steps.iter();
        steps.filter_map(move |step| Some((step, step.result(reg)?)))
    }

    pub fn lane_count(&self) -> usize {
        self.function.subtarget.wave_size as usize
    }

    /// What a file of this name would hold of an argument's buffer, and how many of its numbers are not known.
    pub fn file_of(&self, argument: usize, path: &Path) -> Result<(Vec<u8>, usize)> {
        let found = self
            .buffers
            .iter()
            .find(|(buffer, _)| buffer.argument == argument);
        let (buffer, array) = found.context("it is not a pointer to a buffer")?;
        let is_npy = path.extension().is_some_and(|extension| extension == "npy");
        match array {
            Some(array) if is_npy => Ok((npy::write(array)?, array.unknown_count())),
            Some(array) => Ok((array.bytes()?, array.unknown_count())),
            None if is_npy => bail!("its type is not known; give that as in --type {argument}=f32"),
            None => {
                let bytes = Format {
                    element: Element::Unsigned(8),
                    shape: None,
                };
                Ok((Array::of(buffer, &bytes)?.bytes()?, 0))
            }
        }
    }
}

fn refusal(problem: String) -> anyhow::Error {
    anyhow!(problem)
}

fn callees(input: &Input, caller: &Function) -> Vec<Function> {
    let candidates = [input.module.functions.as_slice(), &input.callees].concat();
    let mut callees = callees_among(std::slice::from_ref(caller), &candidates);
    callees.retain(|callee| values::obstacle(callee).is_none());
    callees.into_iter().cloned().collect()
}

fn typed_buffers(
    run: &Run,
    formats: &BTreeMap<usize, Format>,
) -> Result<Vec<(Buffer, Option<Array>)>> {
    let mut typed = Vec::new();
    for buffer in run.buffers(|argument| formats.get(&argument)?.bytes()) {
        let array = formats
            .get(&buffer.argument)
            .map(|format| Array::of(&buffer, format));
        typed.push((buffer, array.transpose().context("--type")?));
    }
    Ok(typed)
}

fn source_lines(input: &Input, code: &Runnable, run: &Run) -> FxHashMap<InstId, String> {
    let function = code.function();
    let racers = run.races.iter().flat_map(|race| [race.first, race.second]);
    let files = SourceFiles::beside(input.source.name.as_ref());
    let metadata = Metadata::of(&code.module.preamble);
    let mut lines = FxHashMap::default();
    for accessor in racers.chain(run.overruns.iter().map(|overrun| overrun.accessor)) {
        let location = function.text(function[accessor.inst].debug_location);
        if let Some(place) = metadata.source_line(location) {
            lines.insert(accessor.inst, files.describe(&place).trim_end().to_owned());
        }
    }
    lines
}

/// The only function, or the one that calls all of the others.
fn only_function(input: &Input) -> Result<&Function> {
    const MOST_NAMES: usize = 8;
    let all = input.module.functions.as_slice();
    let calls_the_rest = |function: &&Function| {
        let callees = callees_among(std::slice::from_ref(*function), all);
        callees
            .iter()
            .filter(|callee| callee.name != function.name)
            .count()
            + 1
            == all.len()
    };
    if let Some(function) = all.iter().find(calls_the_rest) {
        return Ok(function);
    }
    let names: Vec<_> = all
        .iter()
        .take(MOST_NAMES)
        .map(|function| function.name.as_str())
        .collect();
    bail!(
        "there are {} functions; choose one with --function, such as {}",
        all.len(),
        names.join(", ")
    )
}
