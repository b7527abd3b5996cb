use super::{Outcome, RuleArgument, output};
use crate::analysis::count;
use crate::input::printable;
use crate::open::Options;
use crate::study::verify::files::{Batch, Tally, Verified, inputs_in};
use anyhow::{Result, ensure};
use indicatif::{ParallelProgressIterator, ProgressBar, ProgressStyle};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// Say whether a real llc agrees with mirstep, and where it first does not
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mirstep verify llvm/test/CodeGen/AMDGPU --llc build/bin/llc")]
pub struct Verify {
    /// Files, builds, or folders to search for builds and for .mir, .ll and .bc files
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

        let mut report = String::new();
        let mut tally = Tally::default();
        let mut cautions = BTreeSet::new();
        for (file, verified) in files.iter().zip(&answers) {
            tally.add(verified);
            if let Verified::Functions { caution, .. } = verified {
                cautions.extend(caution);
            }
            for problem in verified.problems() {
                let text = format!("{}: {}", file.display(), problem.replace('\n', "\n    "));
                report += &format!("{}\n", printable(&text));
            }
        }
        for caution in cautions {
            output::warn(caution);
        }
        if files.len() > 1 {
            output::to_stderr(&format!(
                "The pass changes {}.",
                count(tally.changed, "function")
            ));
        }
        output::conclude(&format!("{report}{}\n", tally.summary()), Outcome::Fine)?;
        if tally.matched < tally.compared {
            return Ok(Outcome::FoundFault);
        }
        // It must not seem to agree only because something could not be compared.
        ensure!(
            tally.unreadable == 0,
            "{} could not be read",
            count(tally.unreadable, "file")
        );
        ensure!(tally.compared > 0, "llc gave no result to compare with");
        Ok(Outcome::Fine)
    }
}
