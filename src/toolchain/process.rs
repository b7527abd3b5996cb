//! Runs a program to its end, its time limit, or a cancellation, and says which.

use super::{Failure, signals};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use wait_timeout::ChildExt;

/// How often a running program is checked for cancellation.
const TICK: Duration = Duration::from_millis(20);
/// In bytes. It is more than a file system keeps in a partly filled block.
const PROBE: usize = 64 << 10;

/// Stops every run whose limits hold a clone of it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

pub struct Output {
    pub stdout: String,
    /// A log of dumps can be far larger than the memory that reading it takes, so it stays on disk.
    pub stderr: File,
}

#[derive(Clone, Debug)]
pub struct Limits {
    pub time: Duration,
    pub cancel: Cancel,
}

impl Limits {
    /// For an answer that is remembered, and so must not depend on who asked first.
    pub(super) fn for_a_question() -> Limits {
        Limits {
            time: Duration::from_secs(60),
            cancel: Cancel::default(),
        }
    }

    /// Gives the program `input` as its standard input.
    pub(super) fn run(&self, mut command: Command, input: &[u8]) -> Result<Output, Failure> {
        if self.cancel.is_cancelled() {
            return Err(Failure::Cancelled);
        }
        // Files never fill up as pipes do, so nothing has to read them while the program runs. They have no names,
        // so nothing is left of them however mirstep ends.
        let mut files = || -> io::Result<[File; 2]> {
            let mut stdin = tempfile::tempfile()?;
            stdin.write_all(input)?;
            stdin.rewind()?;
            let stdout = tempfile::tempfile()?;
            let stderr = tempfile::tempfile()?;
            command.stdin(stdin);
            command.stdout(stdout.try_clone()?);
            command.stderr(stderr.try_clone()?);
            Ok([stdout, stderr])
        };
        let [stdout, stderr] = files().map_err(in_temporary_folder)?;
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let mut child = signals::spawn(&mut command).map_err(not_started)?;
        let status = self.wait(&mut child);
        signals::forget(&child);
        let status = status?;

        // A compiler that runs out of disk may say nothing, and its output is then cut short.
        let probe = tempfile::tempfile().and_then(|mut file| file.write_all(&[0; PROBE]));
        probe.map_err(in_temporary_folder)?;
        if !status.success() {
            let errors = contents(stderr).map_err(in_temporary_folder)?;
            return Err(Failure::of(status, &errors));
        }
        let stdout = contents(stdout).map_err(in_temporary_folder)?;
        Ok(Output { stdout, stderr })
    }

    fn wait(&self, child: &mut Child) -> Result<ExitStatus, Failure> {
        let started = Instant::now();
        loop {
            let status = child.wait_timeout(TICK).map_err(not_started)?;
            let failure = match status {
                _ if self.cancel.is_cancelled() => Failure::Cancelled,
                Some(status) => return Ok(status),
                None if started.elapsed() > self.time => Failure::TimedOut(self.time),
                None => continue,
            };
            if status.is_none() {
                signals::kill_with_descendants(child.id());
                child.kill().map_err(not_started)?;
                child.wait().map_err(not_started)?;
            }
            return Err(failure);
        }
    }
}

fn not_started(error: io::Error) -> Failure {
    Failure::NotRun(format!("llc could not be run: {error}"))
}

fn in_temporary_folder(error: io::Error) -> Failure {
    Failure::NotRun(format!(
        "cannot write in the temporary folder {}: {error}. TMPDIR names another",
        std::env::temp_dir().display()
    ))
}

fn contents(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}
