//! The verdict on a function in which nothing was found, with what kept that from being sure.

use super::diagnosis::pass_of;
use super::markdown::{code, pass_name};
use super::{Verdict, name_of};
use crate::analysis::{count, span};
use crate::mir::target::{Arch, Provenance};
use crate::study::compare::compilers::Attempt;
use crate::study::triage::{Case, Gap, Subject};

pub fn of_nothing(case: &Case, subject: &Subject, gaps: &[Gap]) -> Verdict {
    let name = name_of(subject);
    let pass = pass_of(subject);
    let subtarget = &subject.function.subtarget;
    let cpu = match subtarget.cpu {
        Some(_) if subtarget.provenance == Provenance::Nowhere => " with no CPU named".to_owned(),
        Some(cpu) if subtarget.arch == Arch::Amdgpu => format!(" for {}", cpu.name()),
        _ => String::new(),
    };
    let Some(first) = gaps.first() else {
        let mut verdict = Verdict::new(format!("No fault found in {name}."));
        verdict.say(format!(
            "LLVM {} compiles it{cpu}, the verifier passes, and the final code computes what the IR does on the inputs tried.",
            subject.input.major()
        ));
        verdict.say_any(other_versions(subject));
        if subject.claims_to_tell().next().is_some() {
            verdict.say("The findings below are about speed only.");
        }
        verdict.say_any(the_rest(case));
        return verdict;
    };
    let mut verdict = Verdict::new(match first {
        Gap::NoIr => {
            format!("Cannot tell from MIR alone, but no error shows in what {pass} does to {name}.")
        }
        Gap::StandIn => format!("Uncertain: {name} was not compiled by the version in question."),
        _ => format!(
            "Cannot tell whether {name} is compiled correctly: {}.",
            gap(first, subject)
        ),
    });
    verdict.say_any(
        gaps[1..]
            .iter()
            .map(|other| format!("Also, {}.", gap(other, subject))),
    );
    let sound = subject
        .witnesses()
        .into_iter()
        .filter(|(_, group)| !group.is_broken());
    let mut majors: Vec<_> = sound.map(|(major, _)| major).collect();
    if majors.is_empty() || subject.input.ir.is_some() {
        majors = vec![subject.function.llvm().number()];
    }
    if subtarget.arch == Arch::Amdgpu && subject.function.has_property("selected") {
        verdict.say(format!(
            "GlobalISel selected it, and {pass} skips such a function."
        ));
    } else if subject.input.ir.is_none() {
        verdict.say(format!(
            "That holds for the pass of LLVM {}{cpu}.",
            span(&majors)
        ));
    } else {
        verdict.say(format!(
            "No error shows in what the {pass} of LLVM {} does to it{cpu}.",
            span(&majors)
        ));
    }
    if subject.input.ir.is_none() {
        verdict.say(if subject.compiles.is_compared() {
            "The later passes change no value on the inputs tried, but instruction selection was not checked."
        } else {
            "Other passes were not checked."
        });
    } else if subject.own_attempt().is_some_and(Attempt::has_answer) {
        verdict.say(format!(
            "LLVM {} compiles it, and the verifier passes.",
            subject.input.major()
        ));
        verdict.say_any(other_versions(subject));
    }
    verdict.say_any(the_rest(case));
    verdict
}

fn gap(gap: &Gap, subject: &Subject) -> String {
    match gap {
        Gap::NoIr => "there is no LLVM IR".to_owned(),
        Gap::StandIn => "another version compiled it".to_owned(),
        Gap::NotCompiled(None) => format!("it was compiled only as far as {}", pass_of(subject)),
        Gap::NotCompiled(Some(reason)) => format!("its compile did not end ({})", code(reason)),
        Gap::NotReproduced => "no compiler here reproduces the build".to_owned(),
        Gap::NotCompared => "the values of its final code could not be compared".to_owned(),
        Gap::PartlyCompared => "only a part of its compile could be held to the IR".to_owned(),
        Gap::GuessedCpu => "the report does not settle its CPU".to_owned(),
    }
}

/// For a function that none of them is broken on.
fn other_versions(subject: &Subject) -> Option<String> {
    let others = || {
        let all = subject
            .compiles
            .compilers
            .iter()
            .flat_map(|all| all.answered());
        all.filter(|other| other.major != subject.input.major() && other.fault().is_none())
    };
    let majors = |is_compared| {
        Vec::from_iter(
            others()
                .filter(|own| own.is_compared() == is_compared)
                .map(|own| own.major),
        )
    };
    let mut text = match (majors(true).as_slice(), majors(false).as_slice()) {
        ([], []) if subject.function.subtarget.arch != Arch::Amdgpu => return None,
        ([], []) => "No other version was tried.".to_owned(),
        (run, []) => format!("The same holds for {}.", span(run)),
        ([], compiled) => format!(
            "It compiles under {} too, with no values compared.",
            span(compiled)
        ),
        (run, compiled) => format!(
            "The same holds for {}, and it compiles under {}.",
            span(run),
            span(compiled)
        ),
    };
    let respelled = others().filter(|own| own.is_respelled);
    let respelled = Vec::from_iter(respelled.map(|own| own.major));
    if !respelled.is_empty() {
        text += &format!(" The IR was respelled for {}.", span(&respelled));
    }
    Some(text)
}

/// The function that such a verdict names is only the first of several.
fn the_rest(case: &Case) -> Option<String> {
    let rest = case.subjects.iter().skip(1).chain(&case.others);
    match rest.filter(|own| own.is_whole()).count() {
        0 => None,
        number => Some(format!(
            "No fault was found in {} either.",
            count(number, "other function")
        )),
    }
}

pub fn of_too_little(subject: &Subject) -> Verdict {
    let pass = pass_of(subject);
    if subject.is_elsewhere() {
        let other = subject
            .piece()
            .and_then(|piece| piece.other_pass.as_deref());
        let other = other.map_or("a later pass".to_owned(), pass_name);
        let mut verdict = Verdict::new(format!(
            "This MIR is from {other}, so it tells nothing about {pass}."
        ));
        verdict.say("mirstep has no model of that pass, and does not judge its work.");
        return verdict;
    }
    let mut verdict = Verdict::new(format!("Cannot tell from {}.", name_of(subject)));
    let lack = if !subject.has_input {
        format!("it is from after {pass}, and most checks need the MIR before that too")
    } else if subject.function.gaps.lacks_lines {
        "the rest of the function may have one".to_owned()
    } else {
        format!(
            "it has opcodes or classes that LLVM {} lacks",
            subject.function.llvm()
        )
    };
    verdict.say(format!("No fault shows in these lines, but {lack}."));
    verdict
}
