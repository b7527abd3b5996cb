//! Runs one wave of a function, as it is before the pass, after it, or at the end of the compile.

mod command;
mod final_code;
mod threads;

pub use final_code::FinalCode;

use crate::analysis::check::{Finding, judge_trial};
use crate::analysis::describe_crash;
use crate::analysis::values::{self, Coverage, Sides};
use crate::exec::{Argument, Keep, Launch, Program, Run, Semantics};
use crate::mir::Function;
use crate::open::{Input, Options};
use crate::passes::Trace;
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::io::Read;

const MOST_BUFFER_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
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
    pub keeps_steps: bool,
    /// Whether to run the pass's input too, and look for a difference.
    pub compares: bool,
}

pub struct Execution {
    /// As it was run.
    pub function: Function,
    pub trace: Trace,
    pub run: Run,
    pub difference: Option<Finding>,
    /// How far the comparison got, if one was asked for.
    pub extent: String,
}

/// A number, a list with one for each lane, `@FILE`, `lane`, or `_` for one that the seed gives.
pub fn read_argument(text: &str) -> Result<Argument> {
    if let Some(path) = text.strip_prefix('@') {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path)
            .and_then(|file| file.take(MOST_BUFFER_BYTES + 1).read_to_end(&mut bytes));
        read.with_context(|| format!("--arg: cannot read {path}"))?;
        ensure!(
            bytes.len() as u64 <= MOST_BUFFER_BYTES,
            "--arg: {path} is over the limit of 16 MiB"
        );
        return Ok(Argument::Bytes(bytes.into()));
    }
    let integer = |text: &str| match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    };
    let integers: Option<Vec<_>> = text.split(',').map(integer).collect();
    Ok(match (text, integers.as_deref(), text.parse()) {
        ("_", ..) => Argument::Seeded,
        ("lane", ..) => Argument::PerLane((0..64).collect()),
        (_, Some(&[number]), _) => Argument::Integer(number),
        (_, Some(numbers), _) => Argument::PerLane(numbers.to_vec()),
        (_, None, Ok(number)) => Argument::Float(number),
        _ => bail!("--arg: `{text}` is not a number, a list of integers, @FILE, `lane` or `_`"),
    })
}

pub fn execute(input: &Input, options: &Options, request: &Request) -> Result<Execution> {
    let before = only_function(input)?;
    if let Some(obstacle) = values::obstacle(before) {
        bail!("{} cannot be run: {obstacle}", before.name);
    }
    let trace = input.run(before.clone(), request.rule)?;
    input.check_flips([&trace])?;
    if let Some(crash) = describe_crash(&trace).filter(|_| request.stage != Stage::Before) {
        bail!("only --stage before can be run: {crash}");
    }

    let launch = &request.launch;
    let keep = if request.keeps_steps {
        Keep::Steps
    } else {
        Keep::Outcome
    };
    let mut difference = None;
    let mut coverage = Coverage::default();
    let (function, semantics) = match request.stage {
        Stage::Before if input.is_output(before) => bail!(
            "{} is from after the pass, so it has no stage before",
            before.name
        ),
        Stage::Before => (before.clone(), Semantics::Selected),
        Stage::After => {
            if request.compares {
                let trial = Sides::of(before, &trace)
                    .run(launch, Keep::Steps)
                    .map_err(refusal)?;
                coverage.add([(before, &trial.before), (&trace.function, &trial.after)]);
                difference = judge_trial(before, &trace, launch.seed, &trial);
            }
            (trace.function.clone(), Semantics::Hardware)
        }
        Stage::Final => {
            let code = FinalCode::compile(input, options, std::slice::from_ref(&trace))?;
            if request.compares {
                (coverage, difference) =
                    code.compare(before, &trace, std::slice::from_ref(launch))?;
            }
            (code.function(&before.name)?.clone(), Semantics::Hardware)
        }
    };
    Ok(Execution {
        run: Program::new(&function, semantics)
            .run(launch, keep)
            .map_err(refusal)?,
        function,
        trace,
        difference,
        extent: coverage.sentence("with the pass's input"),
    })
}

fn refusal(problem: String) -> anyhow::Error {
    anyhow!("--arg: {problem}")
}

fn only_function(input: &Input) -> Result<&Function> {
    const MOST_NAMES: usize = 8;
    match input.module.functions.as_slice() {
        [only] => Ok(only),
        all => {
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
    }
}
