//! Runs the real binary, as a user would.

use std::io::Write;
use std::process::{Command, Stdio};

pub struct Finished {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// With an empty `PATH`, so that no test leans on llc by accident.
pub fn mirstep(arguments: &[&str], stdin: impl AsRef<[u8]>) -> Finished {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mirstep"));
    command
        .args(arguments)
        .env("PATH", "")
        .current_dir(env!("CARGO_MANIFEST_DIR"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("mirstep starts");
    // mirstep may finish without reading its input.
    let _ = child
        .stdin
        .take()
        .expect("stdin is piped")
        .write_all(stdin.as_ref());
    let output = child.wait_with_output().expect("mirstep finishes");
    let [stdout, stderr] = [output.stdout, output.stderr]
        .map(|bytes| String::from_utf8(bytes).expect("output is UTF-8"));
    Finished {
        status: output.status.code().expect("mirstep exits by itself"),
        stdout,
        stderr,
    }
}
