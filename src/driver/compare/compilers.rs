//! Compiles an input's IR with each installed version, since instruction selection differs too.

use super::Finished;
use crate::analysis::span;
use crate::driver::{Input, Options};
use crate::llc::assembly::Assembly;
use crate::llc::{Failure, Flags, Llc, respell};
use crate::mir::target::{Cpu, Llvm};
use rayon::prelude::*;

/// What one compiler made of the whole module.
pub struct Compiled {
    /// The first number of its LLVM version.
    pub major: u32,
    /// Such as "llc 21.1.8".
    pub compiler: String,
    pub fault: Option<Fault>,
    /// Whether the IR was too new for it as it stood.
    pub is_respelled: bool,
    text: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Crash(String),
    /// With the verifier's first complaint.
    Verifier(String),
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

    pub fn describe(&self) -> String {
        match self {
            Fault::Crash(reason) => format!("crashes: {reason}"),
            Fault::Verifier(complaint) => format!("fails the verifier: {complaint}"),
            Fault::NoAnswer(reason) => format!("no answer: {reason}"),
        }
    }
}

impl Compiled {
    pub fn by(llc: &Llc, flags: &Flags, ir: &[u8], is_verified: bool) -> Compiled {
        let major = llc.major().unwrap_or_default();
        let lacks = |name: &&str| {
            let known = Cpu::named(name).zip(Llvm::from_number(major));
            known.is_some_and(|(cpu, llvm)| !cpu.exists_in(llvm))
        };
        // It would go on for a generic CPU, and most likely crash.
        if let Some(cpu) = flags.value("-mcpu").filter(lacks) {
            return Compiled {
                major,
                compiler: llc.name(),
                fault: Some(Fault::NoAnswer(format!("it has no {cpu}"))),
                is_respelled: false,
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
            major,
            compiler: llc.name(),
            fault,
            is_respelled: older.is_some(),
            text: outcome.ok().map(|output| output.stdout),
        }
    }

    pub fn into_text(self) -> anyhow::Result<String> {
        let reason = self.fault.as_ref().map(Fault::describe).unwrap_or_default();
        self.text.ok_or_else(|| anyhow::anyhow!(reason))
    }

    pub fn assembly(&self, function: &str) -> Finished {
        let fault = || self.fault.as_ref().map(Fault::describe).unwrap_or_default();
        let text = self.text.as_ref().ok_or_else(fault)?;
        super::finish::read(text, function).map_err(|error| error.to_string())
    }
}

/// Neighbouring versions that fare alike on one function.
pub struct Alike<'a> {
    pub members: Vec<&'a Compiled>,
    pub assembly: Option<Assembly>,
}

/// One for each installed version, the oldest first. It is empty unless the input is IR.
pub fn compile_with_each(input: &Input, options: &Options) -> Vec<Compiled> {
    let (Some(ir), Some(function)) = (&input.ir, input.module.functions.first()) else {
        return Vec::new();
    };
    let pass = input.pass_for(function).map_or("", |pass| pass.name);
    let flags = input.compile_flags().for_pass(pass);
    let compilers = input.installed_compilers(options);
    let compile = |llc| Compiled::by(llc, &flags, ir, true);
    compilers.par_iter().map(compile).collect()
}

pub fn group<'a>(all: &'a [Compiled], function: &str) -> Vec<Alike<'a>> {
    let mut groups: Vec<Alike> = Vec::new();
    for compiled in all {
        let assembly = compiled.assembly(function).ok();
        let is_alike = |group: &&mut Alike| {
            let has_like_loops = match (&group.assembly, &assembly) {
                (Some(theirs), Some(ours)) => {
                    theirs.has_like_loops(ours) && theirs.measures == ours.measures
                }
                (theirs, ours) => theirs.is_none() && ours.is_none(),
            };
            has_like_loops && group.members[0].fault == compiled.fault
        };
        match groups.last_mut().filter(is_alike) {
            Some(group) => group.members.push(compiled),
            None => groups.push(Alike {
                members: vec![compiled],
                assembly,
            }),
        }
    }
    groups
}

impl Alike<'_> {
    pub fn majors(&self) -> Vec<u32> {
        self.members.iter().map(|member| member.major).collect()
    }

    pub fn fault(&self) -> Option<&Fault> {
        self.members[0].fault.as_ref()
    }

    fn has_answer(&self) -> bool {
        !matches!(self.fault(), Some(Fault::NoAnswer(_)))
    }

    fn overhead(&self) -> Option<u32> {
        Some(self.assembly.as_ref()?.overhead())
    }
}

/// Which versions are broken, or else which leave needless work in the loops.
pub fn verdict(groups: &[Alike]) -> String {
    let answered: Vec<_> = groups.iter().filter(|group| group.has_answer()).collect();
    let majors_of = |test: &dyn Fn(&Alike) -> bool| -> Vec<u32> {
        let chosen = answered.iter().filter(|group| test(group));
        chosen.flat_map(|group| group.majors()).collect()
    };
    let all = majors_of(&|_| true);
    if all.len() < 2 {
        return "Fewer than two installed compilers gave an answer, so there is nothing to compare. \
                Put llc-19, llc-20 and so on on PATH."
            .to_owned();
    }
    let history = |bad: &[u32]| match all.iter().find(|&major| Some(major) > bad.last()) {
        Some(next) => format!("in {}, fixed in {next}", span(bad)),
        None => format!("in {}", span(bad)),
    };
    let broken = majors_of(&|group| group.fault().is_some());
    let least = answered.iter().filter_map(|group| group.overhead()).min();
    let costly = majors_of(&|group| group.overhead() > least);
    if !broken.is_empty() {
        format!("The compile is broken {}.", history(&broken))
    } else if !costly.is_empty() {
        format!(
            "The loops have more bank moves, scratch accesses or readfirstlanes {}.",
            history(&costly)
        )
    } else if answered.len() > 1 {
        "The loops differ, but not in their number of bank moves, scratch accesses and readfirstlanes.".to_owned()
    } else {
        format!("The loops are alike in {}.", span(&all))
    }
}
