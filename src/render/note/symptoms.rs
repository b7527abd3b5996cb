//! The verdicts that rest on what the report says, where no run of the pass accounts for it.

use super::markdown::{Note, code, in_function, pass_name, prose};
use super::{Verdict, name_of};
use crate::analysis::span;
use crate::input::symptoms::{Crash, Language};
use crate::input::{Complaint, Form};
use crate::study::triage::{Answer, Case, Subject, Symptom, Whereabouts};

const MOST_COMPLAINTS: usize = 3;

/// What a crash says of the pass.
pub fn cause_of_crash(crash: &Crash, pass: &str) -> String {
    let pass = code(pass);
    match &crash.pass {
        _ if crash.is_in_own_pass() => {
            "Which decision, and which versions, cannot be told without the MIR that the pass was given.".to_owned()
        }
        _ if crash.is_in_selection() => {
            format!("That is in instruction selection, which comes before {pass}, so that pass is not the cause.")
        }
        Some(_) => format!("mirstep has no model of that pass, and cannot tell from this whether {pass} had a part."),
        None => "The text does not show in which pass.".to_owned(),
    }
}

/// Such as " in `si-fix-sgpr-copies`, on `@walk`".
pub fn place_of_crash(crash: &Crash) -> String {
    let mut place = match &crash.pass {
        Some(_) if crash.is_in_own_pass() => " in `si-fix-sgpr-copies`".to_owned(),
        Some(pass) => format!(" in {}", pass_name(pass)),
        None => String::new(),
    };
    if let Some(function) = &crash.function {
        place += &format!(", on {}", code(&format!("@{function}")));
    }
    place
}

fn for_cpu(case: &Case) -> String {
    case.cpu
        .as_ref()
        .map_or(String::new(), |cpu| format!(", for {}", prose(cpu)))
}

pub fn verdict(case: &Case, symptom: Symptom) -> Verdict {
    let pass = code(case.pass.name);
    let cpu = for_cpu(case);
    let mut verdict;
    match symptom {
        Symptom::Complaint(complaint) => {
            let function = in_function(complaint.function.as_deref());
            verdict = Verdict::new(format!(
                "{} rejects the code{function}{cpu}.",
                complainer(complaint)
            ));
            verdict.say(format!("It says {}.", quoted(complaint)));
            verdict.say(whereabouts(case, complaint));
        }
        Symptom::IllegalCopy(copy) => {
            let function = in_function(copy.function.as_deref());
            verdict = Verdict::new(format!(
                "The report is of an illegal VGPR-to-SGPR copy{function}{cpu}."
            ));
            verdict.say(if case.skips_the_pass() {
                format!("The command uses GlobalISel, whose functions {pass} skips.")
            } else {
                format!("{pass} is the pass that should remove such copies, so it left one, or a later pass made one.")
            });
        }
        Symptom::Crash(crash) => {
            verdict = Verdict::new(format!(
                "The compiler crashes{}{cpu}.",
                place_of_crash(crash)
            ));
            verdict.say_any(
                crash
                    .reason
                    .as_ref()
                    .map(|reason| format!("It says {}.", code(reason))),
            );
            if case.subjects.is_empty() || !crash.is_in_own_pass() {
                verdict.say(cause_of_crash(crash, case.pass.name));
            }
        }
    }
    verdict
}

fn complainer(complaint: &Complaint) -> &'static str {
    if complaint.is_final {
        "The assembly printer"
    } else {
        "The machine verifier"
    }
}

fn quoted(complaint: &Complaint) -> String {
    match &complaint.instruction {
        Some(instruction) => format!("{}, at {}", code(&complaint.message), code(instruction)),
        None => code(&complaint.message),
    }
}

pub fn whereabouts(case: &Case, complaint: &Complaint) -> String {
    let pass = code(case.pass.name);
    match case.whereabouts(complaint) {
        Whereabouts::FinalCode => {
            "That message is the assembly printer's, so this is final code, and any pass may have made the fault.".to_owned()
        }
        Whereabouts::AfterOwnPass => format!("It does so once {pass} has run, so that pass may have made the fault."),
        Whereabouts::After(other) => {
            format!("The verifier fails right after {}, so that is the pass to look at.", pass_name(other))
        }
        Whereabouts::GlobalIsel => format!("The command uses GlobalISel, whose functions {pass} skips."),
        Whereabouts::Unknown => "The text does not show after which pass.".to_owned(),
    }
}

/// Why the report's own code does not settle it.
pub fn not_reproduced(subject: &Subject) -> Verdict {
    let name = name_of(subject);
    let attempts = subject
        .compiles
        .compilers
        .iter()
        .flat_map(|all| all.answered());
    let majors: Vec<_> = attempts
        .filter(|own| own.mishap.is_none())
        .map(|own| own.major)
        .collect();
    Verdict::new(if subject.function.gaps.lacks_lines {
        format!("The cause does not show in {name}, of which lines are left out.")
    } else if !majors.is_empty() {
        format!(
            "It is not reproduced here: {name} compiles under LLVM {}, and the verifier passes.",
            span(&majors)
        )
    } else {
        format!(
            "It is not reproduced here: as LLVM {}, mirstep finds no error in what {} does to {name}.",
            subject.function.llvm(),
            code(subject.trace().pass.name)
        )
    })
}

/// For a report with no MIR, assembly or error in it.
pub fn without_evidence(case: &Case) -> Verdict {
    let mut verdict = Verdict::new(format!(
        "Cannot tell whether {} has a part in this.",
        code(case.pass.name)
    ));
    let has = |form| case.input.pieces().iter().any(|piece| piece.form == form);
    let about = case.symptoms.language.map(|language| match language {
        Language::Hip => "HIP",
        Language::OpenCl => "OpenCL",
        Language::Triton => "Triton",
        Language::Iree => "IREE",
    });
    match about {
        // A caveat says why.
        _ if case.input.contents.compile_error.is_some() => {}
        _ if has(Form::Dump) => verdict.say("The report's only MIR is from long after that pass."),
        _ if has(Form::Ir) => verdict.say("The report's LLVM IR is not a whole function, so it cannot be compiled."),
        Some(language) => verdict.say(format!(
            "The report is about {language} code{}, which mirstep does not compile, and has no MIR, LLVM IR or assembly.",
            for_cpu(case)
        )),
        None => verdict.say("The report has no MIR, LLVM IR, assembly or backtrace."),
    }
    if case.symptoms.tells_of_av_phis {
        verdict.say(
            "Its words suggest LLVM 22's accumulator regression (LLVM issue 169552), which copies the inputs of `av_*` \
             PHIs to VGPRs and is fixed in 23.",
        );
    }
    verdict
}

/// The complaints that the verdict has not quoted, each kind once.
pub fn write(note: &mut Note, case: &Case) {
    let complaints = &case.input.contents.complaints;
    let mut kinds: Vec<(&Complaint, usize)> = Vec::new();
    for complaint in complaints {
        match kinds
            .iter_mut()
            .find(|(first, _)| first.message == complaint.message)
        {
            Some((_, more)) => *more += 1,
            None => kinds.push((complaint, 0)),
        }
    }
    let is_quoted = matches!(case.answers()[0], Answer::Reported(_)) && complaints.len() == 1;
    if complaints.is_empty() || is_quoted {
        return;
    }
    let mut items = Vec::new();
    for (complaint, more) in kinds {
        let function = in_function(complaint.function.as_deref());
        let mut item = format!("Line {}{function}: {}", complaint.line, quoted(complaint));
        if more > 0 {
            item += &format!(", and {more} more like it");
        }
        items.push(item);
    }
    note.list(
        &format!("{} says", complainer(&complaints[0])),
        items,
        MOST_COMPLAINTS,
    );
}
