use crate::compile::{Memory, Session};
use crate::mir::target::Llvm;
use crate::toolchain::{Cancel, Compiler, Limits, Toolbox, Vendor};
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// How an input is to be read and run.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Input")]
pub struct Options {
    /// The pass to run [default: chosen by the target and the function's properties]
    #[arg(long, value_name = "NAME")]
    pub pass: Option<String>,
    /// Only this function, by its symbol or its C++ name
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// Reverse a verdict, by its id in `mirstep trace`; may be repeated
    #[arg(long = "flip", value_name = "ID")]
    pub flips: Vec<String>,
    /// The version of LLVM to follow, 19 to 24 [default: the one that the input shows, or else 22]
    #[arg(long, value_name = "VERSION")]
    pub llvm: Option<Llvm>,
    /// Target triple [default: from the RUN line or the IR module]
    #[arg(long, value_name = "TRIPLE")]
    pub mtriple: Option<String>,
    /// Architecture, which replaces only the first part of the triple
    #[arg(long, value_name = "ARCH")]
    pub march: Option<String>,
    /// CPU, unless a function names its own [default: from the RUN line]
    #[arg(long, value_name = "CPU")]
    pub mcpu: Option<String>,
    /// Features, such as +wavefrontsize64 [default: from the RUN line]
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    pub mattr: Vec<String>,
    /// Optimisation level; 0 skips the M0 phase [default: from the RUN line or the build]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=3))]
    pub level: Option<u8>,
    /// A code-generation flag for the compiler, such as -amdgpu-mfma-vgpr-form=0; may be repeated
    #[arg(long = "llc-flag", value_name = "FLAG", allow_hyphen_values = true)]
    pub llc_flags: Vec<String>,
    /// When FILE is a lit log: the test that failed, to open at the failing function
    #[arg(long, value_name = "FILE")]
    pub test: Option<PathBuf>,
    /// The llc to use where one is needed [default: the input's version, from PATH, ROCm or Triton]
    #[arg(long, value_name = "PATH")]
    pub llc: Option<PathBuf>,
    /// Stop a run of llc that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_LLC_TIMEOUT)]
    pub llc_timeout: u64,
    /// Stops every llc that is found through these options.
    #[arg(skip)]
    pub cancel: Cancel,
    /// Shared by every clone, so that no compile is run twice.
    #[arg(skip)]
    pub memory: Arc<Memory>,
    #[arg(skip)]
    pub foresight: Foresight,
}

/// What is compiled of a build while its instructions are selected, since the command will need it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Foresight {
    /// Opening then warns if that is not the build's own assembly.
    #[default]
    Assembly,
    /// For a command that follows the compile, and itself says whether the build is reproduced.
    Dumps,
    /// The same, for one that needs the assembly first.
    QuietAssembly,
    /// The same, for one that cannot wait.
    Nothing,
}

const DEFAULT_LLC_TIMEOUT: u64 = 120;

impl Default for Options {
    fn default() -> Options {
        Options {
            pass: None,
            function: None,
            flips: Vec::new(),
            llvm: None,
            mtriple: None,
            march: None,
            mcpu: None,
            mattr: Vec::new(),
            level: None,
            llc_flags: Vec::new(),
            test: None,
            llc: None,
            cancel: Cancel::default(),
            memory: Arc::default(),
            foresight: Foresight::default(),
            llc_timeout: DEFAULT_LLC_TIMEOUT,
        }
    }
}

impl Options {
    pub fn session(&self) -> Session {
        let limits = Limits {
            time: Duration::from_secs(self.llc_timeout),
            cancel: self.cancel.clone(),
        };
        Session::new(self.memory.clone(), limits)
    }

    pub fn toolbox(&self) -> &Toolbox {
        &self.memory.toolbox
    }

    /// For work that has no input yet. `Input::find_llc` knows which version is needed.
    pub fn find_llc(&self) -> Result<Compiler> {
        self.find_llc_for(self.llvm.unwrap_or(Llvm::DEFAULT))
    }

    pub fn find_llc_for(&self, llvm: Llvm) -> Result<Compiler> {
        let toolbox = self.toolbox();
        if let Some(path) = &self.llc {
            return toolbox.named(path);
        }
        let install = if llvm.is_snapshot() {
            "Run mirstep where python3 imports Triton".to_owned()
        } else {
            format!(
                "Install LLVM {llvm} (`apt-get install llvm-{llvm}` or `brew install llvm@{llvm}`)"
            )
        };
        let found = toolbox.best(llvm.number(), &Vendor::Other);
        found.or_else(|| toolbox.any()).with_context(|| {
            format!("this needs llc, and neither llc-{llvm} nor llc is on PATH. {install}, or name one with --llc")
        })
    }
}
