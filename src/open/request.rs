//! Settles the target, the flags and the version from the options and from what the input says.

use super::Options;
use crate::input::RunLine;
use crate::input::codegen::Codegen;
use crate::input::version::Clue;
use crate::mir::target::{Llvm, Provenance, VersionSource};
use crate::mir::{Diagnostic, TargetRequest};
use crate::passes::Settings;

#[derive(Clone)]
pub struct Request {
    pub target: TargetRequest,
    pub settings: Settings,
    pub codegen: Codegen,
    pub version_source: VersionSource,
    /// The version that the input shows, which mirstep may not know. `--llvm` overrules it.
    pub clue: Option<Clue>,
    pub warnings: Vec<Diagnostic>,
    /// Warnings that the code is not that of the compile in question. A note has those in its verdict.
    pub departures: Vec<String>,
}

impl Request {
    /// Each option replaces its counterpart in the RUN line.
    pub fn new(run_line: RunLine, clue: Option<Clue>, options: &Options) -> Request {
        let mut target = run_line.target;
        if let Some(triple) = &options.mtriple {
            target.triple = Some(triple.clone());
        }
        if let Some(name) = &options.mcpu {
            target.cpu = Some((name.clone(), Provenance::CommandLine));
        }
        if !options.mattr.is_empty() {
            target.features = Some(options.mattr.join(","));
        }
        // Whoever names a target is writing their own llc command, so the RUN line's -O0 is not theirs.
        let names_target =
            options.mtriple.is_some() || options.mcpu.is_some() || !options.mattr.is_empty();
        let is_unoptimised = match options.level {
            Some(level) => level == 0,
            None => run_line.is_unoptimised && !names_target,
        };
        let mut codegen = run_line.codegen;
        if let Some(level) = options.level {
            codegen.level = Some(level).filter(|&level| level > 0);
        }
        for flag in &options.llc_flags {
            codegen.add(flag);
        }

        target.llvm = options.llvm;
        let version_source = match options.llvm {
            Some(_) => VersionSource::Asked,
            None => VersionSource::Default,
        };
        let mut request = Request {
            target,
            settings: Settings {
                is_unoptimised,
                flips: options.flips.clone(),
                ..Settings::default()
            },
            codegen,
            version_source,
            clue: clue.filter(|_| options.llvm.is_none()),
            warnings: Vec::new(),
            departures: Vec::new(),
        };
        if let Some(clue) = request.clue.clone() {
            request.follow(&clue);
        }
        request
    }

    /// Takes the nearest version that mirstep knows.
    pub fn follow(&mut self, Clue { major, reason }: &Clue) {
        let llvm = Llvm::nearest(*major);
        self.target.llvm = Some(llvm);
        self.version_source = VersionSource::Evidence(if llvm.number() == *major {
            reason.clone()
        } else {
            format!("nearest to {major}, {reason}")
        });
    }

    pub fn warn(&mut self, message: String) {
        self.warnings.push(Diagnostic::general(message));
    }

    pub fn llvm(&self) -> Llvm {
        self.target.llvm.unwrap_or(Llvm::DEFAULT)
    }

    /// The first number of the LLVM version whose compiler is needed.
    pub fn wanted_major(&self) -> u32 {
        let shown = self.clue.as_ref().map(|clue| clue.major);
        shown.unwrap_or(self.llvm().number())
    }

    /// For input from a version that mirstep has no model of.
    pub fn unknown_version(&self) -> Option<Diagnostic> {
        let Clue { major, reason } = self.clue.as_ref()?;
        let llvm = Llvm::nearest(*major);
        (llvm.number() != *major && llvm == self.llvm()).then(|| {
            Diagnostic::general(format!(
                "this is from LLVM {major} ({reason}), which mirstep does not know; the pass is run as {}",
                llvm.number()
            ))
        })
    }
}
