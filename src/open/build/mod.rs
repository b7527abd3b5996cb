//! What a compiler left on disk: its IR, and from the files beside that, how it was compiled.

mod clang;
mod iree;
mod triton;

use super::files::read_text;
use crate::input::RunLine;
use crate::input::version::{Clue, Fit};
use crate::mir::target::Provenance;
use crate::toolchain::Maker;
use anyhow::{Result, bail};
use serde_json::{Map, Value as Json};
use std::path::{Path, PathBuf};

/// How many folders down builds are looked for. `~/.triton` has them three down.
const DEEPEST: usize = 3;
const MOST_LISTED: usize = 30;

#[derive(Clone, Debug, PartialEq)]
pub enum Producer {
    /// With its release, if the folder says.
    Triton(Option<String>),
    Iree,
    Clang,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Build {
    pub producer: Producer,
    pub ir: PathBuf,
    /// The assembly that was shipped.
    pub assembly: Option<PathBuf>,
    /// The options that the producer recorded, by its own names.
    pub options: Map<String, Json>,
    /// The llc command that does what the producer did.
    pub command: RunLine,
    pub version: Option<Clue>,
}

impl Build {
    /// The build that a file is part of.
    pub fn around(file: &Path) -> Option<Build> {
        let mut build = triton::around(file)
            .or_else(|| iree::around(file))
            .or_else(|| clang::around(file))?;
        if let Some(assembly) = build.shipped() {
            build.learn_from(&assembly);
        }
        Some(build)
    }

    fn learn_from(&mut self, assembly: &str) {
        self.version = Fit::of_assembly(assembly).settle(self.version.take());
        // Such as `amdgcn-amd-amdhsa--gfx90a:xnack+`.
        let stated = assembly.split_once(".amdgcn_target \"");
        let target = stated.and_then(|(_, rest)| rest.split(['"', ':']).next());
        if let Some(start) = target.and_then(|target| target.find("-gfx"))
            && let Some(target) = target
        {
            let cpu = (target[start + 1..].to_owned(), Provenance::Build);
            self.command.target.cpu.get_or_insert(cpu);
        }
    }

    pub fn shipped(&self) -> Option<String> {
        read_text(self.assembly.as_ref()?).ok()
    }

    /// The first number of its LLVM version.
    pub fn major(&self) -> Option<u32> {
        Some(self.version.as_ref()?.major)
    }

    pub fn name(&self) -> String {
        let file = self.ir.file_name().unwrap_or_default().to_string_lossy();
        file.split('.').next().unwrap_or_default().to_owned()
    }

    /// Such as "matmul · gfx950 · Triton 3.9.0".
    pub fn title(&self) -> String {
        let mut parts = vec![self.name()];
        parts.extend(self.command.target.cpu.clone().map(|(cpu, _)| cpu));
        parts.extend(self.producer.name());
        parts.join(" · ")
    }
}

impl Producer {
    pub fn name(&self) -> Option<String> {
        Some(match self {
            Producer::Triton(Some(release)) => format!("Triton {release}"),
            Producer::Triton(None) => "Triton".to_owned(),
            Producer::Iree => "IREE".to_owned(),
            Producer::Clang => "clang".to_owned(),
            Producer::Unknown => return None,
        })
    }

    pub fn maker(&self) -> Maker {
        match self {
            Producer::Triton(release) => Maker::Triton(release.clone()),
            _ => Maker::Other,
        }
    }

    /// How to get the MIR from the user's own compiler.
    pub fn dump_command(&self, pass: &str) -> String {
        match self {
            Producer::Triton(_) => {
                "TRITON_ALWAYS_COMPILE=1 LLVM_IR_ENABLE_DUMP=1 python3 KERNEL.py 2> dump.log"
                    .to_owned()
            }
            Producer::Iree => format!("iree-compile FLAGS --print-before={pass} 2> dump.log"),
            Producer::Clang => format!("clang FLAGS -mllvm -print-before={pass} 2> dump.log"),
            Producer::Unknown => format!("llc FLAGS -print-before={pass} FILE 2> dump.log"),
        }
    }
}

/// Every build in a folder and those below it, the newest first. A file has none.
pub fn builds_in(folder: &Path) -> Vec<Build> {
    let entries = walkdir::WalkDir::new(folder)
        .min_depth(1)
        .max_depth(DEEPEST + 1)
        .sort_by_file_name();
    let mut builds = Vec::new();
    for entry in entries.into_iter().flatten() {
        if matches!(extension(entry.path()), "llir" | "ll" | "bc") {
            let build = Build::around(entry.path()).or_else(|| clang::with_assembly(entry.path()));
            builds.extend(build.filter(|build| build.ir == entry.path()));
        }
    }
    let written = |build: &Build| build.ir.metadata().and_then(|file| file.modified()).ok();
    builds.sort_by_cached_key(|build| std::cmp::Reverse(written(build)));
    builds
}

/// The one build in a folder, or the one of a function.
pub fn only_build_in(folder: &Path, function: Option<&str>) -> Result<Build> {
    let mut builds = builds_in(folder);
    let is_wanted = |build: &Build| Some(build.name().as_str()) == function;
    if builds.iter().any(is_wanted) {
        builds.retain(is_wanted);
    }
    let folder = folder.display();
    if builds.len() > 1 {
        let line = |build: &Build| format!("\n  {}  ({})", build.ir.display(), build.title());
        let mut list: String = builds.iter().take(MOST_LISTED).map(line).collect();
        if builds.len() > MOST_LISTED {
            list += &format!("\n  and {} older ones", builds.len() - MOST_LISTED);
        }
        bail!("{folder} holds {} builds; name one:{list}", builds.len());
    }
    match builds.pop() {
        Some(build) => Ok(build),
        None => bail!(
            "{folder} is a folder, and holds no build for AMDGPU. mirstep looked for Triton's .llir, IREE's \
             .optimized.ll (from --iree-hal-dump-executable-intermediates-to) and clang's .bc (from --save-temps)"
        ),
    }
}

fn extension(path: &Path) -> &str {
    let extension = path.extension().and_then(|extension| extension.to_str());
    extension.unwrap_or_default()
}

/// The file with the same stem and another extension, if there is one.
fn beside(file: &Path, extension: &str) -> Option<PathBuf> {
    Some(file.with_extension(extension)).filter(|path| path.is_file())
}
