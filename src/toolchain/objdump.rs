//! Finds `llvm-objdump`, and has it disassemble a code object.

use super::trust::Distrusted;
use super::{Cancel, Failure, Limits};
use crate::mir::target::Llvm;
use anyhow::{Result, anyhow};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

const NAME: &str = "llvm-objdump";
const TIME_LIMIT: Duration = Duration::from_secs(120);

pub struct Disassembler {
    /// An old one does not know a new CPU, so there may be several to try.
    programs: Vec<PathBuf>,
    limits: Limits,
}

impl Disassembler {
    /// The one that is named, or else those on `PATH`, newest first, and ROCm's. None comes from under an input.
    pub fn find(named: Option<PathBuf>, inputs: &[PathBuf], cancel: Cancel) -> Disassembler {
        let limits = Limits {
            time: TIME_LIMIT,
            cancel,
        };
        if let Some(program) = named {
            return Disassembler {
                programs: vec![program],
                limits,
            };
        }
        let versioned = Llvm::ALL.iter().rev().map(|llvm| format!("{NAME}-{llvm}"));
        let mut names = Vec::from_iter(versioned.map(PathBuf::from));
        let rocm = std::env::var_os("ROCM_PATH").map_or("/opt/rocm".into(), PathBuf::from);
        names.extend([rocm.join("llvm/bin").join(NAME), NAME.into()]);
        let mut distrusted = Distrusted::default();
        for input in inputs.iter().filter(|input| input.is_dir()) {
            distrusted.add(input);
        }
        let mut programs = Vec::from_iter(names.iter().flat_map(which::which));
        programs.retain(|program| !distrusted.is_under_input(program));
        Disassembler { programs, limits }
    }

    pub fn disassemble(&self, elf: &[u8], cpu: Option<&str>) -> Result<String> {
        let mut error = anyhow!("there is no {NAME} on PATH");
        for program in &self.programs {
            let mut command = Command::new(program);
            command.args(["--disassemble", "-"]);
            // Without this, an older one cannot decode the 16-bit instructions that LLVM 24 writes.
            if cpu.is_some_and(|cpu| cpu.starts_with("gfx11") || cpu.starts_with("gfx120")) {
                command.arg("--mattr=+real-true16");
            }
            let reason = match self.limits.run(command, elf) {
                Ok(output) => return Ok(output.stdout),
                Err(Failure::NotRun(cause)) => cause,
                Err(Failure::Refused(complaint) | Failure::Crashed(complaint)) => complaint
                    .lines
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .to_owned(),
                Err(Failure::TimedOut(_) | Failure::Cancelled) => "it was stopped".to_owned(),
            };
            error = anyhow!("{} failed: {reason}", program.display());
        }
        Err(error)
    }
}
