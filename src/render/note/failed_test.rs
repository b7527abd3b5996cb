//! What can be said of a failed lit test.

use super::markdown::{Note, code, names};
use super::{Verdict, name_of, symptoms};
use crate::analysis::{count, span};
use crate::input::RunLine;
use crate::input::lit_log::{CheckFailure, Command, Fault};
use crate::study::triage::{Bypass, Case, Fingerprint, TestCause, is_mismatch};

const MOST_FAILURES: usize = 3;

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

pub fn verdict(case: &Case, failure: &CheckFailure) -> Verdict {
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
    let mut verdict = Verdict::new(format!("{}: {what}.", title(failure)));
    if is_mismatch(failure) && failure.expected.is_some() {
        verdict.say(sides(failure).join("; ") + ".");
    } else if let (false, Some(message)) = (is_mismatch(failure), &failure.message) {
        verdict.say(format!("The log says {}.", code(message)));
    }
    match failure.fault {
        Fault::BadTest => verdict.say("That tells nothing about the compiler."),
        Fault::UnexpectedPass => {}
        _ => verdict.say(cause(case, failure)),
    }
    verdict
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

fn cause(case: &Case, failure: &CheckFailure) -> String {
    let pass = code(case.pass.name);
    match case.cause_of(failure) {
        TestCause::Bypassed(Bypass::OtherTarget) => {
            format!("Its RUN line is for another target, so {pass} has no part in it.")
        }
        TestCause::Bypassed(Bypass::OtherPasses(passes)) => {
            format!(
                "Its RUN line runs only {}, so {pass} has no part in it.",
                names(passes, 3)
            )
        }
        TestCause::Bypassed(Bypass::GlobalIsel) => {
            format!("Its RUN line uses GlobalISel, whose functions {pass} skips.")
        }
        TestCause::Crash(crash) => symptoms::cause_of_crash(crash, case.pass.name),
        TestCause::Author(subject, id, majors) => {
            let decision = code(&subject.trace().label(id));
            let mut text = format!(
                "In {}, that line comes from the decision {decision} of {pass}.",
                name_of(subject)
            );
            if !majors.is_empty() {
                text += &format!(" The pass writes it in LLVM {}.", span(&majors));
            }
            text
        }
        TestCause::OwnPass if is_mismatch(failure) => {
            format!(
                "Its RUN line runs {pass} alone, so the check no longer fits what that pass gives."
            )
        }
        TestCause::OwnPass => format!("Its RUN line runs {pass} alone."),
        TestCause::Unknown if case.fingerprints(failure).is_empty() => {
            "Which pass did it cannot be told from the log.".to_owned()
        }
        TestCause::Unknown => {
            format!(
                "Which pass did it cannot be told from the log, but the output has marks that {pass} can leave."
            )
        }
    }
}

fn fingerprint(print: Fingerprint) -> String {
    let instead =
        |found, expected| format!("{} where {} was expected", code(found), code(expected));
    let (sign, meaning) = match print {
        Fingerprint::BecameVector { expected, found } => (
            instead(found, expected),
            "a scalar chain may have moved to the VALU",
        ),
        Fingerprint::BecameScalar { expected, found } => {
            (instead(found, expected), "a chain may have stayed scalar")
        }
        Fingerprint::CopyReadsExec => (
            "a `COPY` that reads `$exec`".to_owned(),
            "the pass makes these for the inputs of a PHI",
        ),
        Fingerprint::BankMoves(seen) => (
            names(&seen, 3),
            "moves of AGPRs, which the copies for an `av_*` PHI turn into",
        ),
        Fingerprint::Readfirstlanes(seen) => (
            names(&seen, 3),
            "a VGPR-to-SGPR copy whose chain stayed scalar, or a waterfall loop",
        ),
        Fingerprint::Waterfall(seen) => (
            names(&seen, 3),
            "a waterfall loop, if it follows a `v_readfirstlane`",
        ),
        Fingerprint::VectorBranches(seen) => (
            names(&seen, 3),
            "a scalar branch whose comparison moved to the VALU",
        ),
    };
    format!("{sign}: {meaning}")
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
        note.list(
            "Fingerprints of `si-fix-sgpr-copies` nearby (other passes can leave these too)",
            case.fingerprints(failure).into_iter().map(fingerprint),
            usize::MAX,
        );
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
        words.push(if word.starts_with('-') {
            word
        } else {
            word.rsplit(['/', '\\']).next().unwrap_or(word)
        });
    }
    let number = command
        .line
        .map(|line| format!(" {line}"))
        .unwrap_or_default();
    format!("RUN line{number}: {}", code(&words.join(" ")))
}
