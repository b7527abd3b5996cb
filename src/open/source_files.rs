//! The kernel's own source, for instructions that have a debug location.

use super::files::read_text;
use crate::analysis::Metadata;
use crate::input::Source;
use crate::mir::Module;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};

/// In bytes. A larger file is no source that anyone wrote.
const LARGEST_SOURCE: u64 = 4 << 20;

/// Reads nothing until it is first asked.
#[derive(Default)]
pub struct SourceFiles {
    metadata: Option<Metadata>,
    texts: FxHashMap<PathBuf, Option<String>>,
}

impl SourceFiles {
    /// `file:line`, and the line itself if the file is on this machine.
    pub fn describe(&mut self, module: &Module, location: &str) -> Option<String> {
        let location = Some(location).filter(|location| !location.is_empty())?;
        let place = self
            .metadata
            .get_or_insert_with(|| Metadata::of(&module.preamble))
            .source_line(location)?;
        let text = self
            .texts
            .entry(Path::new(&place.directory).join(&place.file))
            .or_insert_with_key(|path| {
                path.metadata().ok().filter(|metadata| {
                    metadata.is_file() && (1..=LARGEST_SOURCE).contains(&metadata.len())
                })?;
                Some(Source::new("", read_text(path).ok()?).text.to_string())
            });
        let line = text
            .as_deref()
            .and_then(|text| text.lines().nth(place.line - 1))
            .unwrap_or_default();
        Some(format!("{}:{}  {}", place.file, place.line, line.trim()))
    }
}
