//! What a compiler left on disk: its IR, and from the files beside that, how it was compiled.

mod clang;
mod iree;
mod paired;
mod triton;

use super::files::read_text;
use crate::input::RunLine;
use crate::input::version::{self, Clue, Fit};
use crate::mir::target::Provenance;
use crate::toolchain::{Toolbox, Vendor};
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
    /// Whether its files state how the IR was compiled. Otherwise that is found by reproducing the assembly.
    pub is_recorded: bool,
    /// A sentence for each of its files that is damaged, and so is not used.
    pub damage: Vec<String>,
}

impl Build {
    fn new(producer: Producer, ir: PathBuf, assembly: Option<PathBuf>) -> Build {
        Build {
            producer,
            ir,
            assembly,
            options: Map::new(),
            command: RunLine::default(),
            version: None,
            is_recorded: false,
            damage: Vec::new(),
        }
    }

    /// The build that a file is part of.
    pub fn around(file: &Path) -> Option<Build> {
        let mut build = triton::around(file)
            .or_else(|| iree::around(file))
            .or_else(|| clang::around(file))
            .or_else(|| paired::around(file))?;
        build.read_assembly();
        if matches!(build.producer, Producer::Triton(_)) {
            triton::add_features(&mut build);
        }
        Some(build)
    }

    /// The file to open it by. A `.ll` file would open as IR of its own.
    pub fn entry(&self) -> &Path {
        match &self.assembly {
            Some(assembly) if extension(&self.ir) == "ll" && !self.is_recorded => assembly,
            _ => &self.ir,
        }
    }

    /// A linked folder may lie outside the one that was given, and Triton's hold nothing of the user's.
    pub fn distrust(&self, toolbox: &Toolbox) {
        toolbox.distrust(&self.ir);
        let folder = self.ir.parent().unwrap_or(&self.ir);
        if matches!(self.producer, Producer::Triton(_)) || folder.is_symlink() {
            toolbox.distrust(folder);
        }
    }

    fn read_assembly(&mut self) {
        let Some(path) = self.assembly.clone() else {
            return;
        };
        let assembly = match read_text(&path) {
            Ok(assembly) => assembly,
            Err(error) => return self.set_assembly_aside(format!("{error:#}")),
        };
        let named = self.version.take().or_else(|| version::ident(&assembly));
        // Such as `amdgcn-amd-amdhsa--gfx90a:xnack+`.
        let stated = assembly.split_once(".amdgcn_target \"");
        let target = stated.and_then(|(_, rest)| rest.split(['"', ':']).next());
        if let Some(target) = target
            && let Some(start) = target.find("-gfx")
        {
            let cpu = (target[start + 1..].to_owned(), Provenance::Build);
            self.command.target.cpu.get_or_insert(cpu);
        }
        if is_cut_off(&assembly) {
            self.version = named;
            return self.set_assembly_aside(format!("{} is cut off", path.display()));
        }
        self.version = Fit::of_assembly(&assembly).settle(named);
    }

    fn set_assembly_aside(&mut self, reason: String) {
        self.assembly = None;
        self.damage.push(format!(
            "{reason}, so the figures are those of a new compile, which may differ from the build"
        ));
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

    pub fn vendor(&self) -> Vendor {
        match self {
            Producer::Triton(release) => Vendor::Triton(release.clone()),
            _ => Vendor::Other,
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
        .follow_links(true)
        .min_depth(1)
        .max_depth(DEEPEST + 1)
        .sort_by_file_name();
    let mut builds = Vec::new();
    let mut seen = rustc_hash::FxHashSet::default();
    for entry in entries.into_iter().flatten() {
        let path = entry.path();
        let is_ir = matches!(extension(path), "llir" | "ll" | "bc");
        // Only a build of no known producer is found from its assembly.
        if (is_ir || paired::may_be_assembly(path) && beside(path, "llir").is_none())
            && let Some(build) = Build::around(path)
            && (build.ir == path || !is_ir)
            && seen.insert(build.ir.canonicalize().unwrap_or(build.ir.clone()))
        {
            builds.push(build);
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
        let line = |build: &Build| format!("\n  {}  ({})", build.entry().display(), build.title());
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
             .optimized.ll (from --iree-hal-dump-executable-intermediates-to), clang's .bc (from --save-temps), and any IR \
             beside its assembly"
        ),
    }
}

/// Assembly for HSA ends with its metadata.
fn is_cut_off(assembly: &str) -> bool {
    let is_for_hsa =
        assembly.contains(".amdhsa_code_object_version") || assembly.contains("-amdhsa-");
    let has_code = assembly.contains("s_endpgm") || assembly.contains("s_set");
    !has_code || (is_for_hsa && !assembly.contains(".end_amdgpu_metadata"))
}

fn extension(path: &Path) -> &str {
    let extension = path.extension().and_then(|extension| extension.to_str());
    extension.unwrap_or_default()
}

/// The file with the same stem and another extension, if there is one.
fn beside(file: &Path, extension: &str) -> Option<PathBuf> {
    Some(file.with_extension(extension)).filter(|path| path.is_file())
}
