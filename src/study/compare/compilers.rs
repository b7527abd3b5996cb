//! Compiles an input's IR with each installed version, since instruction selection differs too.

use crate::analysis::check::{Code, Finding, Severity};
use crate::compile::{Outcome, Recipe, Session, Start};
use crate::mir::target::Llvm;
use crate::open::{Input, Options};
use crate::pipeline::assembly::Assembly;
use crate::study::check::{Checked, Request, check};
use crate::study::finish::Finisher;
use crate::study::history::{History, Standing, Trend};
use crate::study::values::Verdict;
use crate::toolchain::{Compiler, Complaint, Failure, Objection};
use rayon::prelude::*;
use std::sync::Arc;

/// One function under every installed compiler.
pub struct Compilers {
    pub function: String,
    /// The oldest first.
    pub attempts: Vec<Attempt>,
}

/// One function under one compiler.
#[derive(Clone)]
pub struct Attempt {
    pub major: u32,
    /// Why the compile did not end cleanly, if it did not.
    pub mishap: Option<Mishap>,
    /// The checker's first error, or else a wrong value that it only suspects.
    pub finding: Option<Finding>,
    /// What came of running the final code, if that was asked for.
    pub values: Option<Arc<Verdict>>,
    pub assembly: Option<Assembly>,
    /// Whether the IR was too new for it as it stood.
    pub is_respelled: bool,
}

#[derive(Clone, Debug)]
pub enum Mishap {
    Crash(Complaint),
    Verifier(Complaint),
    /// GlobalISel fails, and SelectionDAG takes over.
    Fallback(Complaint),
    /// It could not read the IR or the flags, ran out of time, or could not be started. That shows no bug.
    NoAnswer(String),
}

/// How a version is broken. Its names are those of the JSON.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Fault {
    /// It computes wrong values, or the checker finds another error.
    Wrong,
    Crash,
    Verifier,
    Fallback,
}

/// A way in which some versions' code is worse than that of others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    /// Costly instructions in loops.
    Loops,
    Scratch,
    Occupancy,
}

/// One for each function. It is empty unless the input is IR.
pub fn compare_compilers(input: &Input, options: &Options) -> Vec<Compilers> {
    let names: Vec<_> = input
        .module
        .functions
        .iter()
        .map(|own| own.name.as_str())
        .collect();
    let Some(contest) = Contest::new(input, options) else {
        return Vec::new();
    };
    let run = |compiler: &Compiler| {
        let mut attempts = contest.compile(compiler, &names);
        contest.check(compiler, &names, &mut attempts, false);
        attempts
    };
    let compilers = input.installed_compilers(options);
    Compilers::gather(&names, compilers.par_iter().map(run).collect())
}

/// An input's IR, ready to be given to any compiler.
pub struct Contest<'a> {
    finisher: Finisher<'a>,
    options: &'a Options,
    /// It has the functions that the input's own compiler fails on too.
    recipe: Recipe,
}

impl<'a> Contest<'a> {
    /// `None` unless the input is IR.
    pub fn new(input: &'a Input, options: &'a Options) -> Option<Contest<'a>> {
        let compilation = input.compilation.as_ref()?;
        let finisher = Finisher::new(input, options).ok()?;
        let mut recipe = compilation.recipe.clone();
        if !compilation.left_out.is_empty() {
            recipe.start = Start::Ir(compilation.whole_ir.clone());
        }
        Some(Contest {
            finisher,
            options,
            recipe,
        })
    }

    fn session(&self) -> &Session {
        &self.finisher.session
    }

    fn recipe_for(&self, compiler: &Compiler, names: &[&str]) -> Recipe {
        let recipe = if *compiler == self.recipe.compiler {
            self.recipe.clone()
        } else {
            self.session().with_text(&self.recipe).by(compiler)
        };
        if names.len() < self.finisher.input.function_names().len() {
            recipe.only(names)
        } else {
            recipe
        }
    }

    /// One for each function, with the machine verifier on.
    pub fn compile(&self, compiler: &Compiler, names: &[&str]) -> Vec<Attempt> {
        let recipe = self.recipe_for(compiler, names);
        let mut strict = recipe.with_flag("-verify-machineinstrs");
        if matches!(recipe.flags.value("-global-isel-abort"), Some("0" | "2")) {
            // A fallback is silent unless it is asked about.
            strict = strict
                .with_flag("-global-isel-abort=2")
                .with_flag("-pass-remarks-missed=.*");
        }
        let verified = match recipe.missing_cpu() {
            Some(cpu) => {
                vec![Err(Failure::NotRun(format!("it has no {}", cpu.name()))); names.len()]
            }
            None => self.session().each_of(&strict, names),
        };
        let mut mishaps: Vec<_> = verified.iter().map(Mishap::of).collect();
        for ((name, outcome), mishap) in names.iter().zip(&verified).zip(&mut mishaps) {
            if let Ok(compiled) = outcome {
                *mishap = Complaint::of_fallback(&compiled.remarks, name).map(Mishap::Fallback);
            }
        }
        // Code that fails the verifier is still what a user gets.
        let mut finished = verified;
        for (name, outcome) in names.iter().zip(&mut finished) {
            if outcome.as_ref().is_err_and(Failure::is_verifiers) {
                let is_alone = names.len() == 1;
                *outcome = self.session().run(&if is_alone {
                    recipe.clone()
                } else {
                    recipe.only(&[name])
                });
            }
        }

        let assemblies = self.finisher.assemblies(names, &finished);
        let mut all = Vec::new();
        for ((mut mishap, outcome), assembly) in mishaps.into_iter().zip(finished).zip(assemblies) {
            // IR that was written for a later version may ask for what this one never had.
            if let Some(Mishap::Crash(complaint)) = &mishap
                && *compiler != self.recipe.compiler
                && self.needs_respelling(&recipe)
            {
                let reason = format!("it fails on the respelled IR: {}", complaint.gist());
                mishap = Some(Mishap::NoAnswer(reason));
            }
            all.push(Attempt {
                major: compiler
                    .major()
                    .unwrap_or(self.finisher.input.llvm().number()),
                mishap,
                finding: None,
                values: None,
                assembly: assembly.ok(),
                is_respelled: outcome.is_ok_and(|own| own.respelled.is_some()),
            });
        }
        all
    }

    /// A module's declarations and attributes show that, even where its functions do not compile.
    fn needs_respelling(&self, recipe: &Recipe) -> bool {
        let declarations = self.session().run(&recipe.only(&[]));
        declarations.is_ok_and(|own| own.respelled.is_some())
    }

    /// Checks what that version's pass does to its own MIR, for each of the functions that it compiles.
    pub fn check(
        &self,
        compiler: &Compiler,
        names: &[&str],
        attempts: &mut [Attempt],
        runs_final_code: bool,
    ) {
        let mut compiled = Vec::new();
        for (&name, attempt) in names.iter().zip(attempts.iter()) {
            if attempt.assembly.is_some() {
                compiled.push(name);
            }
        }
        for checked in self
            .checked(compiler, &compiled, runs_final_code)
            .unwrap_or_default()
        {
            let name = &checked.function().name;
            if let Some(place) = names.iter().position(|own| own == name) {
                attempts[place].adopt(checked);
            }
        }
    }

    fn checked(
        &self,
        compiler: &Compiler,
        names: &[&str],
        runs_final_code: bool,
    ) -> Option<Vec<Checked>> {
        let input = self.finisher.input;
        let llvm = compiler
            .major()
            .map_or(Some(input.llvm()), Llvm::from_number)?;
        if names.is_empty() || !input.has_other_versions() && llvm != input.llvm() {
            return None;
        }
        let mut other = input
            .compiled_by(&self.recipe_for(compiler, names), self.options)
            .ok()?;
        if *compiler != self.recipe.compiler {
            let is_choice =
                |word: &String| word.starts_with("--llvm=") || word.starts_with("--llc=");
            other.reopening.retain(|word| !is_choice(word));
            other.reopening.push(format!("--llvm={llvm}"));
        }
        let request = Request {
            rule: None,
            is_after: false,
            runs_final_code,
        };
        check(&mut other, self.options, &request).ok()
    }
}

impl Mishap {
    fn of(outcome: &Outcome) -> Option<Mishap> {
        let failure = outcome.as_ref().err()?;
        let Some(complaint) = failure.complaint() else {
            return Some(Mishap::NoAnswer(failure.to_string()));
        };
        Some(match complaint.objection {
            Objection::Verifier(_) => Mishap::Verifier(complaint.clone()),
            Objection::Fatal => Mishap::Crash(complaint.clone()),
            Objection::Unreadable => Mishap::NoAnswer(complaint.gist().to_owned()),
        })
    }

    pub fn complaint(&self) -> Option<&Complaint> {
        match self {
            Mishap::Crash(own) | Mishap::Verifier(own) | Mishap::Fallback(own) => Some(own),
            Mishap::NoAnswer(_) => None,
        }
    }
}

impl Attempt {
    fn adopt(&mut self, checked: Checked) {
        let is_grave = |own: &Finding| match own.code {
            Code::WrongValue => true,
            // The compile itself has shown whether it crashes.
            Code::LlcCrash => false,
            _ => own.severity == Severity::Error,
        };
        self.finding = checked.findings.into_iter().find(is_grave);
        self.values = checked.verdict.map(Arc::new);
    }

    pub fn has_answer(&self) -> bool {
        !matches!(self.mishap, Some(Mishap::NoAnswer(_)))
    }

    pub fn error(&self) -> Option<&Finding> {
        self.finding
            .as_ref()
            .filter(|own| own.severity == Severity::Error)
    }

    /// The gravest thing that is wrong with it.
    pub fn fault(&self) -> Option<Fault> {
        match (&self.mishap, self.error()) {
            (Some(Mishap::Crash(_)), _) => Some(Fault::Crash),
            (_, Some(error)) if error.witness.is_some() => Some(Fault::Wrong),
            (Some(Mishap::Verifier(_)), _) => Some(Fault::Verifier),
            (_, Some(_)) => Some(Fault::Wrong),
            (Some(Mishap::Fallback(_)), _) => Some(Fault::Fallback),
            (Some(Mishap::NoAnswer(_)) | None, None) => None,
        }
    }

    pub fn complaint(&self) -> Option<&Complaint> {
        self.mishap.as_ref()?.complaint()
    }

    /// The pass to look at, by its title or its name, where the compiler or a run of the code shows it.
    pub fn culprit(&self) -> Option<&str> {
        match self.fault()? {
            Fault::Wrong => self.error()?.witness.as_ref()?.pass.as_deref(),
            _ => self.complaint()?.pass.as_deref(),
        }
    }

    pub fn is_compared(&self) -> bool {
        matches!(
            self.values.as_deref(),
            Some(Verdict::Same(_) | Verdict::Differs(_))
        )
    }

    /// Messages name registers, which each version numbers differently.
    pub fn fares_like(&self, other: &Attempt) -> bool {
        let outcome = |own: &Attempt| {
            let reason = match &own.mishap {
                Some(Mishap::NoAnswer(reason)) => Some(reason.clone()),
                _ => None,
            };
            let code = own.finding.as_ref().map(|finding| finding.code);
            (
                own.fault(),
                own.culprit().map(str::to_owned),
                code,
                reason,
                own.is_compared(),
            )
        };
        outcome(self) == outcome(other)
    }

    fn is_like(&self, other: &Attempt) -> bool {
        let has_like_code = match (&self.assembly, &other.assembly) {
            (Some(ours), Some(theirs)) => {
                ours.has_like_loops(theirs) && ours.measures == theirs.measures
            }
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        has_like_code && self.fares_like(other) && self.is_respelled == other.is_respelled
    }
}

impl Loss {
    pub const ALL: [Loss; 3] = [Loss::Loops, Loss::Scratch, Loss::Occupancy];

    pub fn figure(self, attempt: &Attempt) -> Option<u32> {
        let assembly = attempt.assembly.as_ref()?;
        match self {
            Loss::Loops => Some(assembly.overhead()),
            Loss::Scratch => assembly.measures.scratch_bytes,
            Loss::Occupancy => assembly.measures.occupancy,
        }
    }
}

impl Compilers {
    /// From each compiler's attempts, which are in the order of the names.
    pub fn gather(names: &[&str], by_compiler: Vec<Vec<Attempt>>) -> Vec<Compilers> {
        let start = |name: &&str| Compilers {
            function: (*name).to_owned(),
            attempts: Vec::new(),
        };
        let mut all: Vec<_> = names.iter().map(start).collect();
        for attempts in by_compiler {
            for (compilers, attempt) in all.iter_mut().zip(attempts) {
                compilers.attempts.push(attempt);
            }
        }
        for compilers in &mut all {
            compilers.attempts.sort_by_key(|attempt| attempt.major);
        }
        all
    }

    /// For a function that only one version has been given.
    pub fn of_failure(function: &str, major: u32, failure: &Failure) -> Compilers {
        let attempt = Attempt {
            major,
            mishap: Mishap::of(&Err(failure.clone())),
            finding: None,
            values: None,
            assembly: None,
            is_respelled: false,
        };
        Compilers {
            function: function.to_owned(),
            attempts: vec![attempt],
        }
    }

    pub fn under(&self, major: u32) -> Option<&Attempt> {
        self.attempts.iter().find(|attempt| attempt.major == major)
    }

    pub fn answered(&self) -> impl DoubleEndedIterator<Item = &Attempt> {
        self.attempts.iter().filter(|attempt| attempt.has_answer())
    }

    /// Neighbouring versions that fare alike, and give the same figures.
    pub fn groups(&self) -> impl Iterator<Item = &[Attempt]> {
        self.attempts.chunk_by(Attempt::is_like)
    }

    /// The versions that are broken as this one is. One whose code was not run is not cleared of a wrong value.
    pub fn history_of(&self, broken: &Attempt) -> History {
        let needs_run = broken
            .error()
            .and_then(|error| error.witness.as_ref())
            .is_some_and(|own| own.is_final);
        let has_illegal_copy = |own: &Attempt| {
            own.complaint()
                .is_some_and(Complaint::is_about_illegal_copy)
        };
        let mut history = History::default();
        for attempt in self.answered() {
            match attempt.fault() {
                Some(_) if has_illegal_copy(attempt) && has_illegal_copy(broken) => {
                    history.with.push(attempt.major)
                }
                fault if fault == broken.fault() => history.with.push(attempt.major),
                Some(_) => history.otherwise_broken.push(attempt.major),
                None if needs_run && (!attempt.is_compared() || attempt.finding.is_some()) => {}
                None => history.without.push(attempt.major),
            }
        }
        history
    }

    /// The versions that do worse in this way than the best.
    pub fn losers(&self, loss: Loss) -> History {
        let figures = || {
            self.attempts
                .iter()
                .filter_map(|own| Some((own.major, loss.figure(own)?)))
        };
        let values = figures().map(|(_, figure)| figure);
        let best = if loss == Loss::Occupancy {
            values.max()
        } else {
            values.min()
        };
        History::of(figures().map(|(major, figure)| (major, Some(figure) != best)))
    }

    pub fn has_losers(&self) -> bool {
        Loss::ALL
            .iter()
            .any(|&loss| !self.losers(loss).with.is_empty())
    }

    /// Whether no version is more broken than another, or gives worse code.
    pub fn are_alike(&self) -> bool {
        let mut pairs = self.attempts.windows(2);
        pairs.all(|pair| pair[0].fault() == pair[1].fault()) && !self.has_losers()
    }

    /// `None` if fewer than two versions answered.
    pub fn trend(&self) -> Option<Trend> {
        self.answered().nth(1)?;
        let mut standings = Vec::new();
        for group in self.groups().filter(|group| group[0].has_answer()) {
            standings.push(Standing {
                majors: majors_of(group),
                is_broken: group[0].fault().is_some(),
                cost: Loss::Loops.figure(&group[0]),
            });
        }
        Some(Trend::of(&standings))
    }
}

pub fn majors_of(attempts: &[Attempt]) -> Vec<u32> {
    attempts.iter().map(|attempt| attempt.major).collect()
}
