//! Finds the compilers on this machine.

use super::triton::Triton;
use super::trust::Distrusted;
use super::{Compiler, Program};
use crate::mir::target::Llvm;
use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// How far past the newest version that mirstep knows an `llc-N` is looked for.
const LATER_VERSIONS: u32 = 4;

/// Whose compiler made a build. Theirs is taken first.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Vendor {
    /// With its release, if that is known.
    Triton(Option<String>),
    Rocm,
    #[default]
    Other,
}

/// Each compiler is looked for, and asked its version, once.
#[derive(Debug, Default)]
pub struct Toolbox(Mutex<Found>);

#[derive(Debug, Default)]
struct Found {
    distrusted: Distrusted,
    llcs: FxHashMap<PathBuf, Compiler>,
    triton: Arc<OnceLock<Option<Arc<Triton>>>>,
}

impl Toolbox {
    fn found(&self) -> MutexGuard<'_, Found> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// From now on, no code is taken from under this folder, or from beside this file.
    pub fn distrust(&self, input: &Path) {
        let mut found = self.found();
        if found.distrusted.add(input) {
            found.triton = Arc::default();
        }
    }

    /// The program that `--llc` names.
    pub fn named(&self, path: &Path) -> Result<Compiler> {
        let found = which::which(path)
            .ok()
            .with_context(|| format!("--llc: there is no program at {}", path.display()))?;
        Ok(self.llc(found))
    }

    /// One compiler for each LLVM version that is installed, the oldest first.
    pub fn installed(&self, vendor: &Vendor) -> Vec<Compiler> {
        let oldest = Llvm::OLDEST.number();
        let majors = oldest..=Llvm::NEWEST.number() + LATER_VERSIONS;
        let mut all = self.of_vendor(vendor);
        all.extend(majors.filter_map(|major| self.numbered(major)));
        all.extend(self.unnumbered());
        all.retain(|compiler| compiler.major().is_some_and(|major| major >= oldest));
        all.sort_by_key(Compiler::major);
        all.dedup_by_key(|compiler| compiler.major());
        all
    }

    /// A compiler of this version, or else the nearest. Of two as near, the newer reads more.
    pub fn best(&self, major: u32, vendor: &Vendor) -> Option<Compiler> {
        let is_right = |compiler: &Compiler| compiler.major() == Some(major);
        // A release of Triton only suggests a version. The LLVM that is in it knows better.
        let is_the_producer = matches!(vendor, Vendor::Triton(Some(_)));
        let mut own = self.of_vendor(vendor).into_iter();
        own.find(|compiler| is_the_producer || is_right(compiler))
            .or_else(|| self.numbered(major))
            .or_else(|| self.unnumbered().into_iter().find(is_right))
            .or_else(|| {
                let newest_first = self.installed(vendor).into_iter().rev();
                newest_first.min_by_key(|compiler| compiler.major().map(|own| own.abs_diff(major)))
            })
    }

    /// The `llc` on `PATH`, however old it is.
    pub fn any(&self) -> Option<Compiler> {
        Some(self.llc(self.on_path("llc")?))
    }

    pub fn of_vendor(&self, vendor: &Vendor) -> Vec<Compiler> {
        match vendor {
            Vendor::Triton(release) => {
                let mut own = Vec::new();
                if let Some(triton) = self.triton()
                    && release
                        .as_ref()
                        .is_none_or(|made| triton.is_of_series(made))
                {
                    own.push(Compiler::new(Program::Triton(triton)));
                }
                own
            }
            Vendor::Rocm => self.rocm(),
            Vendor::Other => Vec::new(),
        }
    }

    fn numbered(&self, major: u32) -> Option<Compiler> {
        Some(self.llc(self.on_path(&format!("llc-{major}"))?))
    }

    fn unnumbered(&self) -> Vec<Compiler> {
        let mut all = Vec::from_iter(self.any());
        all.extend(self.rocm());
        if let Some(triton) = self.triton() {
            let program = if triton.stands_in_for_llc() {
                Program::TritonsCore(triton)
            } else {
                Program::Triton(triton)
            };
            all.push(Compiler::new(program));
        }
        all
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
        let mut all = Vec::new();
        for root in roots {
            let mut places = ["llvm/bin/llc", "lib/llvm/bin/llc"].iter();
            if let Some(path) = places.find_map(|place| which::which(root.join(place)).ok())
                && !self.found().distrusted.is_under_input(&path)
            {
                all.push(self.llc(path));
            }
        }
        all
    }

    fn triton(&self) -> Option<Arc<Triton>> {
        let (answer, distrusted) = {
            let found = self.found();
            (found.triton.clone(), found.distrusted.clone())
        };
        let find = || {
            let python = self.on_path("python3").or_else(|| self.on_path("python"))?;
            Triton::find(python, &distrusted).map(Arc::new)
        };
        answer.get_or_init(find).clone()
    }

    /// An entry of `PATH` such as `.` would find a program that came with the input.
    fn on_path(&self, name: &str) -> Option<PathBuf> {
        let path = std::env::var_os("PATH")?;
        let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
        let mut programs = which::which_in_global(name, std::env::join_paths(folders).ok()).ok()?;
        programs.find(|program| !self.found().distrusted.is_under_input(program))
    }

    fn llc(&self, path: PathBuf) -> Compiler {
        let mut found = self.found();
        let entry = found.llcs.entry(path);
        entry
            .or_insert_with_key(|path| Compiler::new(Program::Llc(path.clone())))
            .clone()
    }
}
