//! From an instruction's debug location to a place in the kernel's source.

use crate::mir::{Function, InstId};
use regex_lite::{Captures, Regex};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// A location that is written in place may hold one more, for where it was inlined.
static DEBUG_LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r",? debug-location (!\d+|!DILocation\((?:[^()]|\([^()]*\))*\))")
        .expect("the pattern is valid")
});

/// The bound is for broken input, where scopes and callers can form a cycle.
const DEEPEST: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceLine {
    pub directory: String,
    pub file: String,
    pub line: usize,
}

impl std::fmt::Display for SourceLine {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

/// What an IR module says of its source.
pub struct Metadata {
    /// By their names.
    nodes: FxHashMap<String, String>,
    /// By the name of a file. It is empty where files of that name are in several.
    directories: FxHashMap<String, String>,
}

impl Metadata {
    pub fn of(module_text: &str) -> Metadata {
        let mut nodes = FxHashMap::default();
        let mut directories: FxHashMap<String, String> = FxHashMap::default();
        for line in module_text.lines().map(str::trim_start) {
            if !line.starts_with('!') {
                continue;
            }
            let Some((name, node)) = line.split_once(" = ") else {
                continue;
            };
            if node.starts_with("!DIFile(")
                && let Some(file) = field(node, "filename")
            {
                let directory = field(node, "directory").unwrap_or_default();
                let known = directories.entry(file.to_owned());
                let known = known.or_insert_with(|| directory.to_owned());
                if known != directory {
                    known.clear();
                }
            }
            nodes.insert(name.to_owned(), node.to_owned());
        }
        Metadata { nodes, directories }
    }

    /// `location` is a name such as `!12`, or a `!DILocation(...)` written in place.
    pub fn source_line(&self, location: &str) -> Option<SourceLine> {
        let node = self.nodes.get(location).map_or(location, String::as_str);
        let line = field(node, "line")?.parse().ok().filter(|&line| line > 0)?;
        let linked = |node: &str, name| self.nodes.get(field(node, name)?).map(String::as_str);
        let mut scopes =
            std::iter::successors(linked(node, "scope"), |scope| linked(scope, "scope"))
                .take(DEEPEST);
        let file = scopes.find_map(|scope| {
            if scope.contains("!DIFile(") {
                Some(scope)
            } else {
                linked(scope, "file")
            }
        })?;
        Some(SourceLine {
            directory: field(file, "directory").unwrap_or_default().to_owned(),
            file: field(file, "filename")?.to_owned(),
            line,
        })
    }

    /// The line, then the call that it was inlined at, and so on out to the kernel.
    pub fn frames(&self, location: &str) -> Vec<SourceLine> {
        let locations = std::iter::successors(Some(location), |own| self.caller_of(own));
        let locations = locations.take(DEEPEST);
        locations.filter_map(|own| self.source_line(own)).collect()
    }

    fn caller_of<'a>(&'a self, location: &'a str) -> Option<&'a str> {
        let node = self.nodes.get(location).map_or(location, String::as_str);
        let (_, rest) = node.split_once("inlinedAt: ")?;
        if rest.starts_with("!DILocation(") {
            return Some(rest);
        }
        rest.split([',', ')']).next()
    }

    /// For a dump's comments, which leave out the directory.
    pub fn line_in(&self, file: &str, line: usize) -> SourceLine {
        SourceLine {
            directory: self.directories.get(file).cloned().unwrap_or_default(),
            file: file.to_owned(),
            line,
        }
    }

    /// A text that quotes instructions, with `(file:line)` for each debug location. One that names no line is left out.
    pub fn in_source_terms(&self, text: &str) -> String {
        let replace = |found: &Captures| match self.source_line(&found[1]) {
            Some(place) => format!(" ({place})"),
            None => String::new(),
        };
        DEBUG_LOCATION.replace_all(text, replace).into_owned()
    }
}

/// An instruction as MIR, but for its `debug-location`.
pub fn text_without_location(function: &Function, inst: InstId) -> String {
    const KEYWORD: &str = " debug-location ";
    let mut text = function.inst_text(inst);
    let location = function.text(function[inst].debug_location);
    if !location.is_empty()
        && let Some(start) = memchr::memmem::rfind(text.as_bytes(), KEYWORD.as_bytes())
        && text[start + KEYWORD.len()..].starts_with(location)
    {
        let end = start + KEYWORD.len() + location.len();
        let kept = text[..start].strip_suffix(',').map_or(start, str::len);
        text.replace_range(kept..end, "");
    }
    text
}

fn field<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    let (_, value) = node
        .split_once(&format!("({name}: "))
        .or_else(|| node.split_once(&format!(" {name}: ")))?;
    match value.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => value.split([',', ')']).next(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inlined_line_has_its_callers_in_either_spelling() {
        let metadata = Metadata::of(
            "!1 = !DIFile(filename: \"a.hip\", directory: \"/src\")\n!2 = !DISubprogram(file: !1)\n\
             !3 = distinct !DILocation(line: 23, scope: !2)\n!4 = !DILocation(line: 14, scope: !2, inlinedAt: !3)\n\
             !5 = !DILocation(line: 10, scope: !2, inlinedAt: !4)\n",
        );
        for location in [
            "!5",
            "!DILocation(line: 10, scope: !2, inlinedAt: !DILocation(line: 14, scope: !2, inlinedAt: !3))",
        ] {
            let frames = metadata.frames(location);
            let lines: Vec<_> = frames.iter().map(|frame| frame.line).collect();
            assert_eq!(lines, [10, 14, 23], "{location}");
            assert!(frames.iter().all(|frame| frame.directory == "/src"));
        }
    }

    #[test]
    fn follows_scopes_to_the_file() {
        let metadata = Metadata::of(
            "  !1 = !DIFile(filename: \"a, b.py\", directory: \"/src\")\n  !2 = distinct !DISubprogram(name: \"f\", file: !1, line: 3)\n  \
             !3 = !DILexicalBlock(scope: !2, line: 4)\n  !4 = !DILocation(line: 7, column: 2, scope: !3)\n",
        );
        let place = |line| {
            Some(SourceLine {
                directory: "/src".into(),
                file: "a, b.py".into(),
                line,
            })
        };
        assert_eq!(metadata.source_line("!4"), place(7));
        assert_eq!(
            metadata.source_line("!DILocation(line: 9, scope: !2)"),
            place(9)
        );
        assert_eq!(
            metadata.source_line("!DILocation(line: 0, scope: !2)"),
            None
        );
        assert_eq!(
            metadata
                .in_source_terms("`COPY %1, debug-location !4 :: (x)`, `RET debug-location !9`"),
            "`COPY %1 (a, b.py:7) :: (x)`, `RET`"
        );
    }
}
