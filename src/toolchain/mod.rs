//! The only module that starts a compiler. It is started directly, never through a shell.
//!
//! An `Compiler` is whatever takes llc's options: an llc, or the LLVM inside Triton.

mod flags;
mod process;
mod search;
mod stages;
mod triton;

pub use flags::Flags;
pub use process::{Cancel, Failure, Output};
pub use search::{Maker, Search};
pub use stages::{PassInstance, Start};

use crate::compile::respell;
use crate::mir::target::Llvm;
use process::Limits;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use triton::Triton;

/// How many unknown YAML keys are dropped from a newer compiler's MIR before giving up.
const MOST_UNKNOWN_KEYS: usize = 8;

#[derive(Clone, Debug)]
enum Program {
    Llc(PathBuf),
    Triton(Triton),
}

#[derive(Clone, Debug)]
pub struct Compiler {
    program: Program,
    /// The version that it was sought for, which it may not be.
    wanted: Llvm,
    /// Asking takes a process, so it is done once, and only if need be.
    version: Arc<OnceLock<Option<String>>>,
    limits: Limits,
}

impl Compiler {
    /// Such as `22.1.8` or `24.0.0git`.
    pub fn version(&self) -> Option<&str> {
        let ask = || match &self.program {
            Program::Triton(triton) => Some(Llvm::major_in_triton(&triton.release)?.to_string()),
            Program::Llc(path) => {
                let mut command = Command::new(path);
                command.arg("--version");
                let banner = self.limits.run(command, &[]).ok()?.stdout;
                let (_, rest) = banner.split_once("LLVM version ")?;
                Some(rest.split_whitespace().next()?.to_owned())
            }
        };
        self.version.get_or_init(ask).as_deref()
    }

    /// The first number of its LLVM version.
    pub fn major(&self) -> Option<u32> {
        self.version()?.split('.').next()?.parse().ok()
    }

    /// Such as "llc 22.1.8" or "Triton 3.9.0".
    pub fn name(&self) -> String {
        match (&self.program, self.version()) {
            (Program::Triton(triton), _) => format!("Triton {}", triton.release),
            (Program::Llc(_), Some(version)) => format!("llc {version}"),
            (Program::Llc(path), None) => path.display().to_string(),
        }
    }

    /// The release of Triton, if this is its LLVM.
    pub fn triton_release(&self) -> Option<&str> {
        match &self.program {
            Program::Triton(triton) => Some(&triton.release),
            Program::Llc(_) => None,
        }
    }

    /// A caution if this is not the version that it was sought for.
    pub fn version_caution(&self) -> Option<String> {
        if self.major()? == self.wanted.number() {
            return None;
        }
        let name = match &self.program {
            Program::Llc(path) => path.display().to_string(),
            Program::Triton(_) => self.name(),
        };
        Some(format!(
            "{name} is LLVM {}, but the pass is run as LLVM {}, so their results may differ",
            self.version()?,
            self.wanted.number()
        ))
    }

    /// The same compiler, for a run of the pass as another version.
    pub fn sought_for(mut self, wanted: Llvm) -> Compiler {
        self.wanted = wanted;
        self
    }

    /// The same compiler, stopped by another switch.
    pub fn cancelled_by(mut self, cancel: &Cancel) -> Compiler {
        self.limits.cancel = cancel.clone();
        self
    }

    /// Compiles LLVM IR, as text or bitcode, to the MIR that a pass would be given.
    pub fn compile_up_to(&self, pass: &str, flags: &Flags, ir: &[u8]) -> Result<String, Failure> {
        let stop = format!("-stop-before={pass}");
        let arguments = flags.for_pass(pass).with(&[&stop, "-o", "-"]);
        Ok(self.run(&arguments, ir)?.stdout)
    }

    /// Compiles LLVM IR to assembly.
    pub fn compile(&self, flags: &Flags, ir: &[u8]) -> Result<Output, Failure> {
        self.run(&flags.with(&["-o", "-"]), ir)
    }

    /// Compiles MIR that a pass has been through to assembly.
    pub fn finish_after(&self, pass: &str, flags: &Flags, mir: &str) -> Result<Output, Failure> {
        let start = format!("-start-after={pass}");
        let arguments = flags.for_pass(pass).with(&[&start]);
        self.run_on_mir(arguments, mir)
    }

    /// Runs one pass on MIR. The pass `none` only prints the MIR again, in llc's own spelling.
    pub fn run_pass(&self, pass: &str, flags: &Flags, mir: &str) -> Result<String, Failure> {
        let arguments = flags.with(&[&format!("-run-pass={pass}")]);
        Ok(self.run_on_mir(arguments, mir)?.stdout)
    }

    /// Runs the `opt` that was installed with this llc, and gives IR as text. `None` if there is none.
    pub fn run_opt(&self, flags: &Flags, ir: &[u8]) -> Option<Result<String, Failure>> {
        let Program::Llc(path) = &self.program else {
            return None;
        };
        let mut command = Command::new(opt_beside(path)?);
        command.args(self.spelled(&flags.with(&["-S", "-o", "-"])));
        Some(self.limits.run(command, ir).map(|output| output.stdout))
    }

    /// MIR from a newer snapshot may have keys and attributes that this one lacks. They are dropped.
    fn run_on_mir(&self, mut arguments: Vec<String>, mir: &str) -> Result<Output, Failure> {
        arguments.extend(["-x", "mir", "-o", "-"].map(str::to_owned));
        let mut text = mir.to_owned();
        for _ in 0..MOST_UNKNOWN_KEYS {
            let refusal = match self.run(&arguments, text.as_bytes()) {
                Err(Failure::Refused(refusal)) => refusal,
                outcome => return outcome,
            };
            let mended = respell::without_unknown_key(&text, &refusal)
                .or_else(|| Some(respell::attributes_for(&text, self.major()?)));
            match mended {
                Some(mended) if mended != text => text = mended,
                _ => return Err(Failure::Refused(refusal)),
            }
        }
        self.run(&arguments, text.as_bytes())
    }

    fn run(&self, arguments: &[String], input: &[u8]) -> Result<Output, Failure> {
        let arguments = self.spelled(arguments);
        match &self.program {
            Program::Llc(path) => {
                let mut command = Command::new(path);
                command.args(arguments);
                self.limits.run(command, input)
            }
            Program::Triton(triton) => triton.run(&self.limits, &arguments, input),
        }
    }

    /// Before 24, no triple names a CPU. `-mcpu` is always given too, so nothing is lost.
    fn spelled(&self, arguments: &[String]) -> Vec<String> {
        let respell = |argument: &String| match argument.strip_prefix("-mtriple=amdgpu") {
            Some(rest) if self.major().is_some_and(|major| major < 24) => {
                let system = rest.find('-').map_or("", |dash| &rest[dash..]);
                format!("-mtriple=amdgcn{system}")
            }
            _ => argument.clone(),
        };
        arguments.iter().map(respell).collect()
    }
}

/// `opt-22` beside `llc-22`, or else `opt` beside the file that it links to.
fn opt_beside(llc: &Path) -> Option<PathBuf> {
    let places = [Some(llc.to_owned()), llc.canonicalize().ok()];
    places.into_iter().flatten().find_map(|path| {
        let suffix = path.file_name()?.to_str()?.strip_prefix("llc")?;
        which::which(path.with_file_name(format!("opt{suffix}"))).ok()
    })
}
