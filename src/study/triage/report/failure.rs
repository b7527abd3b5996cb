//! What can be said of a failed lit test.

use super::markdown::{Note, code, names};
use super::study::Study;
use super::verdict::{Verdict, Weight};
use super::{Case, fingerprints, symptoms};
use crate::analysis::{count, last_writer, span};
use crate::input::RunLine;
use crate::input::lit_log::{CheckFailure, Command, Fault};
use crate::mir::target::Arch;
use crate::mir::{Function, InstId};

const MOST_FAILURES: usize = 3;

/// Whether a check failed on what the compiler made, as against a fault of the test or a crash.
fn is_mismatch(failure: &CheckFailure) -> bool {
    matches!(
        failure.fault,
        Fault::NotFound | Fault::WrongLine | Fault::Excluded
    )
}

fn title(failure: &CheckFailure) -> String {
    let mut title = match failure.test.as_str() {
        "" => "FileCheck fails".to_owned(),
        test => format!("{} fails", code(test)),
    };
    if let Some(line) = failure.test_line {
        title += &format!(" at line {line}");
    }
    title
}

/// On the first failure. `None` if the report is no lit log.
pub fn verdict(case: &Case) -> Option<Verdict> {
    let failure = case.input.contents.failures.first()?;
    let what = match failure.fault {
        Fault::NotFound => "a check's pattern is not in the output".to_owned(),
        Fault::WrongLine => "a check's pattern matches, but on the wrong line".to_owned(),
        Fault::Excluded => "the output has what a check excludes".to_owned(),
        Fault::BadTest => "the test itself is at fault".to_owned(),
        Fault::NoOutput => "FileCheck was given no output".to_owned(),
        Fault::Compiler => {
            let place = failure.crash.as_ref().map(symptoms::place_of_crash);
            format!("the compiler stops{}", place.unwrap_or_default())
        }
        Fault::TimedOut => "it ran out of time".to_owned(),
        Fault::UnexpectedPass => "it is marked XFAIL, and now passes".to_owned(),
        Fault::Unexplained => "the log does not show why".to_owned(),
    };
    let mut verdict = Verdict::new(Weight::Unknown, format!("{}: {what}.", title(failure)));
    if is_mismatch(failure) {
        let sides = sides(failure);
        verdict.say((!sides.is_empty()).then(|| sides.join("; ") + "."));
    } else {
        verdict.say(
            failure
                .message
                .as_deref()
                .map(|message| format!("The log says {}.", code(message))),
        );
    }
    match failure.fault {
        Fault::BadTest => verdict.say("That tells nothing about the compiler.".to_owned()),
        Fault::UnexpectedPass => {}
        _ => verdict.say(cause(case, failure)),
    }
    Some(verdict)
}

fn sides(failure: &CheckFailure) -> Vec<String> {
    let is_late = failure
        .message
        .as_ref()
        .is_some_and(|own| own.contains("line after"));
    let (wish, outcome) = match failure.fault {
        Fault::Excluded => ("Excluded", "found in"),
        Fault::WrongLine if is_late => ("Expected", "the line in its place is"),
        Fault::WrongLine => ("Expected", "it matches in"),
        _ => ("Expected", "FileCheck's nearest match is"),
    };
    let mut parts = Vec::new();
    match failure.expected.as_deref() {
        Some("") => parts.push(format!("{wish} an empty line")),
        Some(pattern) => parts.push(format!("{wish} {}", code(pattern))),
        None => return parts,
    }
    parts.extend(
        failure
            .found
            .as_ref()
            .map(|line| format!("{outcome} {}", code(line))),
    );
    parts
}

/// Why a command does not run the pass, if it does not.
fn bypass(command: &RunLine, case: &Case) -> Option<String> {
    let pass = code(case.pass.name);
    let passes = &command.only_passes;
    if command.target.triple.is_some() && command.arch().is_none() && !command.is_clang {
        Some(format!(
            "Its RUN line is for another target, so {pass} has no part in it."
        ))
    } else if !passes.is_empty() && !passes.iter().any(|own| own.contains(case.pass.name)) {
        Some(format!(
            "Its RUN line runs only {}, so {pass} has no part in it.",
            names(passes, 3)
        ))
    } else if command.uses_global_isel() && case.pass.arch == Arch::Amdgpu {
        Some(format!(
            "Its RUN line uses GlobalISel, whose functions {pass} skips."
        ))
    } else {
        None
    }
}

fn cause(case: &Case, failure: &CheckFailure) -> String {
    let pass = code(case.pass.name);
    let command = failure
        .flags
        .as_ref()
        .unwrap_or(&case.input.contents.command);
    if let Some(reason) = bypass(command, case) {
        return reason;
    }
    if let Some(crash) = failure.crash.as_ref().filter(|crash| crash.pass.is_some())
        && case.studies.is_empty()
    {
        return symptoms::cause_of_crash(crash, case.pass.name);
    }
    let is_alone = command.only_passes == [case.pass.name];
    let mut authors = case
        .studies
        .iter()
        .filter_map(|study| author(study, failure));
    match authors.next().filter(|_| is_alone) {
        Some(author) => author,
        None if is_alone && is_mismatch(failure) => {
            format!(
                "Its RUN line runs {pass} alone, so the check no longer fits what that pass gives."
            )
        }
        None if is_alone => format!("Its RUN line runs {pass} alone."),
        None => {
            let prints = fingerprints::of(failure);
            let is_marked =
                is_mismatch(failure) && case.pass.arch == Arch::Amdgpu && !prints.is_empty();
            let hint = match is_marked {
                true => format!(", but the output has marks that {pass} can leave"),
                false => String::new(),
            };
            format!("Which pass did it cannot be told from the log{hint}.")
        }
    }
}

/// The decision that writes the line that FileCheck found, and the versions that write it.
fn author(study: &Study, failure: &CheckFailure) -> Option<String> {
    let found = without_numbers(failure.found.as_deref().filter(|_| is_mismatch(failure))?);
    let line_in = |function: &Function| -> Option<InstId> {
        let is_it = |&inst: &InstId| without_numbers(&function.inst_text(inst)) == found;
        let mut all = function.insts().filter(is_it);
        all.next().filter(|_| all.next().is_none())
    };
    let trace = study.trace();
    let id = last_writer(trace, line_in(&trace.function)?, trace.edits.len())?;
    let mut text = format!(
        "In {}, that line comes from the decision {} of {}.",
        study.name(),
        code(&trace.label(id)),
        code(trace.pass.name)
    );
    let mut numbers = Vec::new();
    for (number, group) in study.witnesses() {
        if line_in(&group.trace.function).is_some() {
            numbers.push(number);
        }
    }
    if !numbers.is_empty() {
        text += &format!(" The pass writes it in LLVM {}.", span(&numbers));
    }
    Some(text)
}

/// llc numbers registers afresh when it loads a test.
fn without_numbers(line: &str) -> String {
    let pieces = line.trim().split('%');
    let pieces = pieces.map(|piece| piece.trim_start_matches(|next: char| next.is_ascii_digit()));
    pieces.collect::<Vec<_>>().join("%")
}

pub fn write(note: &mut Note, case: &Case) {
    let failures = &case.input.contents.failures;
    for (place, failure) in failures.iter().take(MOST_FAILURES).enumerate() {
        let mut facts = Vec::new();
        if let Some(message) = &failure.message {
            facts.push(format!("Error: {}", code(message)));
        }
        // The verdict has those of the first.
        if place > 0 && is_mismatch(failure) {
            facts.push(sides(failure).join("; "));
        } else if failure.fault == Fault::BadTest {
            facts.extend(
                failure
                    .expected
                    .as_ref()
                    .map(|own| format!("The check: {}", code(own))),
            );
        }
        facts.extend(commands(failure));
        note.list(&title(failure), facts, usize::MAX);

        let is_bypassed = failure
            .flags
            .as_ref()
            .is_some_and(|own| bypass(own, case).is_some());
        if is_mismatch(failure) && !is_bypassed && case.pass.arch == Arch::Amdgpu {
            note.list(
                "Fingerprints of `si-fix-sgpr-copies` nearby (other passes can leave these too)",
                fingerprints::of(failure),
                usize::MAX,
            );
        }
    }
    if failures.len() > MOST_FAILURES {
        let more = count(failures.len() - MOST_FAILURES, "failure");
        note.paragraph(&format!("The log has {more} besides."));
    }
}

fn commands(failure: &CheckFailure) -> Vec<String> {
    let Some(command) = &failure.command else {
        return vec!["The log does not show which RUN line failed".to_owned()];
    };
    let mut items = vec![describe(command)];
    if let Some(producer) = &failure.producer {
        items.push(format!("After {}", describe(producer)));
    }
    if let Some(RunLine { target, .. }) = &failure.flags {
        let stated =
            |value: Option<&String>| value.map_or("none named".to_owned(), |own| code(own));
        items.push(format!(
            "CPU: {}; features: {}; triple: {}",
            stated(target.cpu.as_ref().map(|(name, _)| name)),
            stated(target.features.as_ref()),
            stated(target.triple.as_ref())
        ));
    }
    items
}

/// The folders of someone else's build say nothing, and would crowd out the options.
fn describe(command: &Command) -> String {
    let mut words = Vec::new();
    for word in command
        .text
        .split_whitespace()
        .map(|word| word.trim_matches('"'))
    {
        words.push(match word.starts_with('-') {
            true => word,
            false => word.rsplit(['/', '\\']).next().unwrap_or(word),
        });
    }
    let number = command
        .line
        .map(|line| format!(" {line}"))
        .unwrap_or_default();
    format!("RUN line{number}: {}", code(&words.join(" ")))
}
