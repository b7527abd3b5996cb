use super::{Outcome, output};
use crate::analysis::count;
use crate::driver::verify::{Agreement, Verifier};
use crate::driver::{Input, Options};
use crate::input::printable;
use crate::llc::{Failure, Llc};
use anyhow::{Context, Result, ensure};
use indicatif::{ParallelProgressIterator, ProgressBar, ProgressStyle};
use rayon::prelude::*;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Say whether a real llc agrees with mirstep, and where it first does not
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mirstep verify llvm/test/CodeGen/AMDGPU --llc build/bin/llc")]
pub struct Verify {
    /// Files, or folders to search for .mir, .ll and .bc files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: Options,
}

#[derive(Default)]
struct Tally {
    matched: usize,
    compared: usize,
    /// Functions and whole files on which llc itself gives up.
    left_out: [usize; 2],
    unreadable: usize,
}

impl Verify {
    pub fn execute(self) -> Result<Outcome> {
        ensure!(
            self.options.flips.is_empty(),
            "llc cannot flip a verdict, so `verify` takes no --flip"
        );
        let llc = self.options.find_llc()?;
        llc.version_caution().into_iter().for_each(output::warn);
        let files = self.files()?;
        let style = ProgressStyle::with_template("{bar:40} {pos}/{len} files, {eta} left")?;
        let bar = ProgressBar::new(files.len() as u64)
            .with_style(style)
            .with_finish(indicatif::ProgressFinish::AndClear);
        let answers: Vec<_> = files
            .par_iter()
            .progress_with(bar)
            .map(|file| self.verify_file(file, &llc))
            .collect();

        let (mut out, mut tally) = (output::stdout(), Tally::default());
        for (file, answers) in files.iter().zip(answers) {
            for problem in tally.add(answers) {
                writeln!(
                    out,
                    "{}",
                    printable(&format!(
                        "{}: {}",
                        file.display(),
                        problem.replace('\n', "\n    ")
                    ))
                )?;
            }
        }
        write!(
            out,
            "{}/{} functions match llc",
            tally.matched, tally.compared
        )?;
        let asides = [
            (tally.left_out[0], "function", "left out"),
            (tally.left_out[1], "file", "left out"),
            (tally.unreadable, "file", "unreadable"),
        ];
        asides
            .iter()
            .filter(|aside| aside.0 > 0)
            .try_for_each(|&(number, thing, fate)| {
                write!(out, "; {} {fate}", count(number, thing))
            })?;
        writeln!(out)?;
        out.flush()?;

        if tally.matched < tally.compared {
            return Ok(Outcome::FoundFault);
        }
        ensure!(
            tally.unreadable == 0,
            "{} could not be read",
            count(tally.unreadable, "file")
        );
        ensure!(tally.compared > 0, "llc gave no result to compare with");
        Ok(Outcome::Fine)
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for path in &self.paths {
            if !path.is_dir() {
                files.push(path.clone());
                continue;
            }
            for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
                let file = entry
                    .with_context(|| format!("cannot search {}", path.display()))?
                    .into_path();
                let is_input = file.extension().is_some_and(|extension| {
                    ["mir", "ll", "bc"].iter().any(|known| extension == *known)
                });
                files.extend((is_input && file.is_file()).then_some(file));
            }
        }
        ensure!(!files.is_empty(), "found no .mir, .ll or .bc file");
        Ok(files)
    }

    fn verify_file(&self, file: &Path, llc: &Llc) -> Result<Vec<(String, Agreement)>> {
        let input = Input::open(file, &self.options)?;
        let functions = &input.module.functions;
        let answers = Verifier::new(&input, functions, llc)?.run();
        Ok(functions
            .iter()
            .map(|function| function.name.clone())
            .zip(answers)
            .collect())
    }
}

impl Tally {
    /// Returns what there is to say about the file.
    fn add(&mut self, answers: Result<Vec<(String, Agreement)>>) -> Vec<String> {
        let answers = match answers {
            Ok(answers) => answers,
            Err(error) => {
                let is_llc_s_failure = error.downcast_ref::<Failure>().is_some();
                *if is_llc_s_failure {
                    &mut self.left_out[1]
                } else {
                    &mut self.unreadable
                } += 1;
                return vec![format!(
                    "{}: {error:#}",
                    if is_llc_s_failure {
                        "left out"
                    } else {
                        "unreadable"
                    }
                )];
            }
        };
        let mut problems = Vec::new();
        for (name, agreement) in answers {
            match agreement {
                Agreement::Same | Agreement::BothCrash => {
                    (self.matched, self.compared) = (self.matched + 1, self.compared + 1)
                }
                Agreement::Differs(how) => {
                    self.compared += 1;
                    problems.push(format!("{name} differs\n{how}"));
                }
                Agreement::NoAnswer(why) => {
                    self.left_out[0] += 1;
                    problems.push(format!("{name} is left out: {why}"));
                }
            }
        }
        problems
    }
}
