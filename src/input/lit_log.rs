//! What lit and FileCheck print when a test fails. It holds no MIR, but says which test to open and how.

use super::lines::{past_margin, without_markup};
use super::run_line::RunLine;
use crate::mir::target::Provenance;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckFailure {
    /// In the log.
    pub line: usize,
    pub test: String,
    pub test_line: usize,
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

const FOUND_NOTES: [&str; 3] =
    ["possible intended match here", "non-matching line after previous match is here", "found here"];

pub fn failures(text: &str) -> Vec<CheckFailure> {
    if !text.contains(": error: ") {
        return Vec::new();
    }
    let mut failures: Vec<CheckFailure> = Vec::new();
    // What the log has said so far of the test that is running, and the first of that test's failures.
    let (mut running, mut first_own) = (CheckFailure::default(), 0);
    let mut lines = (1..).zip(text.lines()).map(|(number, line)| (number, plain(line))).peekable();
    while let Some((number, line)) = lines.next() {
        let mut next_line = || lines.peek().map(|(_, next)| next.to_string());
        if let Some(test) = test_name(&line) {
            (running, first_own) = (CheckFailure { test: test.to_owned(), ..CheckFailure::default() }, failures.len());
        } else if let Some((before, after)) = line.split_once("RUN: at line ") {
            let (digits, after) =
                after.split_at(after.find(|next: char| !next.is_ascii_digit()).unwrap_or(after.len()));
            running.run_line_number = digits.parse().ok();
            let spellings = [before, after].map(|text| text.trim_matches([' ', '#', ':', ';', '\'', '+', '"', '$']));
            running.command = spellings.into_iter().find(|text| !text.is_empty()).map(str::to_owned).or_else(next_line);
        } else if running.command.is_none() && RunLine::of_command(&line, Provenance::FailedRun).is_some() {
            running.command = Some(line.trim_start_matches(['+', '$', ' ']).to_owned());
        } else if let Some((path, test_line, message)) = check_error(&line) {
            let flags =
                running.command.as_ref().and_then(|command| RunLine::of_command(command, Provenance::FailedRun));
            failures.push(CheckFailure {
                line: number,
                test: if running.test.is_empty() { path.to_owned() } else { running.test.clone() },
                test_line,
                message: message.to_owned(),
                expected: next_line().map(|directive| {
                    directive.split_once(':').map_or(&*directive, |(_, pattern)| pattern).trim().to_owned()
                }),
                flags: flags.unwrap_or_default(),
                ..running.clone()
            });
        } else if let Some(last) = failures[first_own..].last_mut() {
            if let Some((_, note)) = line.split_once(": note: ") {
                last.nearby.extend(next_line());
                if FOUND_NOTES.contains(&note) {
                    last.found = next_line();
                }
            } else if let Some((_, code)) = line.split_once(':').filter(|(number, _)| number.parse::<u32>().is_ok()) {
                failures[first_own..]
                    .iter_mut()
                    .take(MOST_SHARING)
                    .for_each(|failure| failure.nearby.push(code.trim().to_owned()));
            }
        }
    }
    failures
}

/// The listing of the input comes once, after all of a test's failures. Only the first few are ever shown.
const MOST_SHARING: usize = 8;

/// Without its margins, except the line numbers of FileCheck's listing.
fn plain(line: &str) -> std::borrow::Cow<'_, str> {
    let is_listing = |line: &str| line.split_once(':').is_some_and(|(number, _)| number.parse::<u32>().is_ok());
    let shorter =
        std::iter::successors(Some(line.trim()), |line| past_margin(line).filter(|_| !is_listing(line)).map(str::trim));
    without_markup(shorter.last().unwrap_or(line))
}

fn test_name(line: &str) -> Option<&str> {
    let titled = line.strip_prefix("FAIL: ").or_else(|| line.split_once("** TEST '").map(|(_, rest)| rest))?;
    titled.split_once(" :: ")?.1.split([' ', '\'']).next()
}

/// From `path:18:15: error: CHECK-NEXT: expected string not found in input`.
fn check_error(line: &str) -> Option<(&str, usize, &str)> {
    let (place, message) = line.split_once(": error: ")?;
    let signs =
        ["string not found in input", "is not on the line after", "excluded string found", "is on the same line"];
    let mut parts = place.rsplitn(3, ':').skip(1);
    let (test_line, path) = (parts.next()?.parse().ok()?, parts.next()?);
    signs.iter().any(|sign| message.contains(sign)).then_some((path, test_line, message))
}

impl CheckFailure {
    /// Which of a test's functions the failing line checks: that of the label above it, or else the one that it is in.
    pub fn function_in<'a>(&self, test: &str, names: &[&'a str]) -> Option<&'a str> {
        let is_heading = |line: &&str| {
            line.contains("-LABEL:") || line.trim_start().starts_with("define ") || line.starts_with("name:")
        };
        let headings: Vec<_> = test.lines().take(self.test_line).filter(is_heading).collect();
        headings.iter().rev().find_map(|heading| {
            let mut words = heading.split(|next: char| !next.is_alphanumeric() && !"_.$".contains(next));
            words.find_map(|word| names.iter().copied().find(|&name| name == word))
        })
    }
}
