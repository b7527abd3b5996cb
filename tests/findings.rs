//! Inputs on which the checker or `why` must speak up, or keep quiet.

#![cfg(test)]

mod common;

use common::{Finished, mirstep};
use serde_json::Value;

fn path(name: &str) -> String {
    format!("tests/findings/{name}")
}

fn records(finished: &Finished) -> Vec<Value> {
    assert!(finished.status < 2, "{}", finished.stderr);
    let lines = finished.stdout.lines();
    lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Each finding as `severity code decision`.
fn summary(findings: &[Value]) -> Vec<String> {
    let field = |finding: &Value, name| finding[name].as_str().unwrap_or("input").to_owned();
    let line = |finding| {
        ["severity", "code", "decision"]
            .map(|name| field(finding, name))
            .join(" ")
    };
    findings.iter().map(line).collect()
}

#[test]
fn each_mir_file_gets_its_findings() {
    let cases: [(&str, &[&str]); 6] = [
        ("packed-halves-are-fine", &[]),
        (
            "readfirstlane-of-divergent",
            &[
                "error readfirstlane-of-divergent readfirstlane:%2",
                "error wrong-value readfirstlane:%2",
            ],
        ),
        (
            "sequence-piece-too-wide",
            &["error invalid-operand move:%2"],
        ),
        (
            "temporal-after-waterfall",
            &["error temporal-divergence input", "warning waterfall input"],
        ),
        ("temporal-plain-use", &["error temporal-divergence input"]),
        (
            "wide-constant-truncated",
            &[
                "error truncated-constant scalar-input:%2",
                "error wrong-value scalar-input:%2",
            ],
        ),
    ];
    for (name, expected) in cases {
        let finished = mirstep(&["check", "--json", &path(&format!("{name}.mir"))], "");
        assert_eq!(summary(&records(&finished)), expected, "{name}");
        assert!(!finished.stdout.contains("needs src0"), "{name}");
    }
}

#[test]
fn a_tuple_that_a_later_pass_aligns_is_no_error() {
    let text = include_str!("verdicts/aligned-later.mir");
    for version in ["19", "22", "24"] {
        let finished = mirstep(&["check", "--json", "-", "--llvm", version], text);
        assert_eq!(summary(&records(&finished)), [""; 0], "{version}");
    }
}

#[test]
fn uniformity_has_three_answers() {
    for (name, answer) in [
        ("lane-addressed-load.mir", "is divergent"),
        ("unknown-opcode.mir", "agree is unknown"),
    ] {
        let words = mirstep(&["why", &path(name), "%0"], "").stdout;
        let words = Vec::from_iter(words.split_whitespace()).join(" ");
        assert!(words.contains(answer), "{words}");
        let flipped = mirstep(&["run", &path(name), "--flip", "score:%1"], "");
        assert!(flipped.stderr.contains("unsafe flip"), "{}", flipped.stderr);
    }
}

#[test]
fn the_silent_miscompiles_have_a_witness_that_repeats() {
    for name in ["dropped-half-true16", "lost-m0-write", "wrong-half-true16"] {
        let findings = records(&mirstep(
            &[
                "check",
                "--json",
                &format!("tests/files/llc-bugs/{name}.mir"),
            ],
            "",
        ));
        let wrong = findings
            .iter()
            .find(|finding| finding["code"] == "wrong-value")
            .unwrap();
        assert_eq!(wrong["severity"], "error", "{name}");
        assert!(
            wrong["decision"].as_str().unwrap().starts_with("move:"),
            "{wrong}"
        );
        assert_ne!(wrong["witness"]["expected"], wrong["witness"]["actual"]);

        let command = wrong["witness"]["command"].as_str().unwrap();
        let words: Vec<_> = command.split(' ').skip(1).chain(["--json"]).collect();
        let again = mirstep(&words, "");
        let difference = records(&again)
            .into_iter()
            .find(|record| record["kind"] == "difference")
            .unwrap();
        assert_eq!(
            (again.status, &difference["message"]),
            (1, &wrong["message"])
        );
    }
}

#[test]
fn a_reduced_wrong_value_is_smaller_and_still_wrong() {
    let text = include_str!("findings/readfirstlane-of-divergent.mir");
    let padded = text.replace(
        "    $vgpr0 = COPY %7",
        "    %8:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec\n    $vgpr0 = COPY %7",
    );
    let reduced = mirstep(&["export", "-", "--reduce", "wrong-value"], padded);
    assert!(!reduced.stdout.contains("V_NOT_B32"), "{}", reduced.stdout);
    let checked = mirstep(&["check", "-"], &reduced.stdout).stdout;
    assert!(
        checked.contains("error[wrong-value]"),
        "{}{checked}",
        reduced.stderr
    );
}

#[test]
fn the_report_gives_the_witness_or_says_what_was_compared() {
    let wrong = mirstep(&["report", &path("readfirstlane-of-divergent.mir")], "").stdout;
    assert!(
        wrong.contains("wrong-value") && wrong.contains("mirstep exec "),
        "{wrong}"
    );
    let fine = mirstep(&["report", &path("packed-halves-are-fine.mir")], "").stdout;
    assert!(
        fine.contains("No difference in values across the pass on 4 inputs"),
        "{fine}"
    );
}

#[test]
fn the_status_does_not_depend_on_the_pipe() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_mirstep"));
    command
        .args(["check", &path("temporal-plain-use.mir")])
        .stdout(writer);
    assert_eq!(command.status().unwrap().code(), Some(1));
}

#[cfg(feature = "llc-tests")]
mod with_llc {
    use super::*;

    fn check(file: &str, more: &[&str]) -> Vec<Value> {
        let llc = which::which("llc-22").unwrap();
        let words = ["check", "--json", file, "--llc", llc.to_str().unwrap()];
        records(&mirstep(&[&words, more].concat(), ""))
    }

    #[test]
    fn each_ir_file_gets_its_finding() {
        for (name, opening, words) in [
            (
                "aarch64-copy-removed-later",
                "note bank-copy-in-loop",
                "drop it",
            ),
            (
                "absdiff-operand",
                "error invalid-operand move:",
                "V_SUB_U32",
            ),
            (
                "inline-asm-scalar-operand",
                "error invalid-operand move:",
                "inline assembly",
            ),
            ("inreg-overflow", "error illegal-copy", "inreg argument"),
            ("llc-hangs", "error llc-hang", "never finishes"),
            (
                "new-copy-called-input",
                "warning bank-copy-in-loop input",
                "%26:areg_128_align2 = COPY %22",
            ),
            (
                "readfirstlane-of-divergent",
                "error readfirstlane-of-divergent",
                "V_READFIRSTLANE_B32",
            ),
            (
                "uniform-counter",
                "warning uniform-work-on-valu score:",
                "cnt.hip:11",
            ),
            ("waterfall-on-uniform", "warning waterfall", "needless"),
        ] {
            let findings = check(&path(&format!("{name}.ll")), &[]);
            assert!(
                summary(&findings)[0].starts_with(opening),
                "{name}: {findings:?}"
            );
            assert!(
                findings[0].to_string().contains(words),
                "{name}: {findings:?}"
            );
        }
    }

    #[test]
    fn a_divergent_address_in_address_space_6_is_no_error() {
        let findings = check(&path("divergent-32-bit-constant-address.ll"), &["--final"]);
        let summary = summary(&findings);
        assert!(
            !summary.is_empty() && summary.iter().all(|line| line.starts_with("warning")),
            "{summary:?}"
        );
    }

    #[test]
    fn only_the_final_code_shows_the_wrong_value_of_skip_av() {
        let is_wrong = |finding: &Value| finding["code"] == "wrong-value";
        let sample = "samples/divergent-loop.mir";
        assert!(!check(sample, &["--rule", "skip-av"]).iter().any(is_wrong));
        assert!(!check(sample, &["--final"]).iter().any(is_wrong));
        let wrong = check(sample, &["--rule", "skip-av", "--final"])
            .into_iter()
            .find(is_wrong)
            .unwrap();
        assert!(
            wrong["witness"]["pass"]
                .as_str()
                .is_some_and(|pass| pass != "si-fix-sgpr-copies"),
            "{wrong}"
        );
    }
}
