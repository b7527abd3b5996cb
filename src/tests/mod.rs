//! Tests that span several modules but need more than the command line shows.

mod damaged_files;
mod damaged_pastes;
mod files;
pub mod generated;
mod graphs;
mod imports;
mod llvm_bugs;
mod stepping;
mod versions;
mod wrong_values;

use crate::open::{Input, Options};
use std::path::{Path, PathBuf};

/// Every sample and every file test, with the path of its expectation.
pub fn all_inputs() -> Vec<(Input, PathBuf)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries = ["samples", "tests/files"]
        .into_iter()
        .flat_map(|folder| walkdir::WalkDir::new(root.join(folder)).sort_by_file_name());
    let paths = entries
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| !path.starts_with(root.join("tests/files/versions")))
        .filter(|path| path.extension().is_some_and(|extension| extension == "mir"));
    let with_expectation = |path: PathBuf| {
        let relative = path
            .strip_prefix(root.join("tests/files"))
            .or(path.strip_prefix(root))
            .unwrap();
        (
            Input::open(&path, &Options::default()).unwrap(),
            root.join("tests/files")
                .join(relative)
                .with_extension("expected"),
        )
    };
    let inputs: Vec<_> = paths.map(with_expectation).collect();
    assert!(inputs.len() > 40, "the test files are missing");
    inputs
}
