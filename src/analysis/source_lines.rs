//! From an instruction's debug location to a place in the kernel's source.

use regex_lite::{Captures, Regex};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// A location that is written in place may hold one more, for where it was inlined.
static DEBUG_LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r",? debug-location (!\d+|!DILocation\((?:[^()]|\([^()]*\))*\))")
        .expect("the pattern is valid")
});

#[derive(Debug, PartialEq)]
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

/// The IR module's metadata nodes, by their names.
pub struct Metadata(FxHashMap<String, String>);

impl Metadata {
    pub fn of(module_text: &str) -> Metadata {
        let nodes = module_text
            .lines()
            .map(str::trim_start)
            .filter(|line| line.starts_with('!'))
            .filter_map(|line| line.split_once(" = "));
        Metadata(
            nodes
                .map(|(name, node)| (name.to_owned(), node.to_owned()))
                .collect(),
        )
    }

    /// `location` is a name such as `!12`, or a `!DILocation(...)` written in place.
    pub fn source_line(&self, location: &str) -> Option<SourceLine> {
        let node = self.0.get(location).map_or(location, String::as_str);
        let line = field(node, "line")?.parse().ok().filter(|&line| line > 0)?;
        let linked = |node: &str, name| self.0.get(field(node, name)?).map(String::as_str);
        // The bound is for broken input, where scopes can form a cycle.
        let mut scopes =
            std::iter::successors(linked(node, "scope"), |scope| linked(scope, "scope")).take(64);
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

    /// A text that quotes instructions, with `(file:line)` for each debug location. One that names no line is left out.
    pub fn in_source_terms(&self, text: &str) -> String {
        let replace = |found: &Captures| match self.source_line(&found[1]) {
            Some(place) => format!(" ({place})"),
            None => String::new(),
        };
        DEBUG_LOCATION.replace_all(text, replace).into_owned()
    }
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
