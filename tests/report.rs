//! `mirstep report`, on what reporters send.

mod common;

use common::mirstep;

const LOG: &str = include_str!("pastes/before-and-after.log");
const FAILURE: &str = include_str!("pastes/filecheck-failure.log");

fn report(text: &str) -> String {
    let finished = mirstep(&["report", "-"], text);
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    finished.stdout
}

#[track_caller]
fn assert_says(note: &str, phrases: &[&str]) {
    for phrase in phrases.iter() {
        assert!(note.contains(phrase), "no {phrase:?} in:\n{note}");
    }
}

/// llc's dumps before and after the pass.
fn dumps() -> (&'static str, &'static str) {
    let dumps: Vec<_> = LOG
        .split_inclusive("# End machine code for function accumulate.\n")
        .collect();
    (dumps[1], dumps[2])
}

#[test]
fn an_issue_with_two_fragments_names_the_phis_their_copies_and_the_rule() {
    let note = report(include_str!("pastes/fragments-issue.md"));
    let read = "- diff at line 6\n- fragment at line 18, before the pass\n- fragment at line 35, after the pass\n- assembly at line 52";
    let copies = "`av_32` PHIs `%2`, `%3` get VGPR copies in `vgpr_32`: `%36`, `%37`, `%39`";
    assert_says(
        &note,
        &[
            read,
            copies,
            "It is what the rule `llvm22` gives",
            "a guess",
            "cannot be certain",
        ],
    );
    assert_says(
        &note,
        &[
            "-stop-before=si-fix-sgpr-copies",
            "it cannot load a fragment",
        ],
    );
}

#[test]
fn whole_dumps_are_compared_line_for_line() {
    assert_says(
        &report(LOG),
        &[
            "It is what the rule `llvm22` gives, line for line",
            "| `llvm22` | 10 | 12 | none |",
        ],
    );
}

#[test]
fn output_that_no_rule_gives_is_located() {
    let (before, after) = dumps();
    let note = report(&(before.to_owned() + &after.replace("V_SUB_U32_e64", "V_SUBREV_U32_e64")));
    assert_says(
        &note,
        &[
            "departs from every rule",
            "The reporter has `%34:vgpr_32 = V_SUBREV_U32_e64",
            "from `move:%7`",
        ],
    );
}

#[test]
fn fragments_whose_output_numbers_its_registers_afresh_still_fit_a_rule() {
    let before = "bb.0:\n%1:sreg_32 = S_MOV_B32 %stack.0\n%2:vgpr_32 = COPY $vgpr0\nbb.1:\n%3:av_32 = PHI %1, %bb.0\n...\n";
    let after = "bb.0:\n%2:sreg_32 = S_MOV_B32 %stack.0\n%3:vgpr_32 = COPY $vgpr0\n\
                 %4:vgpr_32 = COPY %2, implicit $exec\nbb.1:\n%1:av_32 = PHI %4, %bb.0\n...\n";
    let note = report(&format!("Input:\n{before}\nOutput:\n{after}"));
    assert_says(&note, &["`llvm22`", "`av_32` PHI `%1` gets"]);
    assert!(!note.contains("departs from every rule"), "{note}");
}

#[test]
fn copies_to_the_class_of_the_phi_point_to_the_later_rule() {
    let phi =
        "bb.0:\n%0:sreg_32 = S_MOV_B32 %stack.0\nCOPY_HERE\nbb.1:\n%1:av_32 = PHI %0, %bb.0\n...\n";
    let before = phi.replace("COPY_HERE", "");
    let after = phi
        .replace("COPY_HERE", "%2:av_32 = COPY %0, implicit $exec")
        .replace("PHI %0", "PHI %2");
    let note = report(&format!("Input:\n{before}\nOutput:\n{after}"));
    assert_says(
        &note,
        &[
            "`result-class`",
            "`av_32` PHI `%1` gets copies in `av_32`: `%2`",
        ],
    );
    assert!(
        !note.contains("It fits `llvm22`") && !note.contains("the rule `llvm22`"),
        "{note}"
    );
}

#[test]
fn a_diff_or_a_table_gives_both_sides() {
    let (before, after) = dumps();
    let [before, after] = [before, after].map(|dump| {
        &dump[dump.find("bb.0").expect("it has blocks")..dump.find("# End").expect("it ends")]
    });
    let diff = similar::TextDiff::from_lines(before, after)
        .unified_diff()
        .context_radius(99)
        .to_string();
    let left = before.lines().chain(std::iter::repeat(""));
    let table: String = left
        .zip(after.lines())
        .map(|(old, new)| format!("| {old} | {} |\n", new.replace("%37", "**%37**")))
        .collect();
    for text in [
        diff,
        format!("| Input MIR | Output MIR |\n|---|---|\n{table}"),
    ] {
        assert_says(
            &report(&text),
            &["It is what the rule `llvm22` gives, line for line"],
        );
    }
}

#[test]
fn with_only_the_output_it_recognises_the_copies_and_compares_no_rules() {
    let note = report(dumps().1);
    assert_says(
        &note,
        &[
            "PHIs `%2`, `%3`, `%4`, `%5` get VGPR copies",
            "classes at its PHIs alone",
            "`bank-copy-in-loop`",
        ],
    );
    assert!(!note.contains("Rules compared"));
}

#[test]
fn a_word_in_passing_does_not_make_a_test_the_output() {
    let text = format!(
        "```\n# The last copy is lost and becomes an IMPLICIT_DEF\n# The new one is placed after its use.\n{}```\n",
        include_str!("pastes/clean.mir")
    );
    assert_says(&report(&text), &["Rules compared"]);
}

#[test]
fn a_hunk_of_a_test_is_its_body_and_its_check_lines() {
    let hunk = "+  ; GCN-NEXT: [[DEF:%[0-9]+]]:vgpr_32 = IMPLICIT_DEF\n+  %0:sgpr_64 = COPY $sgpr4_sgpr5\n\
        +  %1:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM %0, 0, 0 :: (invariant load (\n";
    let finished = mirstep(&["report", "-"], hunk);
    assert_says(
        &finished.stdout,
        &["- CHECK lines at line 1\n- fragment at line 2\n"],
    );
    assert_eq!(finished.stderr, "");
}

#[test]
fn the_verifiers_complaint_is_quoted_and_confirmed() {
    let note = report(include_str!("pastes/verifier-error.log"));
    assert_says(
        &note,
        &[
            "line 49 in `accumulate`: Illegal virtual register",
            "Invalid as given",
            "`invalid-operand`",
        ],
    );
}

#[test]
fn a_filecheck_log_gives_the_test_its_flags_and_the_fingerprints() {
    let failure = [
        "`CodeGen/AMDGPU/accumulate.ll` fails at line 18",
        "RUN line 1: `llc -mtriple",
        "CPU: `gfx942`",
    ];
    let sides = [
        "Expected: `s_sub_i32 s0, s0, s1`",
        "Found: `v_subrev_u32_e32 v1, s1, v1`",
    ];
    let prints = ["may have moved to the VALU", "`v_accvgpr_mov_b32`"];
    for margin in ["", "# | ", "> "] {
        let log: String = FAILURE
            .lines()
            .map(|line| format!("{margin}{line}\n"))
            .collect();
        assert_says(&report(&log), &[&failure[..], &sides, &prints].concat());
    }
}

#[test]
fn in_an_old_log_the_prefix_tells_which_run_line_failed() {
    let log = "*** TEST 'LLVM :: a.ll' FAILED ***\nScript:\n--\n\
        : 'RUN: at line 1'; llc -mcpu=gfx900 < a.ll | FileCheck --check-prefix=GFX9 a.ll\n\
        : 'RUN: at line 2'; llc -mcpu=fiji < a.ll | FileCheck --check-prefix=GFX8 a.ll\n\
        : 'RUN: at line 3'; llc -mcpu=hawaii < a.ll | FileCheck --check-prefix=GFX7 a.ll\n--\nExit Code: 1\n\
        a.ll:9:1: error: GFX8-NEXT: expected string not found in input\n; GFX8-NEXT: s_endpgm\n";
    assert_says(
        &report(log),
        &["RUN line 2", "CPU: `fiji`", "none of the fingerprints"],
    );
}

#[test]
fn a_test_that_crashed_has_a_report_too() {
    let log = "*** TEST 'LLVM :: a.ll' FAILED ***\n# RUN: at line 2\nllc -mcpu=gfx1201 < a.ll\n# | LLVM ERROR: out of registers\n";
    assert_says(
        &report(log),
        &[
            "`a.ll` fails\n",
            "`LLVM ERROR: out of registers`",
            "CPU: `gfx1201`",
        ],
    );
}

#[test]
fn a_reporters_text_is_quoted_in_commands() {
    let note = report(&FAILURE.replace("-mcpu=gfx942", "-mcpu=gfx942 '-mattr=+a;touch x'"));
    assert_says(&note, &["-mcpu=gfx942 '-mattr=+a;touch x' -stop-after"]);
}

#[test]
fn text_with_nothing_usable_is_refused() {
    for text in [
        "It is slow.\n\n    v_mov_b32 v0, 0\n",
        "0. Program arguments: llc -mtriple=x86_64 a.ll\n*** Bad machine code: no ***\n",
    ] {
        let finished = mirstep(&["report", "-"], text);
        assert_eq!(
            (finished.status, finished.stdout.as_str()),
            (2, ""),
            "{text}"
        );
    }
}

#[cfg(feature = "llc-tests")]
mod with_llc {
    use super::*;

    fn report_with_llc(arguments: &[&str], text: &str) -> String {
        let llc = which::which("llc-22").expect("llc-22 is installed");
        let finished = mirstep(
            &[&["report", "-", "--llc", &llc.to_string_lossy()], arguments].concat(),
            text,
        );
        assert_eq!(finished.status, 0, "{}", finished.stderr);
        finished.stdout
    }

    #[test]
    fn llc_agrees_about_a_dump() {
        assert_says(
            &report_with_llc(&[], LOG),
            &["gives the same MIR as `llvm22`"],
        );
    }

    #[test]
    fn the_test_opens_at_the_failing_function_with_the_logs_flags() {
        let note = report_with_llc(&["--test", "tests/pastes/accumulate.ll"], FAILURE);
        assert_says(
            &note,
            &["#### `accumulate` and", "- gfx942", "`bank-copy-in-loop`"],
        );
        assert!(!note.contains("`other`"));
    }

    #[test]
    fn ir_in_an_issue_is_compiled() {
        let issue = format!(
            "This is slow:\n\n```llvm\n{}```\n",
            include_str!("pastes/accumulate.ll")
        );
        assert_says(
            &report_with_llc(&[], &issue),
            &["compiled from LLVM IR", "- gfx90a"],
        );
    }
}
