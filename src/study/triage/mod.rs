//! Finds what a bug report shows, and makes a test of it. `render::note` puts a `Case` into words.

mod answer;
mod case;
mod claim;
mod compiles;
mod diagnosis;
mod export;
mod failed_test;
mod models;
mod other_passes;
pub mod phi_copies;
mod regression;
mod remedy;
mod requests;
mod rule_match;
mod sighting;
mod subject;

pub use answer::{Answer, Caveat, Symptom, Whereabouts};
pub use case::{Case, Means, investigate};
pub use claim::{Basis, Claim, Doubt};
pub use diagnosis::{Diagnosis, Gap, Weight};
pub use export::{Reduction, export};
pub use failed_test::{Bypass, Fingerprint, TestCause, is_mismatch};
pub use other_passes::{Effect, OtherPasses};
pub use regression::{MENDED_RULE, REGRESSED_RULE, Regression};
pub use remedy::Remedy;
pub use requests::Request;
pub use rule_match::Depth;
pub use sighting::{Role, Sighting, Waterfall};
pub use subject::{Run, Subject};

use crate::mir::TargetRequest;
use crate::mir::target::{Provenance, Subtarget};
use crate::toolchain::Flags;

/// A word of a command, quoted so that a shell takes it as it is.
pub fn shell_word(word: &str) -> String {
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
pub fn target_options(subtarget: &Subtarget, is_unoptimised: bool) -> Vec<String> {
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

pub fn shell_words(words: &[String]) -> String {
    words
        .iter()
        .map(|word| shell_word(word))
        .collect::<Vec<_>>()
        .join(" ")
}
