use super::{FileArguments, Outcome, output};
use crate::driver::{Input, triage};
use anyhow::Result;
use std::path::PathBuf;

/// Write a triage note in Markdown, from an issue, a dump, a lit log or a file
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gh issue view 1234 | mirstep report -\n  mirstep report lit.log --test accumulate.ll"
)]
pub struct Report {
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: FileArguments,
}

impl Report {
    pub fn execute(self) -> Result<Outcome> {
        let options = &self.input.options;
        let input = Input::open_for_report(&self.input.file, options)?;
        for warning in input.warnings.iter() {
            output::to_stderr(warning);
        }
        let note = triage::report(&input, None, input.llc_if_any(options)?.as_ref())?;
        output::deliver(self.output.as_deref(), &note)?;
        Ok(Outcome::Fine)
    }
}
