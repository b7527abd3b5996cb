use super::{Outcome, RuleArgument, output};
use crate::input::printable;
use crate::open::Options;
use crate::study::verify::files::{Batch, Tally, inputs_in};
use anyhow::Result;
use indicatif::{ParallelProgressIterator, ProgressBar, ProgressStyle};
use rayon::prelude::*;
use std::path::PathBuf;

/// Say whether a real llc agrees with mirstep, and where it first does not
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mirstep verify llvm/test/CodeGen/AMDGPU --llc build/bin/llc")]
pub struct Verify {
    /// Files, or folders to search for .mir, .ll and .bc files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    rule: RuleArgument,
    #[command(flatten)]
    options: Options,
}

impl Verify {
    pub fn execute(self) -> Result<Outcome> {
        // No compiler is looked for until it is known where none may come from.
        let files = inputs_in(&self.paths, &self.options)?;
        let batch = Batch::new(self.options, self.rule.rule)?;
        let style = ProgressStyle::with_template("{bar:40} {pos}/{len} files, {eta} left")?;
        let bar = ProgressBar::new(files.len() as u64)
            .with_style(style)
            .with_finish(indicatif::ProgressFinish::AndClear);
        let answers: Vec<_> = files
            .par_iter()
            .progress_with(bar)
            .map(|file| batch.verify(file))
            .collect();
        for caution in batch.cautions() {
            output::warn(caution);
        }

        let mut report = String::new();
        let mut tally = Tally::default();
        for (file, answers) in files.iter().zip(answers) {
            for problem in tally.add(answers) {
                let text = format!("{}: {}", file.display(), problem.replace('\n', "\n    "));
                report += &format!("{}\n", printable(&text));
            }
        }
        output::conclude(&format!("{report}{}\n", tally.summary()), Outcome::Fine)?;
        Ok(if tally.agrees()? {
            Outcome::Fine
        } else {
            Outcome::FoundFault
        })
    }
}
