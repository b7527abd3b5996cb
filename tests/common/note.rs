//! Reads what `mirstep report` writes.

use crate::common::mirstep;

pub fn report(text: &str) -> String {
    let finished = mirstep(&["report", "-"], text);
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    finished.stdout
}

#[cfg(feature = "llc-tests")]
pub fn report_with_llc(arguments: &[&str], text: &str) -> String {
    let llc = which::which("llc-22").expect("llc-22 is installed");
    let llc = llc.to_string_lossy();
    let start = ["report", "-", "--llc", &llc];
    let finished = mirstep(&[&start, arguments].concat(), text);
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    finished.stdout
}

pub fn verdict(note: &str) -> &str {
    note.lines().next().unwrap_or_default()
}

#[track_caller]
pub fn assert_says(note: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(note.contains(phrase), "no {phrase:?} in:\n{note}");
    }
}

#[track_caller]
pub fn assert_lacks(note: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(!note.contains(phrase), "{phrase:?} in:\n{note}");
    }
}
