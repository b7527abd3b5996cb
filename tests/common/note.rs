//! Reads what `mirstep report` writes.

use crate::common::mirstep;

pub fn report(text: &str) -> String {
    let finished = mirstep(&["report", "-"], text);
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
