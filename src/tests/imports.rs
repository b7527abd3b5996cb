//! Imports point one way. `ARCHITECTURE.md` says why each folder may not know of the others.

use std::path::Path;

/// Each folder, and those that it may import.
const ALLOWED: [(&str, &str); 14] = [
    ("mir", ""),
    ("measure", "mir"),
    ("input", "mir"),
    ("toolchain", "mir"),
    ("exec", "mir measure"),
    ("passes", "mir measure"),
    ("analysis", "mir measure exec passes"),
    ("pipeline", "mir measure input"),
    ("compile", "mir input toolchain"),
    (
        "open",
        "mir measure input toolchain exec passes analysis pipeline compile",
    ),
    (
        "study",
        "mir measure input toolchain exec passes analysis pipeline compile open",
    ),
    (
        "render",
        "mir measure input toolchain exec passes analysis pipeline compile open study",
    ),
    (
        "ui",
        "mir measure input toolchain exec passes analysis pipeline compile open study render",
    ),
    (
        "cli",
        "mir measure input toolchain exec passes analysis pipeline compile open study render ui",
    ),
];

/// The top-level modules that a text names, apart from its tests.
fn imports(text: &str) -> Vec<&str> {
    let code = text.split("\nmod tests {").next().unwrap_or(text);
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let end = rest.find(|next: char| !next.is_ascii_lowercase() && next != '_');
        names.push(&rest[..end.unwrap_or(rest.len())]);
    }
    names
}

#[test]
fn no_folder_imports_one_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut wrong = Vec::new();
    for (folder, allowed) in ALLOWED {
        for entry in walkdir::WalkDir::new(source.join(folder)) {
            let path = entry.unwrap().into_path();
            let name = path.strip_prefix(&source).unwrap().to_string_lossy();
            let text = std::fs::read_to_string(&path).unwrap_or_default();
            if !name.ends_with(".rs") || name.contains("tests") {
                continue;
            }
            for module in imports(&text) {
                // Only a test can use `testing`, wherever that test is.
                let is_allowed = allowed.split(' ').any(|known| known == module);
                if module != folder && module != "testing" && (module.is_empty() || !is_allowed) {
                    wrong.push(format!("{name} imports crate::{module}"));
                }
            }
        }
    }
    assert_eq!(wrong, Vec::<String>::new());
}

#[test]
fn every_folder_is_listed() {
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap() {
        let path = entry.unwrap().path();
        let is_listed = ALLOWED.iter().any(|(folder, _)| path.ends_with(folder));
        assert!(
            is_listed || !path.is_dir() || path.ends_with("tests"),
            "{path:?}"
        );
    }
}
