//! The kernel's own source, for instructions that have a debug location.

use super::files::read_text;
use crate::analysis::SourceLine;
use crate::input::Source;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// In bytes. A larger file is no source that anyone wrote.
const LARGEST_SOURCE: u64 = 4 << 20;

pub struct SourceFile {
    /// Where it was found, which may not be where it was compiled.
    pub path: PathBuf,
    pub lines: Vec<String>,
}

/// Reads nothing until it is first asked.
pub struct SourceFiles {
    /// The input's.
    folder: PathBuf,
    /// By the path that the debug information gives.
    known: Mutex<FxHashMap<PathBuf, Option<Arc<SourceFile>>>>,
}

impl SourceFiles {
    pub fn beside(input: &Path) -> SourceFiles {
        SourceFiles {
            folder: input.parent().unwrap_or(input).to_owned(),
            known: Mutex::default(),
        }
    }

    pub fn file_of(&self, place: &SourceLine) -> Option<Arc<SourceFile>> {
        let stated = Path::new(&place.directory).join(&place.file);
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known
            .entry(stated)
            .or_insert_with_key(|stated| self.candidates(stated).into_iter().find_map(read));
        found.clone()
    }

    /// `file:line`, and the line itself if the file is on this machine.
    pub fn describe(&self, place: &SourceLine) -> String {
        let file = self.file_of(place);
        match file
            .as_ref()
            .and_then(|file| file.lines.get(place.line - 1))
        {
            Some(line) => format!("{place}  {}", line.trim()),
            None => place.to_string(),
        }
    }

    /// Where it is said to be, and then where it would be if it had been moved with the build.
    fn candidates(&self, stated: &Path) -> Vec<PathBuf> {
        let mut paths = vec![
            self.folder.join(stated),
            self.folder.join("..").join(stated),
            stated.to_owned(),
        ];
        paths.extend(stated.file_name().map(|name| self.folder.join(name)));
        paths
    }
}

fn read(path: PathBuf) -> Option<Arc<SourceFile>> {
    let metadata = path.metadata().ok()?;
    if !metadata.is_file() || !(1..=LARGEST_SOURCE).contains(&metadata.len()) {
        return None;
    }
    let source = Source::new("", read_text(&path).ok()?);
    Some(Arc::new(SourceFile {
        path: path.canonicalize().ok()?,
        lines: source.text.lines().map(str::to_owned).collect(),
    }))
}
