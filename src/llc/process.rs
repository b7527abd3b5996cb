//! Runs llc to its end, its time limit, or a cancellation, and says which.

use super::Llc;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use wait_timeout::ChildExt;

/// Stops every run of the `Llc` that holds a clone of it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[derive(Debug)]
pub enum Failure {
    CannotStart(io::Error),
    /// It reported an error, of which this is the telling line.
    Refused(String),
    Crashed(ExitStatus),
    TimedOut(Duration),
    Cancelled,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Failure::CannotStart(error) => write!(out, "llc could not be run: {error}"),
            Failure::Refused(line) => write!(out, "llc failed: {line}"),
            Failure::Crashed(status) => write!(out, "llc crashed ({status})"),
            Failure::TimedOut(limit) => {
                write!(
                    out,
                    "llc was stopped after {} s; --llc-timeout allows longer",
                    limit.as_secs()
                )
            }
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

impl Llc {
    /// Gives llc `input` as its standard input, and returns its standard output.
    pub(super) fn run(&self, arguments: &[String], input: &[u8]) -> Result<String, Failure> {
        // Files never fill up as pipes do, so nothing has to read them while llc runs.
        let [mut stdin, stdout, stderr] = [
            tempfile::tempfile()?,
            tempfile::tempfile()?,
            tempfile::tempfile()?,
        ];
        stdin.write_all(input)?;
        stdin.rewind()?;
        let mut command = Command::new(&self.path);
        command
            .args(arguments)
            .env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let mut child = command
            .stdin(stdin)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?)
            .spawn()?;

        let started = Instant::now();
        let status = loop {
            if let Some(status) = child.wait_timeout(Duration::from_millis(20))? {
                break status;
            }
            let is_cancelled = self.cancel.0.load(Ordering::Relaxed);
            if is_cancelled || started.elapsed() > self.time_limit {
                child.kill()?;
                child.wait()?;
                return Err(if is_cancelled {
                    Failure::Cancelled
                } else {
                    Failure::TimedOut(self.time_limit)
                });
            }
        };
        if status.success() {
            return Ok(contents(stdout)?);
        }
        let errors = contents(stderr)?;
        let telling = errors.lines().find(|line| {
            ["error", "Bad machine code", "LLVM ERROR"]
                .iter()
                .any(|sign| line.contains(sign))
        });
        match (telling, status.code()) {
            (None, None) => Err(Failure::Crashed(status)),
            _ => Err(Failure::Refused(
                telling
                    .or(errors.lines().next())
                    .map_or(status.to_string(), |line| line.chars().take(300).collect()),
            )),
        }
    }
}

fn contents(mut file: std::fs::File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
