//! Verifies many files and builds, each with the compiler of its own version, and counts the outcomes.

use super::{Agreement, Verifier};
use crate::mir::target::Llvm;
use crate::open::{Input, NoDefinition, Options, Unselected, builds_in};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

/// A build stands for all the files in it.
pub fn inputs_in(paths: &[PathBuf], options: &Options) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        options.toolbox().distrust(path);
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let builds = builds_in(path);
        files.extend(builds.iter().map(|build| build.entry().to_owned()));
        for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
            let file = entry
                .with_context(|| format!("cannot search {}", path.display()))?
                .into_path();
            let extension = file.extension().and_then(|own| own.to_str());
            let is_in_build = builds.iter().any(|build| build.ir == file);
            if matches!(extension, Some("mir" | "ll" | "bc")) && file.is_file() && !is_in_build {
                files.push(file);
            }
        }
    }
    ensure!(
        !files.is_empty(),
        "found no build, and no .mir, .ll or .bc file"
    );
    Ok(files)
}

pub struct Batch {
    options: Options,
    rule: Option<String>,
}

pub enum Verified {
    Functions {
        answers: Vec<Answer>,
        /// Set if the compiler is not of the version that it was compared with.
        caution: Option<String>,
    },
    /// llc refuses the whole file, or it defines nothing.
    LeftOut(anyhow::Error),
    Unreadable(anyhow::Error),
}

pub struct Answer {
    pub function: String,
    pub agreement: Agreement,
    /// Whether the pass changes it.
    pub is_changed: bool,
}

impl Batch {
    pub fn new(mut options: Options, rule: Option<String>) -> Result<Batch> {
        ensure!(
            options.flips.is_empty(),
            "llc cannot flip a verdict, so `verify` takes no --flip"
        );
        let llc = options.find_llc()?;
        // The point is to agree with the llc that was named, whatever made the files.
        if options.llc.is_some() && options.llvm.is_none() {
            options.llvm = llc.major().map(Llvm::nearest);
        }
        Ok(Batch { options, rule })
    }

    pub fn verify(&self, file: &Path) -> Verified {
        self.try_to_verify(file).unwrap_or_else(|error| {
            let is_refused = |own: &Unselected| own.failure.complaint().is_some();
            if error.is::<NoDefinition>() || error.downcast_ref().is_some_and(is_refused) {
                Verified::LeftOut(error)
            } else {
                Verified::Unreadable(error)
            }
        })
    }

    fn try_to_verify(&self, file: &Path) -> Result<Verified> {
        let mut input = Input::open_for_report(file, &self.options)?;
        if input.left_out().is_empty() {
            input = input.if_runnable()?;
        }
        let unanswered = |function: &str, why: String| Answer {
            function: function.to_owned(),
            agreement: Agreement::NoAnswer(why),
            is_changed: false,
        };
        let mut answers = Vec::new();
        for (function, failure) in input.left_out() {
            answers.push(unanswered(function, failure.to_string()));
        }
        let mut functions = Vec::new();
        for function in std::mem::take(&mut input.module.functions) {
            if input.is_from_global_isel(&function) {
                answers.push(unanswered(
                    &function.name,
                    "GlobalISel does not run the pass".to_owned(),
                ));
            } else {
                functions.push(function);
            }
        }
        input.module.functions = functions;

        let llc = input.find_llc(&self.options)?;
        let functions = &input.module.functions;
        let verifier =
            Verifier::with_rule(&input, functions, &llc, &self.options, self.rule.as_deref())?;
        for ((function, agreement), is_changed) in
            functions.iter().zip(verifier.run()).zip(verifier.changes())
        {
            answers.push(Answer {
                function: function.name.clone(),
                agreement,
                is_changed,
            });
        }
        Ok(Verified::Functions {
            answers,
            caution: llc.version_caution(input.llvm()),
        })
    }
}

#[derive(Default)]
pub struct Tally {
    pub matched: usize,
    pub compared: usize,
    /// Of those that were compared.
    pub changed: usize,
    pub functions_left_out: usize,
    pub files_left_out: usize,
    pub unreadable: usize,
}

impl Tally {
    pub fn add(&mut self, verified: &Verified) {
        let answers = match verified {
            Verified::Functions { answers, .. } => answers,
            Verified::LeftOut(_) => return self.files_left_out += 1,
            Verified::Unreadable(_) => return self.unreadable += 1,
        };
        for answer in answers {
            if matches!(answer.agreement, Agreement::NoAnswer(_)) {
                self.functions_left_out += 1;
                continue;
            }
            self.compared += 1;
            self.changed += usize::from(answer.is_changed);
            self.matched += usize::from(!matches!(answer.agreement, Agreement::Differs(_)));
        }
    }
}
