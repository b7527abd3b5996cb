//! The marks of `si-fix-sgpr-copies` in the output that a lit log shows.

use super::markdown::{code, names};
use crate::input::lit_log::CheckFailure;
use std::collections::BTreeSet;

/// What `si-fix-sgpr-copies` leaves in assembly or MIR, in lower case, and what each may mean.
const FINGERPRINTS: [(&[&str], &str); 4] = [
    (
        &["v_accvgpr_mov", "v_accvgpr_read", "v_accvgpr_write"],
        "moves of AGPRs, which the copies for an `av_*` PHI turn into",
    ),
    (
        &["v_readfirstlane"],
        "a VGPR-to-SGPR copy whose chain stayed scalar, or a waterfall loop",
    ),
    (
        &["s_and_saveexec", "si_waterfall_loop"],
        "a waterfall loop, if it follows a `v_readfirstlane`",
    ),
    (
        &["s_cbranch_vccnz", "s_cbranch_vccz"],
        "a scalar branch whose comparison moved to the VALU",
    ),
];

fn mnemonic(line: &str) -> Option<&str> {
    line.split_whitespace().find(|word| {
        ["s_", "v_", "S_", "V_"]
            .iter()
            .any(|prefix| word.starts_with(prefix))
    })
}

pub fn of(failure: &CheckFailure) -> Vec<String> {
    let mut prints = Vec::new();
    let [expected, found] =
        [&failure.expected, &failure.found].map(|line| line.as_deref().and_then(mnemonic));
    let is_scalar = |mnemonic: &str| mnemonic.starts_with(['s', 'S']);
    if let Some((expected, found)) = expected
        .zip(found)
        .filter(|&(expected, found)| is_scalar(expected) != is_scalar(found))
    {
        let meaning = if is_scalar(expected) {
            "a scalar chain may have moved to the VALU"
        } else {
            "a chain may have stayed scalar"
        };
        prints.push(format!(
            "{} where {} was expected: {meaning}",
            code(found),
            code(expected)
        ));
    }
    if failure
        .nearby
        .iter()
        .any(|line| line.contains("= COPY ") && line.contains(", implicit $exec"))
    {
        prints.push(
            "a `COPY` that reads `$exec`: the pass makes these for the inputs of a PHI".to_owned(),
        );
    }
    let words: BTreeSet<_> = failure
        .nearby
        .iter()
        .flat_map(|line| line.split_whitespace())
        .collect();
    for (signs, meaning) in FINGERPRINTS {
        let is_sign = |word: &&&str| {
            signs
                .iter()
                .any(|sign| word.to_lowercase().starts_with(sign))
        };
        let seen: Vec<_> = words
            .iter()
            .filter(is_sign)
            .map(|word| word.to_string())
            .collect();
        if !seen.is_empty() {
            prints.push(format!("{}: {meaning}", names(&seen, 3)));
        }
    }
    prints
}
