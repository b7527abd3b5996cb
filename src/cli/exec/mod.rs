mod json;

use super::check::describe_finding;
use super::{FileArguments, Outcome, RuleArgument, output};
use crate::analysis::check::Severity;
use crate::analysis::{Metadata, count, register_named};
use crate::exec::End;
use crate::input::printable;
use crate::open::write_whole;
use crate::study::execute::{Execution, RunOptions, execute, numbered};
use anyhow::{Context, Result, ensure};
use json::Shown;
use std::path::PathBuf;

/// Run one work-group, lane by lane, and print what it leaves in memory and returns
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mirstep exec BUILD --arg @c.npy --arg @a.npy --arg @b.npy --arg 64 --save 0=result.npy
  mirstep exec kernel.ll --threads 256 --group 3 --arg @out.bin --type 0=f32
  mirstep exec kernel.mir --seed 3 --compare --show %2

Exits 1 if a wave does not run to its end, or if --compare finds a wrong value.")]
pub struct Exec {
    #[command(flatten)]
    run: RunOptions,
    /// Write an argument's buffer after the run, as an array if the name ends in .npy; may be repeated
    #[arg(long = "save", value_name = "ARG=FILE", value_parser = destination)]
    saved: Vec<(usize, PathBuf)>,
    /// One JSON object for the run, and one for each buffer and register
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rule: RuleArgument,
    #[command(flatten)]
    input: FileArguments,
}

fn destination(text: &str) -> Result<(usize, PathBuf)> {
    let (argument, path) = numbered(text)?;
    Ok((argument, path.into()))
}

impl Exec {
    pub fn execute(self) -> Result<Outcome> {
        let request = self.run.request(self.rule.rule.as_deref())?;
        let input = self.input.open()?;
        let execution = execute(&input, &self.input.options, &request)?;
        let register = |name: &String| {
            register_named(&execution.function, name)
                .with_context(|| format!("--show: this stage has no register {name}"))
        };
        let registers: Vec<_> = self.run.shown.iter().map(register).collect::<Result<_>>()?;
        let metadata = Metadata::of(&input.module.preamble);
        let text = if self.json {
            let shown = Shown {
                execution: &execution,
                registers: &registers,
                metadata: &metadata,
            };
            shown.json()?
        } else {
            let comparison = self.run.compare.then(|| comparison(&execution, &metadata));
            printable(&execution.text(&registers, comparison, &output::prose())).into()
        };
        let difference = execution.difference.as_ref();
        let is_wrong = difference.is_some_and(|finding| finding.severity == Severity::Error);
        let outcome = if execution.run.end == End::Finished && !is_wrong {
            Outcome::Fine
        } else {
            Outcome::FoundFault
        };
        let outcome = output::conclude(&text, outcome)?;
        self.save(&execution)?;
        Ok(outcome)
    }

    /// No file is written unless each can be made.
    fn save(&self, execution: &Execution) -> Result<()> {
        let mut files = Vec::new();
        for (argument, path) in &self.saved {
            ensure!(
                execution.run.end == End::Finished,
                "--save: nothing was written, since the run did not reach its end"
            );
            let context = || format!("--save: argument {argument} was not written");
            files.push((
                path,
                execution.file_of(*argument, path).with_context(context)?,
            ));
        }
        for (path, (bytes, unknown)) in files {
            write_whole(path, bytes)?;
            if unknown > 0 {
                let numbers = count(unknown, "number");
                output::warn(format!(
                    "{} has NaN for {numbers} that mirstep does not know",
                    path.display()
                ));
            }
        }
        Ok(())
    }
}

fn comparison(execution: &Execution, metadata: &Metadata) -> String {
    let trace = &execution.trace;
    match &execution.difference {
        Some(finding) => describe_finding(&trace.function, Some(trace), finding, metadata),
        None => output::paragraph(&execution.extent),
    }
}
