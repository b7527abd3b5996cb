//! Verifies many files, each with the compiler of its own version, and counts the outcomes.

use super::{Agreement, Verifier};
use crate::analysis::count;
use crate::mir::target::Llvm;
use crate::open::{Input, Options};
use crate::toolchain::{Compiler, Failure};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

pub fn inputs_in(paths: &[PathBuf], options: &Options) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        options.toolbox().distrust(path);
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
            if is_input && file.is_file() {
                files.push(file);
            }
        }
    }
    ensure!(!files.is_empty(), "found no .mir, .ll or .bc file");
    Ok(files)
}

pub struct Batch {
    options: Options,
    rule: Option<String>,
    /// Finding one takes processes, so it is done once for each version.
    compilers: [OnceLock<Result<Compiler, String>>; Llvm::ALL.len()],
}

/// The answer for each function of a file.
pub type Answers = Result<Vec<(String, Agreement)>>;

impl Batch {
    pub fn new(mut options: Options, rule: Option<String>) -> Result<Batch> {
        ensure!(
            options.flips.is_empty(),
            "llc cannot flip a verdict, so `verify` takes no --flip"
        );
        let llc = options.find_llc()?;
        // The point is to agree with the llc that was named, whatever made the files.
        if options.llc.is_some() && options.llvm.is_none() {
            let nearest = llc
                .major()
                .map(|major| major.clamp(Llvm::OLDEST.number(), Llvm::NEWEST.number()));
            options.llvm = nearest.and_then(Llvm::from_number);
        }
        Ok(Batch {
            options,
            rule,
            compilers: Default::default(),
        })
    }

    pub fn verify(&self, file: &Path) -> Answers {
        let input = Input::open(file, &self.options)?;
        let find = || {
            input
                .find_llc(&self.options)
                .map_err(|error| format!("{error:#}"))
        };
        let llc = self.compilers[input.llvm() as usize]
            .get_or_init(find)
            .clone()
            .map_err(anyhow::Error::msg)?;
        let functions = &input.module.functions;
        let answers =
            Verifier::with_rule(&input, functions, &llc, &self.options, self.rule.as_deref())?
                .run();
        let names = functions.iter().map(|function| function.name.clone());
        Ok(names.zip(answers).collect())
    }

    /// One for each compiler so far that is not of the version that it was compared with.
    pub fn cautions(&self) -> Vec<String> {
        let used = self.compilers.iter().zip(Llvm::ALL);
        used.filter_map(|(llc, llvm)| llc.get()?.as_ref().ok()?.version_caution(llvm))
            .collect()
    }
}

#[derive(Default)]
pub struct Tally {
    matched: usize,
    compared: usize,
    /// Those that llc itself refuses.
    functions_left_out: usize,
    files_left_out: usize,
    unreadable: usize,
}

impl Tally {
    /// Returns what there is to say about the file.
    pub fn add(&mut self, answers: Answers) -> Vec<String> {
        let answers = match answers {
            Ok(answers) => answers,
            Err(error) if error.downcast_ref::<Failure>().is_some() => {
                self.files_left_out += 1;
                return vec![format!("left out: {error:#}")];
            }
            Err(error) => {
                self.unreadable += 1;
                return vec![format!("unreadable: {error:#}")];
            }
        };
        let mut problems = Vec::new();
        for (name, agreement) in answers {
            match agreement {
                Agreement::Same | Agreement::BothCrash => {
                    self.compared += 1;
                    self.matched += 1;
                }
                Agreement::Differs(how) => {
                    self.compared += 1;
                    problems.push(format!("{name} differs\n{how}"));
                }
                Agreement::NoAnswer(why) => {
                    self.functions_left_out += 1;
                    problems.push(format!("{name} is left out: {why}"));
                }
            }
        }
        problems
    }

    pub fn summary(&self) -> String {
        let mut summary = format!("{}/{} functions match llc", self.matched, self.compared);
        let asides = [
            (self.functions_left_out, "function", "left out"),
            (self.files_left_out, "file", "left out"),
            (self.unreadable, "file", "unreadable"),
        ];
        for (number, thing, fate) in asides {
            if number > 0 {
                summary += &format!("; {} {fate}", count(number, thing));
            }
        }
        summary
    }

    /// Whether llc agrees. It is an error if it does so only because something could not be compared.
    pub fn agrees(&self) -> Result<bool> {
        if self.matched < self.compared {
            return Ok(false);
        }
        ensure!(
            self.unreadable == 0,
            "{} could not be read",
            count(self.unreadable, "file")
        );
        ensure!(self.compared > 0, "llc gave no result to compare with");
        Ok(true)
    }
}
