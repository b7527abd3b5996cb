//! The only module that starts llc. It is started directly, never through a shell.

pub mod assembly;
mod process;

pub use process::{Cancel, Failure};

use crate::mir::TargetRequest;
use crate::mir::target::LLVM_VERSION;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Llc {
    path: PathBuf,
    time_limit: Duration,
    cancel: Cancel,
}

/// How llc is to be told what to compile for.
#[derive(Clone, Debug, Default)]
pub struct Flags(pub Vec<String>);

impl Flags {
    pub fn new(target: &TargetRequest, is_unoptimised: bool) -> Flags {
        let cpu = target.cpu.as_ref().map(|(name, _)| name);
        let options = [
            ("mtriple", target.triple.as_ref()),
            ("mcpu", cpu),
            ("mattr", target.features.as_ref()),
        ];
        let options = options
            .into_iter()
            .filter_map(|(name, value)| Some(format!("-{name}={}", value?)));
        Flags(
            options
                .chain(is_unoptimised.then(|| "-O0".to_owned()))
                .collect(),
        )
    }

    /// Adds what llc needs to have this pass in its pipeline, as `-stop-before` and `-start-after` assume.
    pub fn for_pass(&self, pass: &str) -> Flags {
        let is_global_isel = matches!(pass, "regbankselect" | "aarch64-post-select-optimize");
        Flags(self.with(if is_global_isel {
            &["-global-isel", "-global-isel-abort=1"]
        } else {
            &[]
        }))
    }

    pub fn with(&self, more: &[&str]) -> Vec<String> {
        self.0
            .iter()
            .cloned()
            .chain(more.iter().map(|&flag| flag.to_owned()))
            .collect()
    }
}

impl Llc {
    pub fn find(asked: Option<&Path>, time_limit: Duration, cancel: Cancel) -> Result<Llc> {
        let major = modelled_major();
        let path = match asked {
            Some(path) => {
                which::which(path).ok().with_context(|| format!("--llc: there is no program at {}", path.display()))?
            }
            None => which::which(format!("llc-{major}")).or_else(|_| which::which("llc")).ok().with_context(|| {
                format!(
                    "this needs llc, and neither llc-{major} nor llc is on PATH. Install LLVM {major} \
                     (`apt-get install llvm-{major}` or `brew install llvm@{major}`), or name one with --llc"
                )
            })?,
        };
        Ok(Llc {
            path,
            time_limit,
            cancel,
        })
    }

    pub fn version(&self) -> Result<String, Failure> {
        let banner = self.run(&["--version".to_owned()], &[])?;
        let version = banner
            .split_once("LLVM version ")
            .and_then(|(_, rest)| rest.split_whitespace().next());
        Ok(version.unwrap_or("unknown").to_owned())
    }

    /// A caution if this llc is not the release that mirstep follows.
    pub fn version_caution(&self) -> Option<String> {
        let version = self
            .version()
            .ok()
            .filter(|version| version.split('.').next() != Some(modelled_major()))?;
        Some(format!(
            "{} is LLVM {version}, but mirstep follows {LLVM_VERSION}, so their results may differ",
            self.path.display()
        ))
    }

    /// Compiles LLVM IR, as text or bitcode, to the MIR that a pass would be given.
    pub fn compile_up_to(&self, pass: &str, flags: &Flags, ir: &[u8]) -> Result<String, Failure> {
        self.run(
            &flags
                .for_pass(pass)
                .with(&[&format!("-stop-before={pass}"), "-o", "-"]),
            ir,
        )
    }

    /// Runs one pass on MIR. The pass `none` only prints the MIR again, in llc's own spelling.
    pub fn run_pass(&self, pass: &str, flags: &Flags, mir: &str) -> Result<String, Failure> {
        self.run(
            &flags.with(&["-x", "mir", &format!("-run-pass={pass}"), "-o", "-"]),
            mir.as_bytes(),
        )
    }
}

fn modelled_major() -> &'static str {
    LLVM_VERSION.split('.').next().unwrap_or_default()
}
