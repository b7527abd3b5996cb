//! Compiles an input's IR with each installed version, since instruction selection differs too.

use crate::analysis::check::{Code, Severity, check_run};
use crate::analysis::span;
use crate::compile::respell;
use crate::input::ir_text;
use crate::mir::target::{Arch, Cpu, Llvm};
use crate::open::{Input, Options};
use crate::passes::Pass;
use crate::pipeline::assembly::Assembly;
use crate::toolchain::{Compiler, Failure, Flags};
use rayon::prelude::*;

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
    pub assembly: Option<Assembly>,
    /// Whether the IR was too new for any of them as it stood.
    pub is_respelled: bool,
}

/// What one compiler made of a module.
pub struct Compiled {
    fault: Option<Fault>,
    /// The IR as it was given, if it had to be respelled.
    respelled: Option<String>,
    text: Option<String>,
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
    fn of(failure: &Failure) -> Fault {
        let Failure::Refused(lines) = failure else {
            return match failure {
                Failure::Crashed(_) => Fault::Crash(failure.to_string()),
                _ => Fault::NoAnswer(failure.to_string()),
            };
        };
        let first = lines.lines().next().unwrap_or_default();
        if let Some((_, complaint)) = first.split_once("Bad machine code: ") {
            Fault::Verifier(complaint.trim_end_matches([' ', '*']).to_owned())
        } else if first.contains("LLVM ERROR") || first.contains("in function") {
            Fault::Crash(first.to_owned())
        } else {
            Fault::NoAnswer(first.to_owned())
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Fault::Crash(_) => "crash",
            Fault::Verifier(_) => "verifier",
            Fault::Wrong(..) => "wrong",
            Fault::NoAnswer(_) => "no-answer",
        }
    }

    /// A finding's message names registers, which each version numbers differently.
    fn is_like(&self, other: &Fault) -> bool {
        match (self, other) {
            (Fault::Wrong(ours, _), Fault::Wrong(theirs, _)) => ours == theirs,
            _ => self == other,
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Fault::Crash(reason) => format!("crashes: {reason}"),
            Fault::Verifier(complaint) => format!("fails the verifier: {complaint}"),
            Fault::Wrong(code, message) => format!("error[{code}]: {message}"),
            Fault::NoAnswer(reason) => format!("no answer: {reason}"),
        }
    }
}

impl Compiled {
    pub fn by(llc: &Compiler, flags: &Flags, ir: &[u8], is_verified: bool) -> Compiled {
        let major = llc.major().unwrap_or_default();
        let lacks = |name: &&str| {
            let known = Cpu::named(name).zip(Llvm::from_number(major));
            known.is_some_and(|(cpu, llvm)| !cpu.exists_in(llvm))
        };
        // It would go on for a generic CPU, and most likely crash.
        if let Some(cpu) = flags.value("-mcpu").filter(lacks) {
            return Compiled {
                fault: Some(Fault::NoAnswer(format!("it has no {cpu}"))),
                respelled: None,
                text: None,
            };
        }
        let checked = match is_verified {
            true => flags.setting("-verify-machineinstrs"),
            false => flags.clone(),
        };
        let mut outcome = llc.compile(&checked, ir);
        let fault_of = |outcome: &Result<_, _>| outcome.as_ref().err().map(Fault::of);
        let older = match (fault_of(&outcome), str::from_utf8(ir)) {
            (Some(Fault::NoAnswer(_)), Ok(text)) => {
                Some(respell::ir_for(text, major)).filter(|older| older != text)
            }
            _ => None,
        };
        let ir = older.as_ref().map_or(ir, String::as_bytes);
        if older.is_some() {
            outcome = llc.compile(&checked, ir);
        }
        let fault = fault_of(&outcome);
        if let Some(Fault::Verifier(_)) = fault {
            outcome = llc.compile(flags, ir);
        }
        Compiled {
            fault,
            text: outcome.ok().map(|output| output.stdout),
            respelled: older,
        }
    }

    pub fn into_text(self) -> anyhow::Result<String> {
        let reason = self.fault.as_ref().map(Fault::describe).unwrap_or_default();
        self.text.ok_or_else(|| anyhow::anyhow!(reason))
    }
}

/// One for each function. It is empty unless the input is IR.
pub fn compare_compilers(input: &Input, options: &Options) -> Vec<Compilers> {
    let functions = &input.module.functions;
    let pass = functions
        .first()
        .and_then(|function| input.pass_for(function).ok());
    let (Some(bytes), Some(pass), Ok(own)) = (&input.ir, pass, input.find_llc(options)) else {
        return Vec::new();
    };
    // An older compiler cannot read a newer one's bitcode.
    let text = input.ir_text(&own).ok();
    let subject = Subject {
        names: functions
            .iter()
            .map(|function| function.name.as_str())
            .collect(),
        ir: text.as_ref().map_or(bytes, String::as_bytes),
        flags: input.compile_flags().for_pass(pass.name),
        pass,
    };
    let compilers = input.installed_compilers(options);
    let outcomes: Vec<_> = compilers.par_iter().map(|llc| subject.under(llc)).collect();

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
    ir: &'a [u8],
    flags: Flags,
    pass: &'static Pass,
}

impl Subject<'_> {
    /// One for each function.
    fn under(&self, llc: &Compiler) -> Vec<Alike> {
        let compiled = Compiled::by(llc, &self.flags, self.ir, true);
        let is_bug = matches!(compiled.fault, Some(Fault::Crash(_) | Fault::Verifier(_)));
        if let Some(text) = str::from_utf8(self.ir).ok().filter(|_| is_bug) {
            // The fault is one function's, and not every other's.
            let alone = |name: &&str| {
                let ir = ir_text::with_only(text, &ir_text::reached_from(text, &[name]));
                self.outcomes(
                    llc,
                    &[name],
                    ir.as_bytes(),
                    &Compiled::by(llc, &self.flags, ir.as_bytes(), true),
                )
            };
            if ir_text::defined_names(text).len() > 1 {
                return self.names.iter().flat_map(alone).collect();
            }
        }
        self.outcomes(llc, &self.names, self.ir, &compiled)
    }

    fn outcomes(
        &self,
        llc: &Compiler,
        names: &[&str],
        ir: &[u8],
        compiled: &Compiled,
    ) -> Vec<Alike> {
        let ir = compiled.respelled.as_ref().map_or(ir, String::as_bytes);
        let selected = compiled
            .fault
            .is_none()
            .then(|| self.selected_by(llc, ir))
            .flatten();
        let outcome = |&name: &&str| Alike {
            majors: Vec::from_iter(llc.major()),
            fault: compiled
                .fault
                .clone()
                .or_else(|| first_error(selected.as_ref()?, name)),
            assembly: compiled
                .text
                .as_ref()
                .and_then(|text| Assembly::of_function(text, name)),
            is_respelled: compiled.respelled.is_some(),
        };
        names.iter().map(outcome).collect()
    }

    /// A compiler's own MIR, read as its own version. `None` where mirstep has no model of that.
    fn selected_by(&self, llc: &Compiler, ir: &[u8]) -> Option<Input> {
        let llvm = Llvm::from_number(llc.major()?).filter(|_| self.pass.arch == Arch::Amdgpu)?;
        let mir = llc.compile_up_to(self.pass.name, &self.flags, ir).ok()?;
        let options = Options {
            llvm: Some(llvm),
            level: self.flags.0.iter().any(|flag| flag == "-O0").then_some(0),
            ..Options::default()
        };
        Input::from_bytes("selected.mir", mir.as_bytes(), &options).ok()
    }
}

fn first_error(input: &Input, name: &str) -> Option<Fault> {
    let function = input
        .module
        .functions
        .iter()
        .find(|function| function.name == name)?;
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

    /// Which versions are broken, or else which leave needless work in the loops. `None` if fewer than two answered.
    pub fn answer(&self) -> Option<String> {
        let answered = || self.groups.iter().filter(|group| group.has_answer());
        let majors_where = |test: &dyn Fn(&Alike) -> bool| -> Vec<u32> {
            let chosen = answered().filter(|group| test(group));
            chosen.flat_map(|group| group.majors.clone()).collect()
        };
        let all = Some(majors_where(&|_| true)).filter(|all| all.len() > 1)?;
        let history = |bad: &[u32]| match all.iter().find(|&major| Some(major) > bad.last()) {
            Some(next) => format!("in {}, fixed in {next}", span(bad)),
            None => format!("in {}", span(bad)),
        };
        let broken = majors_where(&Alike::is_broken);
        let least = answered().filter_map(Alike::overhead).min();
        let costly = majors_where(&|group| group.overhead() > least);
        Some(if !broken.is_empty() {
            format!("The compile is broken {}.", history(&broken))
        } else if !costly.is_empty() {
            format!(
                "The loops have more bank moves, scratch accesses or readfirstlanes {}.",
                history(&costly)
            )
        } else if answered().count() > 1 {
            format!(
                "The loops differ, but have equally many costly instructions in {}.",
                span(&all)
            )
        } else {
            format!("The loops are alike in {}.", span(&all))
        })
    }
}
