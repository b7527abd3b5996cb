//! Compiles an input's IR with each installed version, since instruction selection differs too.

use crate::analysis::check::{Code, Severity, check_run};
use crate::compile::{Outcome, Recipe, Session, Stop};
use crate::mir::target::{Arch, Llvm};
use crate::open::{Input, Options};
use crate::passes::Pass;
use crate::pipeline::assembly::Assembly;
use crate::study::finish::Finisher;
use crate::study::history::{Standing, Trend};
use crate::toolchain::{Compiler, Failure, Objection};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// One function under every installed compiler.
pub struct Compilers {
    pub function: String,
    /// The oldest first.
    pub groups: Vec<Alike>,
}

/// Neighbouring versions that fare alike.
pub struct Alike {
    pub majors: Vec<u32>,
    pub fault: Option<Fault>,
    /// How the first of them failed, with the pass that its banner names.
    pub failure: Option<Failure>,
    pub assembly: Option<Assembly>,
    /// Whether the IR was too new for any of them as it stood.
    pub is_respelled: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Crash(String),
    /// With the verifier's first complaint.
    Verifier(String),
    /// It compiles, but the checker finds an error in what its pass does to its own MIR.
    Wrong(Code, String),
    /// It could not read the IR or the flags, ran out of time, or could not be started. That shows no bug.
    NoAnswer(String),
}

impl Fault {
    pub fn of(failure: &Failure) -> Fault {
        let Failure::Refused(complaint) = failure else {
            return match failure {
                Failure::Crashed(_) => Fault::Crash(failure.to_string()),
                _ => Fault::NoAnswer(failure.to_string()),
            };
        };
        let first = complaint
            .lines
            .lines()
            .next()
            .unwrap_or_default()
            .to_owned();
        match &complaint.objection {
            Objection::Verifier(complaint) => Fault::Verifier(complaint.clone()),
            Objection::Fatal => Fault::Crash(first),
            Objection::Unreadable => Fault::NoAnswer(first),
        }
    }

    /// A finding's message names registers, which each version numbers differently.
    fn is_like(&self, other: &Fault) -> bool {
        match (self, other) {
            (Fault::Wrong(ours, _), Fault::Wrong(theirs, _)) => ours == theirs,
            _ => self == other,
        }
    }
}

/// One for each function. It is empty unless the input is IR.
pub fn compare_compilers(input: &Input, options: &Options) -> Vec<Compilers> {
    let functions = &input.module.functions;
    let pass = functions
        .first()
        .and_then(|function| input.pass_for(function).ok());
    let (Some(recipe), Some(pass), Ok(finisher)) =
        (input.recipe(), pass, Finisher::new(input, options))
    else {
        return Vec::new();
    };
    let subject = Subject {
        names: functions
            .iter()
            .map(|function| function.name.as_str())
            .collect(),
        recipe: finisher.session.with_text(recipe),
        pass,
        finisher,
    };
    let compilers = input.installed_compilers(options);
    let outcomes: Vec<_> = compilers
        .par_iter()
        .map(|compiler| subject.under(compiler))
        .collect();

    let start = |name: &&str| Compilers {
        function: (*name).to_owned(),
        groups: Vec::new(),
    };
    let mut all: Vec<_> = subject.names.iter().map(start).collect();
    for outcomes in outcomes {
        for (compilers, outcome) in all.iter_mut().zip(outcomes) {
            compilers.add(outcome);
        }
    }
    all
}

struct Subject<'a> {
    names: Vec<&'a str>,
    recipe: Recipe,
    pass: &'static Pass,
    finisher: Finisher<'a>,
}

impl Subject<'_> {
    fn session(&self) -> &Session {
        &self.finisher.session
    }

    /// One for each function.
    fn under(&self, compiler: &Compiler) -> Vec<Alike> {
        let recipe = self.recipe.by(compiler);
        let verified = match recipe.missing_cpu() {
            Some(cpu) => {
                vec![Err(Failure::NotRun(format!("it has no {}", cpu.name()))); self.names.len()]
            }
            None => self
                .session()
                .each_of(&recipe.with_flag("-verify-machineinstrs"), &self.names),
        };
        // Code that fails the verifier is still what a user gets.
        let mut finished = verified.clone();
        for (name, outcome) in self.names.iter().zip(&mut finished) {
            if outcome.as_ref().is_err_and(Failure::is_verifiers) {
                *outcome = self.session().run(&recipe.only(&[name]));
            }
        }
        let assemblies = self.finisher.assemblies(&self.names, &finished);
        let errors = self.errors_of_pass(&recipe, &verified);

        let mut all = Vec::new();
        for (place, (assembly, error)) in assemblies.into_iter().zip(errors).enumerate() {
            let failure = verified[place].as_ref().err();
            all.push(Alike {
                majors: Vec::from_iter(compiler.major()),
                fault: failure.map(Fault::of).or(error),
                failure: failure.cloned(),
                assembly: assembly.ok(),
                is_respelled: finished[place]
                    .as_ref()
                    .is_ok_and(|own| own.respelled.is_some()),
            });
        }
        all
    }

    /// For each function that compiles, the checker's first error in what that version's pass does to its own MIR.
    fn errors_of_pass(&self, recipe: &Recipe, compiled: &[Outcome]) -> Vec<Option<Fault>> {
        let mut errors = vec![None; self.names.len()];
        let Some(llvm) = recipe.compiler.major().and_then(Llvm::from_number) else {
            return errors;
        };
        if self.pass.arch != Arch::Amdgpu || compiled.iter().all(Result::is_err) {
            return errors;
        }
        // IR that names no CPU gives MIR that names none.
        let options = Options {
            llvm: Some(llvm),
            mcpu: recipe.flags.value("-mcpu").map(str::to_owned),
            mattr: Vec::from_iter(recipe.flags.value("-mattr").map(str::to_owned)),
            level: self.finisher.input.settings.is_unoptimised.then_some(0),
            ..Options::default()
        };
        let selection = recipe.until(Stop::Before(self.pass.name));
        let selected = self.session().each_of(&selection, &self.names);
        let mut inputs = FxHashMap::default();
        for (place, mir) in selected.iter().enumerate() {
            let (Ok(mir), Ok(_)) = (mir, &compiled[place]) else {
                continue;
            };
            let read = || Input::from_bytes("selected.mir", mir.text.as_bytes(), &options).ok();
            if let Some(input) = inputs.entry(Arc::as_ptr(mir)).or_insert_with(read) {
                errors[place] = first_error(input, self.names[place]);
            }
        }
        errors
    }
}

fn first_error(input: &Input, name: &str) -> Option<Fault> {
    let mut functions = input.module.functions.iter();
    let function = functions.find(|function| function.name == name)?;
    let findings = check_run(&input.run(function.clone(), None).ok()?);
    let error = findings
        .into_iter()
        .find(|finding| finding.severity == Severity::Error)?;
    Some(Fault::Wrong(error.code, error.message))
}

impl Alike {
    fn is_like(&self, other: &Alike) -> bool {
        let has_like_loops = match (&self.assembly, &other.assembly) {
            (Some(ours), Some(theirs)) => {
                ours.has_like_loops(theirs) && ours.measures.occupancy == theirs.measures.occupancy
            }
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        let has_like_fault = match (&self.fault, &other.fault) {
            (Some(ours), Some(theirs)) => ours.is_like(theirs),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        has_like_loops && has_like_fault
    }

    fn has_answer(&self) -> bool {
        !matches!(self.fault, Some(Fault::NoAnswer(_)))
    }

    pub fn is_broken(&self) -> bool {
        self.fault.is_some() && self.has_answer()
    }

    fn overhead(&self) -> Option<u32> {
        Some(self.assembly.as_ref()?.overhead())
    }
}

impl Compilers {
    fn add(&mut self, outcome: Alike) {
        match self.groups.last_mut().filter(|last| last.is_like(&outcome)) {
            Some(last) => {
                last.majors.extend(outcome.majors);
                last.is_respelled |= outcome.is_respelled;
            }
            None => self.groups.push(outcome),
        }
    }

    /// `None` if fewer than two versions answered.
    pub fn trend(&self) -> Option<Trend> {
        let mut standings = Vec::new();
        for group in self.groups.iter().filter(|group| group.has_answer()) {
            standings.push(Standing {
                majors: group.majors.clone(),
                is_broken: group.is_broken(),
                cost: group.overhead(),
            });
        }
        let answers: usize = standings.iter().map(|standing| standing.majors.len()).sum();
        if answers < 2 {
            None
        } else {
            Some(Trend::of(&standings))
        }
    }
}
