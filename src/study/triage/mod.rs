//! Answers a bug report: what it shows, a note to post, and a test to commit.

mod export;
mod report;
#[cfg(test)]
mod tests;

pub use export::{Reduction, export};
pub use report::{Means, report};

use crate::mir::TargetRequest;
use crate::mir::target::{Provenance, Subtarget};
use crate::toolchain::Flags;

/// A word of a command, quoted so that a shell takes it as it is.
fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty()
        && word
            .chars()
            .all(|next| next.is_ascii_alphanumeric() || "-_=+,./".contains(next));
    // Only a NUL cannot be quoted, and an input's control characters are escaped when it is read.
    if is_plain {
        word.to_owned()
    } else {
        shlex::try_quote(&word.replace(['\n', '\0'], " "))
            .unwrap_or_default()
            .into_owned()
    }
}

/// The options that give llc a function's own target, whichever way that was named.
fn target_options(subtarget: &Subtarget, is_unoptimised: bool) -> Vec<String> {
    let cpu = subtarget
        .cpu
        .filter(|_| subtarget.provenance != Provenance::Nowhere);
    let target = TargetRequest {
        triple: Some(subtarget.triple.clone()),
        cpu: cpu.map(|cpu| (cpu.name().to_owned(), subtarget.provenance)),
        features: Some(subtarget.requested_features.clone())
            .filter(|features| !features.is_empty()),
        llvm: Some(subtarget.llvm),
    };
    Flags::new(&target, is_unoptimised).0
}

fn shell_words(words: &[String]) -> String {
    words
        .iter()
        .map(|word| shell_word(word))
        .collect::<Vec<_>>()
        .join(" ")
}
