//! What lit and FileCheck print when a test fails. It holds no MIR, but says which test to open and how.

use super::lines::{past_margin, without_markup};
use super::run_line::RunLine;
use crate::mir::target::Provenance;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckFailure {
    /// In the log.
    pub line: usize,
    pub test: String,
    /// `None` if the compiler crashed, and no check was reached.
    pub test_line: Option<usize>,
    /// Such as `CHECK-NEXT: expected string not found in input`.
    pub message: String,
    pub expected: Option<String>,
    pub found: Option<String>,
    /// The RUN line that failed, which is only ever shown.
    pub command: Option<String>,
    pub run_line_number: Option<usize>,
    pub flags: RunLine,
    /// The output that the log shows around the failure.
    pub nearby: Vec<String>,
}

const FOUND_NOTES: [&str; 3] = [
    "possible intended match here",
    "non-matching line after previous match is here",
    "found here",
];

/// What the log has said so far of one test.
#[derive(Default)]
struct Test {
    name: String,
    /// Each RUN line with its number, in the order in which the log shows them.
    commands: Vec<(Option<usize>, String)>,
    /// Older versions of lit list every RUN line first, whether it ran or not.
    is_listing_script: bool,
    /// How many of the commands are from that list.
    listed: usize,
    /// The first line that tells of a crash, for a test in which FileCheck has nothing to say.
    crash: Option<(usize, String)>,
    failures: Vec<CheckFailure>,
}

pub fn failures(text: &str) -> Vec<CheckFailure> {
    if !text.contains(": error: ") && !text.contains("FAILED *") {
        return Vec::new();
    }
    let mut failures = Vec::new();
    let mut test = Test::default();
    let mut lines = (1..)
        .zip(text.lines())
        .map(|(number, line)| (number, plain(line)))
        .peekable();
    while let Some((number, line)) = lines.next() {
        match test_name(&line) {
            Some(name) if name != test.name => {
                failures.extend(
                    std::mem::replace(
                        &mut test,
                        Test {
                            name: name.to_owned(),
                            ..Test::default()
                        },
                    )
                    .finish(),
                );
            }
            _ => test.read(number, &line, lines.peek().map_or("", |(_, next)| next)),
        }
    }
    failures.extend(test.finish());
    failures
}

impl Test {
    fn read(&mut self, number: usize, line: &str, next: &str) {
        if line == "Script:" || line.starts_with("Exit Code") || line.starts_with("Command Output")
        {
            self.is_listing_script = line == "Script:";
            self.listed = self.commands.len();
        } else if let Some((before, after)) = line.split_once("RUN: at line ") {
            let (digits, after) = after.split_at(
                after
                    .find(|next: char| !next.is_ascii_digit())
                    .unwrap_or(after.len()),
            );
            let run_line = digits.parse().ok();
            let spellings = [before, after]
                .map(|text| text.trim_matches([' ', '#', ':', ';', '\'', '+', '"', '$']));
            let listed = self.commands[..self.listed]
                .iter()
                .find(|(known, _)| *known == run_line)
                .map(|(_, command)| command.as_str());
            let command = spellings
                .into_iter()
                .find(|text| !text.is_empty())
                .or(listed)
                .unwrap_or(next);
            self.commands.push((run_line, command.to_owned()));
        } else if let Some((path, test_line, message)) = check_error(line) {
            let expected = Some(
                next.split_once(':')
                    .map_or(next, |(_, pattern)| pattern)
                    .trim()
                    .to_owned(),
            );
            let failure = CheckFailure {
                test_line: Some(test_line),
                expected,
                ..self.failure(number, message)
            };
            self.failures.push(if self.name.is_empty() {
                CheckFailure {
                    test: path.to_owned(),
                    ..failure
                }
            } else {
                failure
            });
        } else if let Some(last) = self.failures.last_mut() {
            if let Some((_, note)) = line.split_once(": note: ") {
                last.nearby.push(next.to_owned());
                last.found = FOUND_NOTES
                    .contains(&note)
                    .then(|| next.to_owned())
                    .or(last.found.take());
            } else if let Some((_, code)) = line.split_once(':').filter(|_| is_listing(line)) {
                for failure in self.failures.iter_mut().take(MOST_SHARING) {
                    failure.nearby.push(code.trim().to_owned());
                }
            }
        } else if (self.is_listing_script || self.commands.is_empty())
            && RunLine::of_command(line, Provenance::FailedRun).is_some()
        {
            self.commands
                .push((None, line.trim_start_matches(['+', '$', ' ']).to_owned()));
        } else if CRASH_SIGNS.iter().any(|sign| line.contains(sign)) {
            self.crash.get_or_insert_with(|| (number, line.to_owned()));
        }
    }

    /// lit stops at the first command that fails. If it does not show them run, the failing prefix points to one.
    fn failure(&self, line: usize, message: &str) -> CheckFailure {
        let directive = message.split(':').next().unwrap_or_default();
        let prefix = ["-NEXT", "-NOT", "-DAG", "-LABEL", "-SAME"]
            .iter()
            .find_map(|kind| directive.strip_suffix(kind));
        let has_prefix = |(_, command): &&(_, String)| {
            command
                .split([' ', '=', ','])
                .any(|word| word == prefix.unwrap_or(directive))
        };
        let (listed, executed) = self.commands.split_at(self.listed);
        let command = executed
            .last()
            .or(listed.iter().find(has_prefix))
            .or(listed.first());
        CheckFailure {
            line,
            test: self.name.clone(),
            message: message.to_owned(),
            command: command.map(|(_, command)| command.clone()),
            run_line_number: command.and_then(|(number, _)| *number),
            flags: command
                .and_then(|(_, command)| RunLine::of_command(command, Provenance::FailedRun))
                .unwrap_or_default(),
            ..CheckFailure::default()
        }
    }

    fn finish(self) -> Vec<CheckFailure> {
        match &self.crash {
            Some((line, message)) if self.failures.is_empty() && !self.name.is_empty() => {
                vec![self.failure(*line, message)]
            }
            _ => self.failures,
        }
    }
}

fn is_listing(line: &str) -> bool {
    line.split_once(':')
        .is_some_and(|(number, _)| number.parse::<u32>().is_ok())
}

const CRASH_SIGNS: [&str; 6] = [
    "LLVM ERROR",
    "Assertion",
    "UNREACHABLE",
    "Bad machine code",
    "error: <unknown>",
    "Stack dump:",
];

/// The listing of the input comes once, after all of a test's failures. Only the first few are ever shown.
const MOST_SHARING: usize = 8;

/// Without its margins, except the line numbers of FileCheck's listing.
fn plain(line: &str) -> std::borrow::Cow<'_, str> {
    let shorter = std::iter::successors(Some(line.trim()), |line| {
        past_margin(line)
            .filter(|_| !is_listing(line))
            .map(str::trim)
    });
    without_markup(shorter.last().unwrap_or(line))
}

fn test_name(line: &str) -> Option<&str> {
    let titled = line
        .strip_prefix("FAIL: ")
        .or_else(|| line.split_once("** TEST '").map(|(_, rest)| rest))?;
    titled.split_once(" :: ")?.1.split([' ', '\'']).next()
}

/// From `path:18:15: error: CHECK-NEXT: expected string not found in input`.
fn check_error(line: &str) -> Option<(&str, usize, &str)> {
    let (place, message) = line.split_once(": error: ")?;
    let signs = [
        "string not found in input",
        "is not on the line after",
        "excluded string found",
        "is on the same line",
    ];
    let mut parts = place.rsplitn(3, ':').skip(1);
    let test_line = parts.next()?.parse().ok()?;
    let path = parts.next()?;
    signs
        .iter()
        .any(|sign| message.contains(sign))
        .then_some((path, test_line, message))
}

impl CheckFailure {
    /// Which of a test's functions the failing line checks: that of the label above it, or else the one that it is in.
    pub fn function_in<'a>(&self, test: &str, names: &[&'a str]) -> Option<&'a str> {
        let is_heading = |line: &&str| {
            line.contains("-LABEL:")
                || line.trim_start().starts_with("define ")
                || line.starts_with("name:")
        };
        let headings: Vec<_> = test
            .lines()
            .take(self.test_line?)
            .filter(is_heading)
            .collect();
        headings.iter().rev().find_map(|heading| {
            let mut words =
                heading.split(|next: char| !next.is_alphanumeric() && !"_.$".contains(next));
            words.find_map(|word| names.iter().copied().find(|&name| name == word))
        })
    }
}
