//! `mirstep report`, on what lit and FileCheck print.

mod common;
#[path = "common/note.rs"]
mod note;

use common::mirstep;
use note::{assert_lacks, assert_says, report, verdict};

const FAILURE: &str = include_str!("pastes/filecheck-failure.log");
const RUN: &str = "*** TEST 'LLVM :: a.ll' FAILED ***\nExit Code: 1\n# RUN: at line 2\n\
    llc -mtriple=amdgcn -mcpu=gfx1201 < a.ll | FileCheck a.ll\n";

/// With the test at hand.
fn opened(log: &str, test: &str) -> String {
    let finished = mirstep(
        &["report", "-", "--test", &format!("tests/reports/{test}")],
        log,
    );
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    finished.stdout
}

#[test]
fn a_filecheck_log_gives_the_test_its_flags_and_the_fingerprints() {
    for margin in ["", "# | ", "> "] {
        let log: String = FAILURE
            .lines()
            .map(|line| format!("{margin}{line}\n"))
            .collect();
        let note = report(&log);
        assert_says(
            verdict(&note),
            &[
                "`CodeGen/AMDGPU/accumulate.ll` fails at line 18",
                "Expected `s_sub_i32 s0, s0, s1`",
                "`v_subrev_u32_e32 v1, s1, v1`",
            ],
        );
        assert_says(
            &note,
            &[
                "RUN line 1: `llc -mtriple",
                "CPU: `gfx942`",
                "may have moved to the VALU",
                "`v_accvgpr_mov_b32`",
            ],
        );
    }
}

#[test]
fn a_match_on_the_wrong_line_is_a_failure_and_its_listing_is_no_input() {
    let log = include_str!("reports/lit-same.log");
    let note = report(log);
    assert_says(
        verdict(&note),
        &[
            "`same.mir` fails at line 4",
            "on the wrong line",
            "`%4:vgpr_32 = V_ADD_U32_e64",
        ],
    );
    assert_says(&note, &["--test same.mir"]);
    assert_lacks(&note, &["fragment"]);
    assert_says(
        verdict(&opened(log, "same.mir")),
        &[
            "that line comes from the decision `move:%3`",
            "LLVM 19 to 24",
        ],
    );
}

#[test]
fn an_undefined_variable_is_the_tests_own_fault() {
    let log = include_str!("reports/lit-undef.log");
    for note in [report(log), opened(log, "undef.mir")] {
        assert_says(
            verdict(&note),
            &[
                "fails at line 3: the test itself is at fault",
                "undefined variable: X",
            ],
        );
        assert_lacks(&note, &["Fingerprints"]);
    }
}

#[test]
fn a_filecheck_line_of_its_own_has_the_flags_of_the_llc_that_wrote_its_input() {
    let log = include_str!("reports/lit-tmpfile.log");
    let unrelated =
        "# RUN: at line 9\nllc -mcpu=gfx900 -o other test/tmpfile.mir\n# RUN: at line 2\n";
    for log in [log, &log.replace("# RUN: at line 2\n", unrelated)] {
        assert_says(
            &report(log),
            &[
                "RUN line 2: `FileCheck",
                "After RUN line 1: `llc",
                "CPU: `gfx950`",
            ],
        );
        assert_says(
            &opened(log, "tmpfile.mir"),
            &["gfx950 (from the RUN line that failed)"],
        );
    }
}

#[test]
fn of_two_run_lines_the_one_that_failed_gives_the_flags() {
    let log = include_str!("reports/lit-two.log");
    let note = report(log);
    assert_says(&note, &["RUN line 2", "CPU: `gfx950`"]);
    assert_lacks(&note, &["gfx1100"]);
    assert_says(
        &opened(log, "two.mir"),
        &["gfx950 (from the RUN line that failed)"],
    );
    // With FileCheck's words alone, the prefix finds the RUN line in the test.
    let alone = &log[log.find("# .---").expect("it has FileCheck's part")..];
    assert_says(&opened(alone, "two.mir"), &["- gfx950"]);
}

#[test]
fn in_an_old_log_the_prefix_tells_which_run_line_failed() {
    let log = "*** TEST 'LLVM :: a.ll' FAILED ***\nScript:\n--\n\
        : 'RUN: at line 1'; llc -mcpu=gfx900 < a.ll | FileCheck --check-prefix=GFX9 a.ll\n\
        : 'RUN: at line 2'; llc -mcpu=fiji < a.ll | FileCheck --check-prefix=GFX8 a.ll\n\
        : 'RUN: at line 3'; llc -mcpu=hawaii < a.ll | FileCheck --check-prefix=GFX7 a.ll\n--\nExit Code: 1\n\
        a.ll:9:1: error: GFX8-NEXT: expected string not found in input\n; GFX8-NEXT: s_endpgm\n";
    assert_says(&report(log), &["RUN line 2", "CPU: `fiji`"]);
    let unknown = report(&log.replace("; GFX8-NEXT", "; OTHER-NEXT"));
    assert_says(&unknown, &["does not show which RUN line failed"]);
}

#[test]
fn each_kind_of_failure_has_its_verdict() {
    let kinds = [
        (
            "a.ll:2:15: error: CHECK-EMPTY: is not on the line after the previous match\n; CHECK-EMPTY:\n\
             <stdin>:3:1: note: non-matching line after previous match is here\n v_nop\n",
            "Expected an empty line; the line in its place is `v_nop`",
        ),
        (
            "a.ll:1:18: error: CHECK-COUNT: expected string not found in input (2 out of 2)\n; CHECK-COUNT-2: s_mov\n",
            "not in the output.** Expected `s_mov`",
        ),
        (
            "a.ll:1:19: error: CHECK{LITERAL}: expected string not found in input\n; CHECK{LITERAL}: [[x]]\n",
            "Expected `[[x]]`",
        ),
        (
            "a.ll:1:14: error: CHECK-NOT: excluded string found in input\n; CHECK-NOT: v_add\n\
             <stdin>:3:2: note: found here\n v_add v1, v2\n",
            "Excluded `v_add`; found in `v_add v1, v2`",
        ),
        (
            "command line:1:22: error: IMPLICIT-CHECK-NOT: excluded string found in input\n-implicit-check-not='v_add'\n",
            "`a.ll` fails: the output has what a check excludes.** Excluded `v_add`",
        ),
        (
            "a.ll:1:12: error: invalid regex: parentheses not balanced\n; CHECK: {{(}}\n",
            "the test itself is at fault",
        ),
        (
            "error: no check strings found with prefix 'B:'\n",
            "the test itself is at fault",
        ),
        ("FileCheck error: '<stdin>' is empty.\n", "given no output"),
        (
            "LLVM ERROR: out of registers\nFileCheck error: '<stdin>' is empty.\n",
            "the compiler stops.** The log says `LLVM ERROR: out of registers`",
        ),
        (
            "Stack dump:\n1. Running pass 'SI Fix SGPR copies' on function '@f'\n\
             a.ll:5:1: error: CHECK: expected string not found in input\n; CHECK: s_endpgm\n",
            "the compiler stops in `si-fix-sgpr-copies`, on `@f`",
        ),
        ("Reached timeout of 60 seconds\n", "ran out of time"),
        ("", "does not show why"),
    ];
    for (output, words) in kinds {
        let quoted: String = output.lines().map(|line| format!("# | {line}\n")).collect();
        let note = report(&format!("{RUN}{quoted}"));
        assert_says(verdict(&note), &[words]);
        assert_says(&note, &["CPU: `gfx1201`"]);
    }
    assert_says(&report("XPASS: LLVM :: a.ll (1 of 1)\n"), &["now passes"]);
}

#[test]
fn the_crash_that_an_earlier_run_line_expects_is_not_the_failure() {
    let expected =
        "# RUN: at line 1\nnot --crash llc -mcpu=gfx600 a.ll\n# | LLVM ERROR: no\n# RUN: at line 2";
    let log = RUN.replace("# RUN: at line 2", expected);
    let note = report(&format!(
        "{log}a.ll:5:1: error: CHECK: expected string not found in input\n; CHECK: x\n"
    ));
    assert_says(verdict(&note), &["not in the output"]);
}

#[test]
fn a_run_line_without_the_pass_clears_it() {
    for (flag, words) in [
        ("-run-pass=si-fold-operands", "runs only `si-fold-operands`"),
        ("-global-isel", "uses GlobalISel"),
    ] {
        let note = report(&FAILURE.replace("-mcpu=gfx942", &format!("-mcpu=gfx942 {flag}")));
        assert_says(verdict(&note), &[words]);
        assert_lacks(&note, &["Fingerprints"]);
    }
}

#[test]
fn a_reporters_text_is_quoted_in_commands() {
    let note =
        report("llc -mtriple=amdgcn -mcpu=gfx942 '-mattr=+a;touch x' 'b $(c).ll'\nStack dump:\n");
    assert_says(
        &note,
        &["'-mattr=+a;touch x' -stop-before=si-fix-sgpr-copies 'b $(c).ll'"],
    );
}

#[cfg(feature = "llc-tests")]
#[test]
fn with_llc_an_ir_test_opens_at_the_failing_function_with_the_logs_flags() {
    let llc = which::which("llc-22").expect("llc-22 is installed");
    let llc = llc.to_str().unwrap();
    let test = "tests/pastes/accumulate.ll";
    let finished = common::mirstep(&["report", "-", "--llc", llc, "--test", test], FAILURE);
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    let note = finished.stdout;
    assert_says(
        &note,
        &["#### In `accumulate`", "- gfx942", "`bank-copy-in-loop`"],
    );
    assert_lacks(&note, &["`other`"]);
}
