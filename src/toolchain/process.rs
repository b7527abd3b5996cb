//! Runs a program to its end, its time limit, or a cancellation, and says which.

use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use wait_timeout::ChildExt;

const MOST_ERROR_LINES: usize = 6;
/// In characters.
const LONGEST_ERROR_LINE: usize = 300;

/// Stops every run of the `Compiler` that holds a clone of it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// For a signal handler to set.
    pub fn switch(&self) -> Arc<AtomicBool> {
        self.0.clone()
    }
}

#[derive(Debug)]
pub enum Failure {
    CannotStart(io::Error),
    /// It reported an error, of which these are the telling lines.
    Refused(String),
    Crashed(ExitStatus),
    TimedOut(Duration),
    Cancelled,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Failure::CannotStart(error) => write!(out, "llc could not be run: {error}"),
            Failure::Refused(lines) => write!(out, "llc failed: {lines}"),
            Failure::Crashed(status) => write!(out, "llc crashed ({status})"),
            Failure::TimedOut(limit) => write!(
                out,
                "llc was stopped after {} s; --llc-timeout allows longer",
                limit.as_secs()
            ),
            Failure::Cancelled => write!(out, "llc was cancelled"),
        }
    }
}

impl std::error::Error for Failure {}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::CannotStart(error)
    }
}

pub struct Output {
    pub stdout: String,
    pub stderr: String,
}

#[derive(Clone, Debug)]
pub struct Limits {
    pub time: Duration,
    pub cancel: Cancel,
}

impl Limits {
    /// Gives the program `input` as its standard input.
    pub fn run(&self, mut command: Command, input: &[u8]) -> Result<Output, Failure> {
        if self.cancel.is_cancelled() {
            return Err(Failure::Cancelled);
        }
        // Files never fill up as pipes do, so nothing has to read them while the program runs.
        let mut stdin = temporary_file()?;
        let stdout = temporary_file()?;
        let stderr = temporary_file()?;
        stdin.write_all(input)?;
        stdin.rewind()?;
        let mut child = command
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .stdin(stdin)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?)
            .spawn()?;

        let started = Instant::now();
        let status = loop {
            let status = child.wait_timeout(Duration::from_millis(20))?;
            let is_cancelled = self.cancel.is_cancelled();
            if let Some(status) = status.filter(|_| !is_cancelled) {
                break status;
            }
            if is_cancelled || started.elapsed() > self.time {
                #[cfg(target_os = "linux")]
                kill_with_descendants(child.id());
                child.kill()?;
                child.wait()?;
                return Err(if is_cancelled {
                    Failure::Cancelled
                } else {
                    Failure::TimedOut(self.time)
                });
            }
        };
        let stderr = contents(stderr)?;
        if status.success() {
            let stdout = contents(stdout)?;
            return Ok(Output { stdout, stderr });
        }
        match (telling_lines(&stderr), status.code()) {
            (Some(lines), _) => Err(Failure::Refused(lines)),
            (None, None) => Err(Failure::Crashed(status)),
            (None, Some(_)) => Err(Failure::Refused(
                stderr.lines().last().map_or(status.to_string(), clipped),
            )),
        }
    }
}

/// An llc may be a script that starts the real one. A process group would end both, but would hide them from Ctrl-C.
#[cfg(target_os = "linux")]
fn kill_with_descendants(id: u32) {
    use rustix::process::{Pid, Signal, kill_process};
    let Some(pid) = Pid::from_raw(id as i32) else {
        return;
    };
    // Once stopped, it starts no more children. One that has ended already needs no signal.
    let _ = kill_process(pid, Signal::STOP);
    let threads = std::fs::read_dir(format!("/proc/{id}/task"));
    for thread in threads.into_iter().flatten().flatten() {
        let children = std::fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        for child in children.split_whitespace().flat_map(str::parse) {
            kill_with_descendants(child);
        }
    }
    let _ = kill_process(pid, Signal::KILL);
}

fn temporary_file() -> io::Result<std::fs::File> {
    tempfile::tempfile().map_err(|error| {
        let folder = std::env::temp_dir();
        io::Error::other(format!(
            "cannot write in the temporary folder {}: {error}",
            folder.display()
        ))
    })
}

/// The first error with the lines that show its place, and without dumps or a stack trace.
fn telling_lines(errors: &str) -> Option<String> {
    let lines: Vec<_> = errors.lines().collect();
    let is_error = |line: &&str| {
        // A dump's lines are indented, and may hold any text.
        !line.starts_with(' ')
            && [
                "error:",
                "Bad machine code",
                "LLVM ERROR",
                "Unknown command line",
                " option: ",
            ]
            .iter()
            .any(|sign| line.contains(sign))
    };
    let mut first = lines.iter().position(is_error)?;
    // The IR verifier says what is wrong first, and only then that there was an error.
    if ["Broken module", "cannot be verified", "is broken"]
        .iter()
        .any(|sign| lines[first].contains(sign))
    {
        first = 0;
    }
    let is_useful = |line: &&&str| {
        !line.is_empty() && !line.starts_with("PLEASE") && !line.starts_with("Stack dump")
    };
    let kept: Vec<_> = lines[first..]
        .iter()
        .take_while(is_useful)
        .filter(|line| !line.starts_with("; Function Attrs"))
        .take(MOST_ERROR_LINES)
        .map(|line| clipped(line))
        .collect();
    Some(kept.join("\n  "))
}

fn clipped(line: &str) -> String {
    line.chars().take(LONGEST_ERROR_LINE).collect()
}

fn contents(mut file: std::fs::File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

#[cfg(test)]
mod tests {
    use super::telling_lines;

    #[test]
    fn an_error_keeps_its_place_and_loses_its_stack_trace() {
        let parse =
            "warning: x\nllc: <stdin>:3:9: error: expected type\n  declare odd\n        ^\n";
        assert_eq!(
            telling_lines(parse).unwrap(),
            "llc: <stdin>:3:9: error: expected type\n    declare odd\n          ^"
        );
        let verifier = "Intrinsic has incorrect argument type!\nptr @llvm.x\nLLVM ERROR: Broken module found\nPLEASE submit\n#0 0x1\n";
        assert_eq!(
            telling_lines(verifier).unwrap(),
            "Intrinsic has incorrect argument type!\n  ptr @llvm.x\n  LLVM ERROR: Broken module found"
        );
        assert_eq!(telling_lines("Stack dump:\n0. Program arguments\n"), None);
    }
}
