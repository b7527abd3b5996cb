//! Which files of a tree hold code, and what Triton says of them.

use super::{Problem, ProblemKind};
use crate::open::files::read_text;
use anyhow::Result;
use rustc_hash::FxHashSet;
use serde_json::{Map, Value as Json};
use std::path::{Path, PathBuf};

const AMDGPU_ASSEMBLY: [&str; 2] = ["amdgcn", "rocmasm"];
const CODE_OBJECTS: [&str; 2] = ["hsaco", "co"];
/// These may as well be for the host, or no code at all.
const OTHER_TEXTS: [&str; 8] = ["s", "S", "asm", "isa", "dis", "disasm", "objdump", "txt"];

pub struct Source {
    pub path: PathBuf,
    /// It was named, or its name says so.
    pub must_hold_code: bool,
}

fn extension(path: &Path) -> &str {
    path.extension()
        .and_then(|extension| extension.to_str())
        .unwrap_or_default()
}

/// Whether its name is that of assembly or of a code object.
pub fn is_surveyed(path: &Path) -> bool {
    [&AMDGPU_ASSEMBLY[..], &CODE_OBJECTS, &OTHER_TEXTS]
        .iter()
        .any(|kinds| kinds.contains(&extension(path)))
}

/// Whether a folder holds any file that may be assembly or a code object.
pub fn has_code(folder: &Path) -> bool {
    let sources = sources_in(folder, &mut Vec::new());
    sources
        .iter()
        .any(|source| extension(&source.path) != "txt")
}

/// In the order of their names. A code object is left out where its assembly is beside it.
pub fn sources_in(root: &Path, problems: &mut Vec<Problem>) -> Vec<Source> {
    if !root.is_dir() {
        return vec![Source {
            path: root.to_owned(),
            must_hold_code: true,
        }];
    }
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(root)
        .follow_links(true)
        .sort_by_file_name()
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                if is_surveyed(entry.path()) || matches!(extension(entry.path()), "llir" | "ptx") {
                    files.push(entry.into_path());
                }
            }
            Ok(_) => {}
            // What such a link leads to is being read already.
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => problems.push(Problem {
                file: error.path().unwrap_or(root).to_owned(),
                kind: ProblemKind::Unreadable(
                    error
                        .into_io_error()
                        .map_or_else(|| anyhow::anyhow!("it cannot be listed"), Into::into),
                ),
            }),
        }
    }

    let all = FxHashSet::from_iter(files.iter().map(|file| file.as_os_str()));
    let mut sources = Vec::new();
    for file in &files {
        let has = |kinds: &[&str]| {
            kinds
                .iter()
                .any(|kind| all.contains(file.with_extension(kind).as_os_str()))
        };
        match extension(file) {
            "ptx" => {}
            "llir" if has(&["amdgcn", "hsaco", "ptx"]) => {}
            "llir" => problems.push(Problem {
                file: file.clone(),
                kind: ProblemKind::NoAssembly,
            }),
            kind if CODE_OBJECTS.contains(&kind) && has(&["amdgcn", "rocmasm", "s"]) => {}
            kind => sources.push(Source {
                path: file.clone(),
                must_hold_code: !OTHER_TEXTS.contains(&kind),
            }),
        }
    }
    sources
}

/// The `.json` beside Triton's assembly or code object. Empty where there is none.
pub fn triton_options(file: &Path) -> Result<Map<String, Json>> {
    let path = file.with_extension("json");
    if !matches!(extension(file), "amdgcn" | "hsaco") || !path.is_file() {
        return Ok(Map::new());
    }
    Ok(serde_json::from_str(&read_text(&path)?)?)
}
