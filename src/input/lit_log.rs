//! What lit and FileCheck print when a test fails. It holds no MIR, but says which test to open and how.

use super::lines::{past_margin, without_markup};
use super::run_line::{RunLine, checks_prefix};
use super::symptoms::Crash;
use super::{pattern, shell};
use crate::mir::target::Provenance;
use regex_lite::Regex;
use std::ops::Range;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fault {
    NotFound,
    /// The pattern matches, but not on the line that `-NEXT`, `-SAME` or `-EMPTY` asks for.
    WrongLine,
    Excluded,
    /// FileCheck cannot use the test: a bad pattern, an undefined variable, a prefix with no checks.
    BadTest,
    NoOutput,
    /// It crashed or gave an error.
    Compiler,
    TimedOut,
    UnexpectedPass,
    /// The log shows that the test failed, and not why.
    #[default]
    Unexplained,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckFailure {
    /// In the log.
    pub line: usize,
    /// The lines of the log that quote the test and its output.
    pub extent: Range<usize>,
    pub test: String,
    pub fault: Fault,
    /// `None` if no check of the test is at fault.
    pub test_line: Option<usize>,
    /// Such as `CHECK-NEXT: expected string not found in input`.
    pub message: Option<String>,
    /// Such as `GFX9`, for a `GFX9-NEXT` that fails.
    pub prefix: Option<String>,
    pub expected: Option<String>,
    pub found: Option<String>,
    pub crash: Option<Crash>,
    /// The RUN line that failed.
    pub command: Option<Command>,
    /// The earlier RUN line that compiled what it checks, if it runs no compiler itself.
    pub producer: Option<Command>,
    /// Of the compiler whose output was checked. `None` if the log shows none.
    pub flags: Option<RunLine>,
    /// The output that the log shows around the failure.
    pub nearby: Vec<String>,
}

/// A RUN line, which is only ever shown.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    /// In the test.
    pub line: Option<usize>,
    pub text: String,
}

impl Command {
    fn compiler(&self) -> Option<RunLine> {
        RunLine::of_command(&self.text, Provenance::FailedRun)
    }

    fn writes_for(&self, reader: &Command) -> bool {
        let read = shell::commands(&reader.text).concat();
        let words = shell::commands(&self.text).concat();
        words.windows(2).any(|pair| {
            let is_read = |word: &String| word.rsplit('=').next() == Some(&pair[1]);
            matches!(&*pair[0], "-o" | ">") && pair[1].len() > 1 && read.iter().any(is_read)
        })
    }
}

/// FileCheck's words for a check that the input does not meet. Any other error of its is about the test.
const MISMATCHES: [(&str, Fault); 5] = [
    ("string not found in input", Fault::NotFound),
    ("is not on the line after", Fault::WrongLine),
    ("is not on the same line", Fault::WrongLine),
    ("is on the same line", Fault::WrongLine),
    ("excluded string found", Fault::Excluded),
];
/// Errors that name no line of the test, the most telling first.
const OTHER_SIGNS: [(&str, Fault); 15] = [
    ("Bad machine code", Fault::Compiler),
    ("LLVM ERROR", Fault::Compiler),
    ("Assertion ", Fault::Compiler),
    ("UNREACHABLE", Fault::Compiler),
    ("error: <unknown>", Fault::Compiler),
    ("Stack dump:", Fault::Compiler),
    ("llc: error:", Fault::Compiler),
    ("Unknown command line argument", Fault::Compiler),
    ("Reached timeout", Fault::TimedOut),
    ("no check strings found", Fault::BadTest),
    ("Could not open check file", Fault::BadTest),
    ("Could not open input file", Fault::NoOutput),
    ("FileCheck error: '", Fault::NoOutput),
    ("error: ", Fault::Unexplained),
    ("Exit Code: ", Fault::Unexplained),
];
const FOUND_NOTES: [&str; 4] = [
    "possible intended match here",
    "'next' match was here",
    "non-matching line after previous match is here",
    "found here",
];
/// The listing of the input comes once, after all of a test's failures. Only the first few are ever shown.
const MOST_SHARING: usize = 8;

/// A line that holds one of `OTHER_SIGNS`.
struct Sign {
    rank: usize,
    line: usize,
    text: String,
}

/// What the log has said so far of one test.
#[derive(Default)]
struct Test {
    name: String,
    line: usize,
    /// The last line that quotes something.
    last_quote: usize,
    /// What lit's own verdict says.
    fault: Fault,
    /// In the order in which the log shows them.
    commands: Vec<Command>,
    /// Older versions of lit list every RUN line first, whether it ran or not.
    is_listing_script: bool,
    /// How many of the commands are from that list.
    listed: usize,
    /// The most telling since the last RUN line started, and all that was printed since then.
    sign: Option<Sign>,
    output: String,
    failures: Vec<CheckFailure>,
}

pub fn failures(text: &str) -> Vec<CheckFailure> {
    let signs = [
        "error: ",
        "FAILED *",
        "FAIL: ",
        "XPASS: ",
        "TIMEOUT: ",
        "UNRESOLVED: ",
    ];
    if !signs.iter().any(|sign| text.contains(sign)) {
        return Vec::new();
    }
    let mut failures = Vec::new();
    let mut test = Test::default();
    let mut lines = (1..)
        .zip(text.lines().map(|raw| (raw, plain(raw))))
        .peekable();
    while let Some((number, (raw, line))) = lines.next() {
        let next = lines.peek().map_or("", |(_, (_, next))| next);
        if raw.contains("# | ") {
            test.last_quote = number;
        }
        match Test::opened_by(number, &line) {
            Some(opened) if opened.name != test.name => {
                failures.extend(std::mem::replace(&mut test, opened).finish());
            }
            Some(_) => {}
            // With -a, lit prints the commands of the tests that pass too.
            None if line.starts_with("PASS: ") || line.starts_with("XFAIL: ") => {
                failures.extend(std::mem::take(&mut test).finish());
            }
            None => test.read(number, &line, next),
        }
    }
    failures.extend(test.finish());
    failures
}

impl Test {
    fn opened_by(number: usize, line: &str) -> Option<Test> {
        let (title, rest) = line.split_once(" :: ")?;
        let fault = match title.split_once(": ").map(|(verdict, _)| verdict) {
            Some("FAIL" | "UNRESOLVED") => Fault::Unexplained,
            Some("XPASS") => Fault::UnexpectedPass,
            Some("TIMEOUT") => Fault::TimedOut,
            _ if title.contains("** TEST '") => Fault::Unexplained,
            _ => return None,
        };
        Some(Test {
            name: rest.split([' ', '\'']).next()?.to_owned(),
            line: number,
            fault,
            ..Test::default()
        })
    }

    fn read(&mut self, number: usize, line: &str, next: &str) {
        if line == "Script:" || line.starts_with("Exit Code") || line.starts_with("Command Output")
        {
            self.is_listing_script = line == "Script:";
            self.listed = self.commands.len();
            self.note_sign(number, line);
        } else if let Some((before, after)) = line.split_once("RUN: at line ") {
            self.start_command(before, after, next);
        } else if let Some(failure) = self.check_error(number, line, next) {
            self.failures.push(failure);
            self.last_quote = number + 1;
        } else if let Some(last) = self.failures.last_mut() {
            if let Some((_, note)) = line.split_once(": note: ") {
                last.nearby.push(next.to_owned());
                self.last_quote = number + 1;
                if FOUND_NOTES.contains(&note) {
                    last.found = Some(next.to_owned());
                }
            } else if let Some((_, code)) = line.split_once(':').filter(|_| is_listing(line)) {
                self.last_quote = number;
                for failure in self.failures.iter_mut().take(MOST_SHARING) {
                    failure.nearby.push(code.trim().to_owned());
                }
            }
        } else if (self.is_listing_script || self.commands.is_empty()) && is_command(line) {
            self.commands.push(Command {
                line: None,
                text: line.trim_start_matches(['+', '$', ' ']).to_owned(),
            });
        } else if !self.name.is_empty() || line.contains("error: ") {
            self.output.extend([line, "\n"]);
            self.note_sign(number, line);
        }
    }

    /// Each version of lit puts the command somewhere else: before these words, after them, or on the next line.
    fn start_command(&mut self, before: &str, after: &str, next: &str) {
        let rest = after.trim_start_matches(|next: char| next.is_ascii_digit());
        let line = after[..after.len() - rest.len()].parse().ok();
        let is_debris = |text: &&str| text.chars().all(|next| " #:;'+\"$".contains(next));
        let beside = [before, rest].into_iter().find(|text| !is_debris(text));
        let listed = self.commands[..self.listed]
            .iter()
            .find(|known| known.line == line);
        let text = beside
            .or(listed.map(|known| known.text.as_str()))
            .unwrap_or(next);
        let text = text.trim_start_matches([' ', ':', ';', '\'', '+', '$']);
        let text = text.trim_end_matches([' ', '#']).to_owned();
        self.commands.push(Command { line, text });
        // The script got past the last command, so whatever that printed was expected.
        self.sign
            .take_if(|sign| !sign.text.starts_with("Exit Code"));
        self.output.clear();
    }

    fn note_sign(&mut self, number: usize, line: &str) {
        let rank = OTHER_SIGNS.iter().position(|(sign, _)| line.contains(sign));
        if let Some(rank) = rank
            && self.sign.as_ref().is_none_or(|known| rank < known.rank)
        {
            self.sign = Some(Sign {
                rank,
                line: number,
                text: line
                    .trim_start_matches(['#', '*', ' '])
                    .trim_end_matches(['*', ' '])
                    .to_owned(),
            });
        }
    }

    /// From `path:18:15: error: CHECK-NEXT: expected string not found in input`, and the check that it quotes.
    fn check_error(&self, number: usize, line: &str, quoted: &str) -> Option<CheckFailure> {
        static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
            let suffix = r"(?:-(?:NEXT|SAME|EMPTY|NOT|DAG|LABEL|COUNT-\d+))?(?:\{LITERAL\})?";
            pattern(&format!(r"(?:^|[;#/] *)([A-Z][\w-]*?){suffix}:(.*)"))
        });
        let (place, message) = line.split_once(": error: ")?;
        let mut parts = place.rsplitn(3, ':').skip(1);
        let test_line = parts.next()?.parse().ok()?;
        let path = parts.next()?;
        let directive = DIRECTIVE.captures(quoted);
        let fault = match MISMATCHES.iter().find(|(sign, _)| message.contains(sign)) {
            Some(&(_, fault)) => fault,
            None if directive.is_some() && !quoted.contains(": error: ") => Fault::BadTest,
            None => return None,
        };
        let prefix = directive.as_ref().map(|found| found[1].to_owned());
        let expected = match &directive {
            Some(found) => Some(found[2].trim()),
            None => quoted
                .split_once("-not=")
                .map(|(_, word)| word.trim_matches('\'')),
        };
        let mut failure = self.failure(number, fault, prefix);
        failure.message = Some(message.to_owned());
        failure.expected = expected.map(str::to_owned);
        // The pattern of --implicit-check-not is on no line of the test.
        if path != "command line" {
            failure.test_line = Some(test_line);
        }
        if failure.test.is_empty() {
            failure.test = path.to_owned();
        }
        Some(failure)
    }

    /// lit stops at the first command that fails. If it does not show them run, the failing prefix points to one.
    fn failing_command(&self, prefix: Option<&str>) -> Option<usize> {
        if self.commands.len() > self.listed || self.commands.len() == 1 {
            return Some(self.commands.len() - 1);
        }
        let prefix = prefix?;
        let has_prefix = |command: &Command| checks_prefix(&command.text, prefix);
        self.commands.iter().position(has_prefix)
    }

    fn failure(&self, line: usize, fault: Fault, prefix: Option<String>) -> CheckFailure {
        let mut failure = CheckFailure {
            line,
            test: self.name.clone(),
            fault,
            ..CheckFailure::default()
        };
        if let Some(place) = self.failing_command(prefix.as_deref()) {
            let command = &self.commands[place];
            if command.compiler().is_none() {
                let earlier = self.commands[..place].iter().rev();
                let mut compiles = earlier.filter(|earlier| earlier.compiler().is_some());
                let writer = compiles.clone().find(|earlier| earlier.writes_for(command));
                failure.producer = writer.or(compiles.next()).cloned();
            }
            failure.flags = failure.producer.as_ref().unwrap_or(command).compiler();
            failure.command = Some(command.clone());
        }
        failure.prefix = prefix;
        failure
    }

    fn finish(self) -> Vec<CheckFailure> {
        let title = Some(self.line).filter(|_| !self.name.is_empty());
        let end = self.last_quote + 1;
        let mut failures = self.into_failures();
        for failure in &mut failures {
            failure.extent = title.unwrap_or(failure.line)..end;
        }
        failures
    }

    fn into_failures(self) -> Vec<CheckFailure> {
        let shown = self.sign.as_ref().map(|sign| OTHER_SIGNS[sign.rank].1);
        let fault = match self.fault {
            Fault::Unexplained => shown.unwrap_or_default(),
            stated => stated,
        };
        // Outside a test, a compiler's error is no failure of lit's.
        let is_own = !self.name.is_empty() || matches!(fault, Fault::BadTest | Fault::NoOutput);
        // A compiler that dies leaves its output cut short, and then FileCheck fails too.
        let is_cause = self.failures.is_empty() || fault == Fault::Compiler;
        if !is_own || !is_cause {
            return self.failures;
        }
        let line = self.sign.as_ref().map_or(self.line, |sign| sign.line);
        let mut failure = self.failure(line, fault, None);
        failure.crash = Crash::first_in(&self.output);
        if fault != Fault::UnexpectedPass {
            failure.message = self.sign.map(|sign| sign.text);
        }
        vec![failure]
    }
}

/// As against a compiler's own message, which starts with its name too.
fn is_command(line: &str) -> bool {
    line.contains(" -")
        && !line.contains("error: ")
        && !line.contains("Program arguments")
        && RunLine::of_command(line, Provenance::FailedRun).is_some()
}

fn is_listing(line: &str) -> bool {
    line.split_once(':')
        .is_some_and(|(number, _)| number.parse::<u32>().is_ok())
}

/// Without its margins, except the line numbers of FileCheck's listing.
fn plain(line: &str) -> std::borrow::Cow<'_, str> {
    let shorter = std::iter::successors(Some(line.trim()), |line| {
        past_margin(line)
            .filter(|_| !is_listing(line))
            .map(str::trim)
    });
    without_markup(shorter.last().unwrap_or(line))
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
