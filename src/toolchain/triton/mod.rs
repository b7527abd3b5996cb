//! The LLVM inside the Triton that the user's Python imports. The scripts beside this file drive it.

use super::process::{Failure, Limits, Output};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

const FIND: &str = include_str!("find.py");
const AS_TRITON: &str = include_str!("as_triton.py");
const AS_LLC: &str = include_str!("as_llc.py");

/// `(3, 9)` for `3.9.0+git1234`.
fn series(release: &str) -> Option<(u32, u32)> {
    let mut numbers = release.split(|next: char| !next.is_ascii_digit());
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

#[derive(Clone, Debug)]
pub struct Triton {
    pub release: String,
    /// Whether IR is to be compiled by Triton's own calls, as the input was, and not as llc would.
    pub is_producer: bool,
    package: PathBuf,
    python: Python,
}

#[derive(Clone, Debug)]
struct Python {
    program: PathBuf,
    /// `PYTHONPATH`, without the folders that code must not come from.
    path: OsString,
}

impl Triton {
    pub fn find(python: PathBuf, distrusted: &[PathBuf], limits: &Limits) -> Option<Triton> {
        let asked = std::env::var_os("PYTHONPATH").unwrap_or_default();
        let trusted = std::env::split_paths(&asked)
            .filter_map(|folder| folder.canonicalize().ok())
            .filter(|folder| !distrusted.contains(folder));
        let python = Python {
            program: python,
            path: std::env::join_paths(trusted).ok()?,
        };
        let answer = python.run(limits, FIND, &[], &[]).ok()?.stdout;
        let (release, package) = answer.trim_end().split_once('\n')?;
        Some(Triton {
            release: release.to_owned(),
            is_producer: false,
            package: package.into(),
            python,
        })
    }

    pub fn is_of_series(&self, release: &str) -> bool {
        series(&self.release) == series(release)
    }

    /// Whether `as_llc.py` knows this release's binary interface.
    pub fn stands_in_for_llc(&self) -> bool {
        cfg!(all(target_os = "linux", target_arch = "x86_64"))
            && matches!(series(&self.release), Some((3, 8 | 9)))
    }

    pub fn run(
        &self,
        limits: &Limits,
        arguments: &[String],
        input: &[u8],
    ) -> Result<Output, Failure> {
        let is_mir = arguments.iter().any(|argument| argument == "-x");
        let mut arguments: Vec<OsString> = arguments.iter().map(Into::into).collect();
        if self.stands_in_for_llc() && (is_mir || !self.is_producer) {
            let library = self.package.join(Path::new("_C/libtriton.so"));
            arguments.insert(0, library.into());
            self.python.run(limits, AS_LLC, &arguments, input)
        } else if is_mir {
            Err(Failure::Refused(format!(
                "Triton {} cannot be given MIR; name an llc with --llc",
                self.release
            )))
        } else {
            self.python.run(limits, AS_TRITON, &arguments, input)
        }
    }
}

impl Python {
    fn run(
        &self,
        limits: &Limits,
        script: &str,
        arguments: &[OsString],
        input: &[u8],
    ) -> Result<Output, Failure> {
        // Python imports from its script's folder first, so that is an empty one.
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("mirstep_script.py");
        std::fs::write(&path, script)?;
        let mut command = Command::new(&self.program);
        command
            .arg(path)
            .args(arguments)
            .current_dir(folder.path())
            .env("PYTHONPATH", &self.path)
            .env("PYTHONUTF8", "1")
            .env_remove("LLVM_IR_ENABLE_DUMP")
            .env_remove("DISABLE_LLVM_OPT");
        limits.run(command, input)
    }
}
