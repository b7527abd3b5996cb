//! What the unit tests share.

pub use crate::open::Input;

use crate::open::Options;
use crate::passes::Trace;
use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(22),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn input(text: &str) -> Input {
    Input::from_bytes("test.mir", text.as_bytes(), &Options::default()).unwrap()
}

/// The run of the first function.
pub fn trace(text: &str, rule: &str) -> Trace {
    input(text).drain_and_run(Some(rule)).unwrap().remove(0)
}

/// The matmul and Triton kernels, as llc compiles them.
#[cfg(feature = "llc-tests")]
pub fn kernel_corpora() -> impl Iterator<Item = Input> {
    let corpora = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus");
    let folder = tempfile::tempdir().unwrap();
    for archive in ["mfma", "triton"].map(|name| format!("{corpora}/{name}.tar.xz")) {
        let unpacked = std::process::Command::new("tar")
            .args(["-xf", &archive])
            .current_dir(&folder)
            .status();
        assert!(unpacked.unwrap().success(), "cannot unpack {archive}");
    }
    let entries = walkdir::WalkDir::new(&folder)
        .into_iter()
        .map(Result::unwrap);
    // The closure owns the folder, which therefore lasts as long as the iterator.
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(move |entry| {
            Input::open(&folder.path().join(entry.path()), &Options::default()).unwrap()
        })
}
