use super::{FileArguments, Outcome, output};
use crate::open::Input;
use crate::render::note;
use crate::study::triage;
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
    /// For LLVM IR or a build: stop at the pass, without the compiles for other versions, blame and advice
    #[arg(long)]
    quick: bool,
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
        let llc = input.llc_if_any(options)?;
        if let Some(llc) = &llc {
            super::warn_of_other_version(llc, &input);
        }
        let means = triage::Means {
            options,
            llc: llc.as_ref(),
            is_quick: self.quick,
        };
        let spinner = output::spinner("writing the note");
        let text = triage::investigate(&input, None, &means, note::write);
        spinner.finish_and_clear();
        output::deliver(self.output.as_deref(), &text?)?;
        Ok(Outcome::Fine)
    }
}
