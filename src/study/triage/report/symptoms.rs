//! The verdicts that rest on what the report says, where no run of the pass accounts for it.

use super::Case;
use super::markdown::{Note, code, in_function, prose};
use super::verdict::{Verdict, Weight};
use crate::input::symptoms::{Crash, Language};
use crate::input::{Complaint, Form, Stage};
use crate::mir::target::Arch;
use crate::open::is_compiler_fault;

const MOST_COMPLAINTS: usize = 3;

pub fn is_in_own_pass(crash: &Crash) -> bool {
    let name = crash.pass.as_deref().unwrap_or_default();
    let name = name.replace([' ', '-'], "").to_lowercase();
    name.contains("sifixsgprcopies")
}

pub fn is_in_selection(crash: &Crash) -> bool {
    let pass = crash.pass.as_deref().unwrap_or_default();
    let reason = crash.reason.as_deref().unwrap_or_default();
    pass.contains("DAG->DAG") || pass == "amdgpu-isel" || reason.contains("Cannot select")
}

/// What a crash says of the pass.
pub fn cause_of_crash(crash: &Crash, pass: &str) -> String {
    let pass = code(pass);
    match &crash.pass {
        _ if is_in_own_pass(crash) => {
            "Which decision, and which versions, cannot be told without the MIR that the pass was given.".to_owned()
        }
        _ if is_in_selection(crash) => {
            format!("That is in instruction selection, which runs before {pass}, so that pass is not the cause.")
        }
        Some(_) => format!("mirstep has no model of that pass, and cannot tell from this whether {pass} had a part."),
        None => "The text does not show in which pass.".to_owned(),
    }
}

/// Such as " in `si-fix-sgpr-copies`, on `@walk`".
pub fn place_of_crash(crash: &Crash) -> String {
    let mut place = match &crash.pass {
        Some(_) if is_in_own_pass(crash) => " in `si-fix-sgpr-copies`".to_owned(),
        Some(pass) => format!(" in {}", code(pass)),
        None => String::new(),
    };
    if let Some(function) = &crash.function {
        place += &format!(", on {}", code(&format!("@{function}")));
    }
    place
}

fn for_cpu(case: &Case) -> String {
    let cpu = case.cpu.as_deref();
    cpu.map(|cpu| format!(", for {}", prose(cpu)))
        .unwrap_or_default()
}

/// For IR on which the compiler here fails before it reaches the pass.
pub fn of_compile_here(case: &Case) -> Option<Verdict> {
    let compilation = case.input.compilation.as_ref();
    let left_out = compilation.and_then(|compilation| compilation.left_out.first());
    let (function, error) = match (left_out, &case.input.contents.compile_error) {
        _ if case
            .studies
            .first()
            .is_some_and(|study| study.weight() == Weight::Fault) =>
        {
            return None;
        }
        (Some((function, error)), _) => (Some(function.as_str()), &error.to_string()),
        (None, Some(error)) if is_compiler_fault(error) => (None, error),
        _ => return None,
    };
    let pass = code(case.pass.name);
    let headline = format!(
        "The compiler here fails{} before it reaches {pass}.",
        in_function(function)
    );
    let mut verdict = Verdict::new(Weight::Fault, headline);
    let mut lines = error.lines().map(past_context);
    verdict.say(
        lines
            .next()
            .map(|first| format!("It says {}.", code(first))),
    );
    verdict.say(format!(
        "So {pass} is not the cause of that. Other versions were not tried."
    ));
    if case.cpu.is_none() && case.pass.arch == Arch::Amdgpu {
        verdict.say("No command names a CPU, and the failure may come of that.".to_owned());
    }
    Some(verdict)
}

/// Without mirstep's own words on what it was doing.
fn past_context(error: &str) -> &str {
    error
        .split_once("compile to MIR: ")
        .map_or(error, |(_, rest)| rest)
}

/// `None` if the report shows no error of the compiler's.
pub fn as_reported(case: &Case) -> Option<Verdict> {
    let pass = code(case.pass.name);
    let cpu = for_cpu(case);
    if let Some(complaint) = case.input.contents.complaints.first() {
        let function = in_function(complaint.function.as_deref());
        let headline = format!("The machine verifier rejects the code{function}{cpu}.");
        let mut verdict = Verdict::new(Weight::Unknown, headline);
        verdict.say(format!("It says {}.", quoted(complaint)));
        verdict.say(source_of(case, complaint));
        return Some(verdict);
    }
    if let Some(copy) = &case.symptoms.illegal_copy {
        let function = in_function(copy.function.as_deref());
        let headline = format!("The report is of an illegal VGPR-to-SGPR copy{function}{cpu}.");
        let mut verdict = Verdict::new(Weight::Unknown, headline);
        verdict.say(format!(
            "{pass} is the pass that should remove such copies, so it left one, or a later pass made one."
        ));
        return Some(verdict);
    }
    let crash = case.symptoms.crash.as_ref()?;
    let headline = format!("The compiler crashes{}{cpu}.", place_of_crash(crash));
    let mut verdict = Verdict::new(Weight::Unknown, headline);
    verdict.say(
        crash
            .reason
            .as_deref()
            .map(|reason| format!("It says {}.", code(reason))),
    );
    if case.studies.is_empty() || !is_in_own_pass(crash) {
        verdict.say(cause_of_crash(crash, case.pass.name));
    }
    Some(verdict)
}

fn quoted(complaint: &Complaint) -> String {
    let mut text = code(&complaint.message);
    if let Some(instruction) = &complaint.instruction {
        text += &format!(", at {}", code(instruction));
    }
    text
}

/// The verifier prints the function under the name of the pass that has just run.
fn source_of(case: &Case, complaint: &Complaint) -> String {
    let pass = code(case.pass.name);
    let pieces = case.input.pieces().iter();
    let mut dumps = pieces.filter(|piece| piece.form == Form::Dump && piece.line < complaint.line);
    match dumps.next_back().map(|dump| (dump.stage, &dump.other_pass)) {
        _ if case.input.contents.command.uses_global_isel() && case.pass.arch == Arch::Amdgpu => {
            format!("The command uses GlobalISel, whose functions {pass} skips.")
        }
        Some((Stage::After, _)) => {
            format!("It does so once {pass} has run, so that pass may have made the fault.")
        }
        Some((Stage::Elsewhere, Some(other))) => {
            format!(
                "It does so after {}, which is the pass to look at first.",
                code(other)
            )
        }
        _ => "The text does not show after which pass.".to_owned(),
    }
}

/// Why the report's own code does not settle it.
pub fn reproduction(case: &Case) -> Option<String> {
    let Some(study) = case.studies.first().filter(|study| study.has_input) else {
        return uncompiled_ir(case);
    };
    let name = study.name();
    Some(if study.function.gaps.lacks_lines {
        format!("The cause does not show in {name}, of which lines are left out.")
    } else if study.compiled.is_sound() {
        let compiler = prose(&study.compiled.name);
        format!("It is not reproduced here: {compiler} compiles {name}, and its verifier passes.")
    } else {
        format!(
            "It is not reproduced here: as LLVM {}, mirstep finds no error in what {} does to {name}.",
            study.function.llvm(),
            code(case.pass.name)
        )
    })
}

pub fn uncompiled_ir(case: &Case) -> Option<String> {
    let error = case.input.contents.compile_error.as_ref()?;
    let first = past_context(error.lines().next()?);
    Some(format!(
        "The report's LLVM IR could not be compiled here: {}.",
        code(first)
    ))
}

/// For a report with no MIR, assembly or error in it.
pub fn without_evidence(case: &Case) -> Verdict {
    let pass = code(case.pass.name);
    let mut verdict = Verdict::new(
        Weight::Unknown,
        format!("Cannot tell whether {pass} has a part in this."),
    );
    let has = |form| case.input.pieces().iter().any(|piece| piece.form == form);
    let about = match case.symptoms.language {
        Some(Language::Hip) => Some("HIP"),
        Some(Language::OpenCl) => Some("OpenCL"),
        Some(Language::Triton) => Some("Triton"),
        Some(Language::Iree) => Some("IREE"),
        None => None,
    };
    let cpu = for_cpu(case);
    verdict.say(match (uncompiled_ir(case), about) {
        (Some(refusal), _) => refusal,
        _ if has(Form::Dump) => "The report's only MIR is from long after that pass.".to_owned(),
        _ if has(Form::Ir) => "The report's LLVM IR is not a whole function, so it cannot be compiled.".to_owned(),
        (None, Some(language)) => format!(
            "The report is about {language} code{cpu}, which mirstep does not compile, and has no MIR, LLVM IR or assembly."
        ),
        (None, None) => format!("The report has no MIR, LLVM IR, assembly or backtrace{cpu}."),
    });
    if case.symptoms.tells_of_av_phis {
        verdict.say(
            "Its words suggest LLVM 22's accumulator regression (LLVM issue 169552), which copies the inputs of `av_*` \
             PHIs to VGPRs and is fixed in 23."
                .to_owned(),
        );
    }
    verdict.say("The commands below get what is needed.".to_owned());
    verdict
}

/// The verifier's complaints, each kind once.
pub fn write(note: &mut Note, case: &Case) {
    let mut kinds: Vec<(&Complaint, usize)> = Vec::new();
    for complaint in &case.input.contents.complaints {
        match kinds
            .iter_mut()
            .find(|(first, _)| first.message == complaint.message)
        {
            Some((_, more)) => *more += 1,
            None => kinds.push((complaint, 0)),
        }
    }
    let item = |&(complaint, more): &(&Complaint, usize)| {
        let function = in_function(complaint.function.as_deref());
        let text = format!("Line {}{function}: {}", complaint.line, quoted(complaint));
        match more {
            0 => text,
            _ => format!("{text}, and {more} more like it"),
        }
    };
    note.list(
        "The machine verifier says",
        kinds.iter().map(item),
        MOST_COMPLAINTS,
    );
}
