//! Finds compilers and starts them, directly and never through a shell. It knows nothing of inputs.
//!
//! A `Compiler` is whatever takes llc's options: an llc, or an LLVM inside Triton.

mod failure;
mod flags;
mod objdump;
mod process;
mod search;
pub mod signals;
mod triton;
mod trust;

pub use failure::{Complaint, Failure, Objection};
pub use flags::Flags;
pub use objdump::Disassembler;
pub use process::{Cancel, Limits, Output};
pub use search::{Toolbox, Vendor};
pub use triton::series;

use crate::mir::target::Llvm;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use triton::Triton;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Program {
    Llc(PathBuf),
    /// Through the calls that Triton itself makes. Those take only IR.
    Triton(Arc<Triton>),
    /// The LLVM in `libtriton.so`, driven as llc would drive it.
    TritonsCore(Arc<Triton>),
}

#[derive(Clone, Debug)]
pub struct Compiler {
    program: Program,
    /// Asking takes a process, so it is done once, and only if need be.
    version: Arc<OnceLock<Option<String>>>,
}

impl PartialEq for Compiler {
    fn eq(&self, other: &Compiler) -> bool {
        self.program == other.program
    }
}

impl Eq for Compiler {}

impl Hash for Compiler {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.program.hash(state);
    }
}

impl Compiler {
    fn new(program: Program) -> Compiler {
        Compiler {
            program,
            version: Arc::default(),
        }
    }

    /// Such as `22.1.8` or `24.0.0git`.
    pub fn version(&self) -> Option<&str> {
        let ask = || match &self.program {
            Program::Triton(triton) | Program::TritonsCore(triton) => triton.llvm_version.clone(),
            Program::Llc(path) => {
                let mut command = Command::new(path);
                command.arg("--version");
                let banner = Limits::for_a_question().run(command, &[]).ok()?.stdout;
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

    /// Such as "llc 22.1.8" or "Triton 3.9.0". Where a Triton holds two LLVMs, each has a name of its own.
    pub fn name(&self) -> String {
        match (&self.program, self.version()) {
            (Program::TritonsCore(triton), _) if triton.has_second_llvm => {
                let revision = triton.revision.as_deref().unwrap_or("core");
                format!("LLVM {revision} in Triton {}", triton.release)
            }
            (Program::Triton(triton) | Program::TritonsCore(triton), _) => {
                format!("Triton {}", triton.release)
            }
            (Program::Llc(_), Some(version)) => format!("llc {version}"),
            (Program::Llc(path), None) => path.display().to_string(),
        }
    }

    /// The release of Triton, if this is an LLVM of its.
    pub fn triton_release(&self) -> Option<&str> {
        match &self.program {
            Program::Triton(triton) | Program::TritonsCore(triton) => Some(&triton.release),
            Program::Llc(_) => None,
        }
    }

    /// The compiler that takes MIR in this one's place. From Triton 3.9 on, that is another LLVM.
    pub fn for_mir(&self) -> Compiler {
        match &self.program {
            Program::Triton(triton) => Compiler::new(Program::TritonsCore(triton.clone())),
            _ => self.clone(),
        }
    }

    /// A caution if the pass is run as another version than this compiler's.
    pub fn version_caution(&self, run_as: Llvm) -> Option<String> {
        if self.major()? == run_as.number() {
            return None;
        }
        let name = match &self.program {
            Program::Llc(path) => path.display().to_string(),
            _ => self.name(),
        };
        Some(format!(
            "{name} is LLVM {}, but the pass is run as LLVM {run_as}, so their results may differ",
            self.version()?
        ))
    }

    pub fn has_opt(&self) -> bool {
        self.opt().is_some()
    }

    /// `opt-22` beside `llc-22`, or else `opt` beside the file that it links to.
    fn opt(&self) -> Option<PathBuf> {
        let Program::Llc(llc) = &self.program else {
            return None;
        };
        let beside = |path: &Path| {
            let suffix = path.file_name()?.to_str()?.strip_prefix("llc")?;
            which::which(path.with_file_name(format!("opt{suffix}"))).ok()
        };
        beside(llc).or_else(|| beside(&llc.canonicalize().ok()?))
    }

    pub fn run_opt(
        &self,
        arguments: &[String],
        input: &[u8],
        limits: &Limits,
    ) -> Result<Output, Failure> {
        let Some(opt) = self.opt() else {
            let reason = format!("there is no opt beside {}", self.name());
            return Err(Failure::NotRun(reason));
        };
        let mut command = Command::new(opt);
        command.args(self.spelled(arguments));
        limits.run(command, input)
    }

    pub fn run(
        &self,
        arguments: &[String],
        input: &[u8],
        limits: &Limits,
    ) -> Result<Output, Failure> {
        let arguments = self.spelled(arguments);
        match &self.program {
            Program::Llc(path) => {
                let mut command = Command::new(path);
                command.args(arguments);
                limits.run(command, input)
            }
            Program::Triton(triton) => triton.run_as_itself(&arguments, input, limits),
            Program::TritonsCore(triton) => triton.run_as_llc(&arguments, input, limits),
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
