//! Finds the compilers on this machine.

use super::process::Limits;
use super::triton::Triton;
use super::{Cancel, Compiler, Program};
use crate::mir::target::Llvm;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How far past the newest version that mirstep knows an `llc-N` is looked for.
const LATER_VERSIONS: u32 = 4;

/// Whose compiler made a build. Of those with the right version, theirs is taken first.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Maker {
    /// With its release, if that is known.
    Triton(Option<String>),
    Rocm,
    #[default]
    Other,
}

pub struct Search {
    wanted: Llvm,
    maker: Maker,
    limits: Limits,
    /// No Python module is taken from these.
    distrusted: Vec<PathBuf>,
}

impl Search {
    pub fn new(wanted: Llvm, time_limit: Duration, cancel: Cancel) -> Search {
        let limits = Limits {
            time: time_limit,
            cancel,
        };
        let search = Search {
            wanted,
            maker: Maker::Other,
            limits,
            distrusted: Vec::new(),
        };
        search.distrusting(Path::new("."))
    }

    pub fn distrusting(mut self, folder: &Path) -> Search {
        self.distrusted.extend(folder.canonicalize());
        self
    }

    pub fn preferring(mut self, maker: Maker) -> Search {
        self.maker = maker;
        self
    }

    /// The program that `--llc` names.
    pub fn named(&self, path: &Path) -> Result<Compiler> {
        let found = which::which(path)
            .ok()
            .with_context(|| format!("--llc: there is no program at {}", path.display()))?;
        Ok(self.compiler(Program::Llc(found)))
    }

    /// The compilers of one LLVM version, the best first. Each is looked for only when it is asked for.
    fn of_version(&self, major: u32) -> impl Iterator<Item = Compiler> {
        let makers = std::iter::once_with(|| self.makers()).flatten();
        let numbered = std::iter::once_with(move || self.numbered(major)).flatten();
        let others = std::iter::once_with(|| self.unnumbered()).flatten();
        let is_right = move |llc: &Compiler| llc.major() == Some(major);
        makers
            .filter(is_right)
            .chain(numbered)
            .chain(others.filter(is_right))
    }

    /// One compiler for each LLVM version that is installed, the oldest first.
    pub fn installed(&self) -> Vec<Compiler> {
        let known = Llvm::ALL.map(Llvm::number);
        let majors = known[0]..=known[known.len() - 1] + LATER_VERSIONS;
        let mut all = self.makers();
        all.extend(majors.filter_map(|major| self.numbered(major)));
        all.extend(self.unnumbered());
        all.retain(|llc| llc.major().is_some_and(|major| major >= known[0]));
        all.sort_by_key(Compiler::major);
        all.dedup_by_key(|llc| llc.major());
        all
    }

    /// A compiler of this version, or else the nearest. Of two as near, the newer reads more.
    pub fn best(&self, major: u32) -> Option<Compiler> {
        self.of_version(major).next().or_else(|| {
            let newest_first = self.installed().into_iter().rev();
            newest_first.min_by_key(|llc| llc.major().map(|own| own.abs_diff(major)))
        })
    }

    /// The `llc` on `PATH`, however old it is.
    pub fn any(&self) -> Option<Compiler> {
        Some(self.compiler(Program::Llc(self.on_path("llc")?)))
    }

    fn makers(&self) -> Vec<Compiler> {
        match &self.maker {
            Maker::Triton(release) => {
                let is_same = |triton: &Triton| {
                    release
                        .as_ref()
                        .is_none_or(|release| triton.is_of_series(release))
                };
                let triton = self.triton().filter(is_same);
                Vec::from_iter(triton.map(|triton| self.compiler(Program::Triton(triton))))
            }
            Maker::Rocm => self.rocm(),
            Maker::Other => Vec::new(),
        }
    }

    fn numbered(&self, major: u32) -> Option<Compiler> {
        Some(self.compiler(Program::Llc(self.on_path(&format!("llc-{major}"))?)))
    }

    fn unnumbered(&self) -> Vec<Compiler> {
        let mut all = Vec::new();
        all.extend(self.on_path("llc").map(Program::Llc));
        all.extend(self.rocm().into_iter().map(|llc| llc.program));
        all.extend(self.triton().map(Program::Triton));
        all.into_iter()
            .map(|program| self.compiler(program))
            .collect()
    }

    fn rocm(&self) -> Vec<Compiler> {
        let roots = match std::env::var_os("ROCM_PATH") {
            Some(root) => vec![PathBuf::from(root)],
            None => {
                let entries = std::fs::read_dir("/opt").into_iter().flatten().flatten();
                let mut roots: Vec<_> = entries
                    .filter(|entry| entry.file_name().to_string_lossy().starts_with("rocm"))
                    .map(|entry| entry.path())
                    .collect();
                roots.sort();
                roots
            }
        };
        let llc_in = |root: PathBuf| {
            ["llvm/bin/llc", "lib/llvm/bin/llc"]
                .iter()
                .find_map(|place| which::which(root.join(place)).ok())
        };
        roots
            .into_iter()
            .filter_map(llc_in)
            .map(|path| self.compiler(Program::Llc(path)))
            .collect()
    }

    fn triton(&self) -> Option<Triton> {
        let python = self.on_path("python3").or_else(|| self.on_path("python"))?;
        let mut triton = Triton::find(python, &self.distrusted, &self.limits)?;
        triton.is_producer = matches!(self.maker, Maker::Triton(_));
        Some(triton)
    }

    /// An entry of `PATH` such as `.` would find a program that came with the input.
    fn on_path(&self, name: &str) -> Option<PathBuf> {
        let path = std::env::var_os("PATH")?;
        let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
        which::which_in_global(name, std::env::join_paths(folders).ok())
            .ok()?
            .next()
    }

    fn compiler(&self, program: Program) -> Compiler {
        Compiler {
            program,
            wanted: self.wanted,
            version: Default::default(),
            limits: self.limits.clone(),
        }
    }
}
