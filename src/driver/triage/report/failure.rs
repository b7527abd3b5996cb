//! What can be said of a failed lit test from its log alone.

use super::markdown::{Note, code, names};
use crate::input::lit_log::CheckFailure;
use crate::mir::target::Arch;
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

pub fn write(note: &mut Note, failure: &CheckFailure) {
    let place = failure
        .test_line
        .map(|line| format!(" at line {line}"))
        .unwrap_or_default();
    note.paragraph(&format!("#### {} fails{place}", code(&failure.test)));
    let target = &failure.flags.target;
    let stated =
        |value: Option<&String>| value.map_or("none named".to_owned(), |value| code(value));
    let mut facts = vec![format!("Error: {}", code(&failure.message))];
    facts.push(match &failure.command {
        Some(command) => {
            let line = failure
                .run_line_number
                .map(|number| format!(" {number}"))
                .unwrap_or_default();
            // The folders of someone else's build say nothing, and would crowd out the options.
            let words = command.split(' ').map(|word| {
                if word.starts_with('-') {
                    word
                } else {
                    word.rsplit(['/', '\\']).next().unwrap_or(word)
                }
            });
            format!(
                "RUN line{line}: {}",
                code(&words.collect::<Vec<_>>().join(" "))
            )
        }
        None => "The log does not show the RUN line".to_owned(),
    });
    if failure.command.is_some() {
        let cpu = stated(target.cpu.as_ref().map(|(name, _)| name));
        let features = stated(target.features.as_ref());
        facts.push(format!(
            "CPU: {cpu}; features: {features}; triple: {}",
            stated(target.triple.as_ref())
        ));
    }
    let wish = if failure.message.contains("excluded string") {
        "Excluded"
    } else {
        "Expected"
    };
    facts.extend(
        failure
            .expected
            .as_ref()
            .map(|pattern| format!("{wish}: {}", code(pattern))),
    );
    let no_match = || {
        failure
            .expected
            .as_ref()
            .map(|_| "FileCheck names no near match".to_owned())
    };
    facts.extend(
        failure
            .found
            .as_ref()
            .map(|line| format!("Found: {}", code(line)))
            .or_else(no_match),
    );
    note.list("Failure", facts, usize::MAX);
    if failure.expected.is_none()
        || target.triple.as_deref().and_then(Arch::of_triple) == Some(Arch::AArch64)
    {
        return;
    }

    let prints = fingerprints(failure);
    if prints.is_empty() {
        note.paragraph(
            "The output that the log shows has none of the fingerprints of `si-fix-sgpr-copies`.",
        );
    }
    note.list(
        "Fingerprints of `si-fix-sgpr-copies` nearby (other passes can leave these too)",
        prints,
        usize::MAX,
    );
}

fn mnemonic(line: &str) -> Option<&str> {
    line.split_whitespace().find(|word| {
        ["s_", "v_", "S_", "V_"]
            .iter()
            .any(|prefix| word.starts_with(prefix))
    })
}

fn fingerprints(failure: &CheckFailure) -> Vec<String> {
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
