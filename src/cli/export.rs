use super::{FileArguments, Outcome, RuleArgument, output, warn_of_other_version};
use crate::study::triage::{self, Reduction};
use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::path::PathBuf;

/// Write a lit test, with a RUN line and CHECK lines
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  mirstep export kernel.ll --reduce bank-copy-in-loop -o phi-copies.mir"
)]
pub struct Export {
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// First shrink the function for as long as `mirstep check` has this finding
    #[arg(long, value_name = "CODE", conflicts_with = "flips")]
    reduce: Option<String>,
    #[command(flatten)]
    rule: RuleArgument,
    #[command(flatten)]
    input: FileArguments,
}

impl Export {
    pub fn execute(self) -> Result<Outcome> {
        let input = self.input.open()?;
        let llc = input.llc_if_any(&self.input.options)?;
        let style = ProgressStyle::with_template(
            "{spinner} reducing: {msg} instructions left after {pos} trials",
        )?;
        let bar = ProgressBar::no_length()
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        let mut progress = move |left: usize| {
            bar.set_message(left.to_string());
            bar.inc(1);
        };
        let reduction = self.reduce.as_deref().map(|code| Reduction {
            code,
            progress: &mut progress,
        });
        let test = triage::export(&input, None, self.rule.rule.as_deref(), reduction)?;
        drop(progress);

        for llc in llc.iter() {
            warn_of_other_version(llc, &input);
        }
        let disagreements = llc
            .map(|llc| test.disagreements(&llc, &self.input.options))
            .transpose()?
            .unwrap_or_default();
        test.cautions
            .iter()
            .chain(&disagreements)
            .for_each(output::warn);
        output::deliver(self.output.as_deref(), &test.text)?;
        Ok(if disagreements.is_empty() {
            Outcome::Fine
        } else {
            Outcome::FoundFault
        })
    }
}
