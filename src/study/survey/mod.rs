//! The figures of every kernel under some paths, from what their compilers left. Nothing is compiled.

pub mod changes;
mod pairing;
mod sources;

pub use changes::{Change, Figure, Verdict};
pub use pairing::{Pair, Pairing};
pub use sources::{has_code, is_surveyed};

use crate::open::{files::read_within_limit, triton_dispatch};
use crate::pipeline::assembly::{Dispatch, Figures, Flaw, Listing};
use crate::pipeline::code_object;
use crate::toolchain::Disassembler;
use anyhow::{Result, ensure};
use rayon::prelude::*;
use sources::{Source, sources_in};
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Survey {
    /// The worst first.
    pub rows: Vec<Row>,
    pub problems: Vec<Problem>,
}

/// A kernel, or another function that has a loop.
#[derive(Clone)]
pub struct Row {
    /// The assembly or the code object.
    pub file: PathBuf,
    pub figures: Figures,
}

pub struct Problem {
    pub file: PathBuf,
    pub kind: ProblemKind,
}

pub enum ProblemKind {
    Unreadable(anyhow::Error),
    NoAmdgpuCode,
    /// It is cut off between functions, or after them.
    LacksItsEnd,
    /// Triton left IR, and stopped.
    NoAssembly,
    /// Its rows lack what is given at launch.
    DamagedOptions(anyhow::Error),
    /// Its rows lack their loops.
    NotDisassembled(anyhow::Error),
    Flawed {
        function: String,
        flaw: Flaw,
    },
}

pub struct Surveyor {
    pub disassembler: Disassembler,
    /// For a text that names none, as `llvm-objdump`'s does not.
    pub cpu: Option<String>,
}

impl Surveyor {
    pub fn survey(&self, paths: &[PathBuf]) -> Survey {
        let mut survey = Survey::default();
        let mut sources = Vec::new();
        for path in paths {
            sources.extend(sources_in(path, &mut survey.problems));
        }
        let parts: Vec<_> = sources.par_iter().map(|source| self.read(source)).collect();
        for part in parts {
            survey.rows.extend(part.rows);
            survey.problems.extend(part.problems);
        }
        survey.rows.sort_by_cached_key(|row| Reverse(row.badness()));
        survey
    }

    fn read(&self, source: &Source) -> Survey {
        let mut survey = Survey::default();
        match self.read_into(&source.path, &mut survey) {
            Err(error) => survey.note(&source.path, ProblemKind::Unreadable(error)),
            Ok(0) if source.must_hold_code => survey.note(&source.path, ProblemKind::NoAmdgpuCode),
            Ok(_) => {}
        }
        survey
    }

    /// Returns how many functions the file has.
    fn read_into(&self, path: &Path, survey: &mut Survey) -> Result<usize> {
        let bytes = bytes_at(path)?;
        let dispatch = match sources::triton_options(path) {
            Ok(options) => triton_dispatch(&options),
            Err(error) => {
                survey.note(
                    &path.with_extension("json"),
                    ProblemKind::DamagedOptions(error),
                );
                Dispatch::default()
            }
        };
        if !code_object::is_code_object(&bytes) {
            let text = encoding_rs::UTF_8.decode(&bytes).0;
            let mut listing = Listing::of(&text);
            if !listing.is_amdgpu() {
                return Ok(0);
            }
            listing.target.cpu = listing.target.cpu.or_else(|| self.cpu.clone());
            let functions = listing.figures(dispatch);
            if listing.lacks_its_end() && functions.iter().all(|(_, flaw)| flaw.is_none()) {
                survey.note(path, ProblemKind::LacksItsEnd);
            }
            return Ok(survey.add(path, functions));
        }
        let mut functions = 0;
        for object in code_object::read(&bytes)? {
            let text = self
                .disassembler
                .disassemble(object.elf, object.target.cpu.as_deref())
                .unwrap_or_else(|error| {
                    survey.note(path, ProblemKind::NotDisassembled(error));
                    String::new()
                });
            let mut listing = Listing::of(&text);
            listing.target = object.target;
            listing.target.cpu = listing.target.cpu.or_else(|| self.cpu.clone());
            listing.kernels = object.kernels;
            functions += survey.add(path, listing.figures(dispatch));
        }
        Ok(functions)
    }
}

/// `-` is standard input.
fn bytes_at(path: &Path) -> Result<Vec<u8>> {
    if path == Path::new("-") {
        return read_within_limit(std::io::stdin().lock(), 0);
    }
    let file = std::fs::File::open(path)?;
    let bytes = read_within_limit(&file, file.metadata()?.len())?;
    ensure!(!bytes.is_empty(), "it is empty");
    Ok(bytes)
}

impl Survey {
    fn note(&mut self, file: &Path, kind: ProblemKind) {
        self.problems.push(Problem {
            file: file.to_owned(),
            kind,
        });
    }

    fn add(&mut self, file: &Path, functions: Vec<(Figures, Option<Flaw>)>) -> usize {
        let count = functions.len();
        for (figures, flaw) in functions {
            if let Some(flaw) = flaw {
                let function = figures.name.clone();
                self.note(file, ProblemKind::Flawed { function, flaw });
            }
            let is_of_interest = figures.resources.is_kernel || !figures.loops.is_empty();
            if is_of_interest && flaw != Some(Flaw::CutOff) {
                self.rows.push(Row {
                    file: file.to_owned(),
                    figures,
                });
            }
        }
        count
    }
}

impl Row {
    /// A kernel that cannot be launched, then by scratch accesses in loops, by scratch at all, by bank moves in the
    /// hottest loop, by waterfall loops, and by low occupancy.
    pub fn badness(&self) -> impl Ord + use<> {
        let figures = &self.figures;
        (
            figures.waves() == Some(0),
            figures
                .in_loops(|found| found.scratch_accesses)
                .unwrap_or(0),
            figures.resources.scratch_bytes.unwrap_or(0),
            figures.hottest_loop().map_or(0, |found| found.bank_moves),
            figures
                .in_loops(|found| found.is_waterfall.into())
                .unwrap_or(0),
            Reverse(figures.waves().unwrap_or(u32::MAX)),
        )
    }
}
