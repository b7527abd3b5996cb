//! Runs a script in the user's Python, which imports nothing that came with an input.

use crate::toolchain::trust::Distrusted;
use crate::toolchain::{Failure, Limits, Output};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Python puts the current folder first on the path of a script that is given as an argument.
const PROLOGUE: &str = "import sys; sys.path[:] = [folder for folder in sys.path if folder]\n";

/// Each names a place that Python or Triton loads code from.
const CODE_VARIABLES: [&str; 7] = [
    "PYTHONHOME",
    "PYTHONUSERBASE",
    "PYTHONPYCACHEPREFIX",
    "LD_LIBRARY_PATH",
    "TRITON_AMD_CODEGEN_PATH",
    "TRITON_PLUGIN_PATHS",
    "LLVM_PASS_PLUGIN_PATH",
];

#[derive(Debug, Default)]
pub struct Python {
    program: PathBuf,
    /// Variables that list places, without those that code must not come from. An empty one is removed.
    paths: Vec<(&'static str, OsString)>,
    skips_user_packages: bool,
}

impl Python {
    pub fn new(program: PathBuf, distrusted: &Distrusted) -> Python {
        let mut paths = Vec::new();
        for name in CODE_VARIABLES.into_iter().chain(["PYTHONPATH"]) {
            let asked = std::env::var_os(name).unwrap_or_default();
            let trusted = std::env::split_paths(&asked)
                .filter_map(|place| std::path::absolute(place).ok())
                .filter(|place| distrusted.allows_imports_from(place));
            paths.push((name, std::env::join_paths(trusted).unwrap_or_default()));
        }
        let user_packages = std::env::home_dir().map(|home| home.join(".local/lib"));
        Python {
            program,
            paths,
            skips_user_packages: user_packages
                .is_some_and(|place| distrusted.is_under_input(&place)),
        }
    }

    pub fn run(
        &self,
        script: &str,
        arguments: &[OsString],
        input: &[u8],
        limits: &Limits,
    ) -> Result<Output, Failure> {
        let mut command = Command::new(&self.program);
        if self.skips_user_packages {
            command.arg("-s");
        }
        command
            .arg("-c")
            .arg(format!("{PROLOGUE}{script}"))
            .args(arguments)
            .current_dir(Path::new("/"))
            .env("PYTHONUTF8", "1")
            .env_remove("LLVM_IR_ENABLE_DUMP")
            .env_remove("DISABLE_LLVM_OPT");
        for (name, places) in &self.paths {
            if places.is_empty() {
                command.env_remove(name);
            } else {
                command.env(name, places);
            }
        }
        limits.run(command, input)
    }
}
