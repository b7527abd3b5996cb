//! `mirstep report`, on what reporters send.

mod common;
#[path = "common/note.rs"]
mod note;

use common::mirstep;
use note::{assert_lacks, assert_says, report, verdict};

const LOG: &str = include_str!("pastes/before-and-after.log");

/// llc's dumps before and after the pass.
fn dumps() -> (&'static str, &'static str) {
    let dumps: Vec<_> = LOG
        .split_inclusive("# End machine code for function accumulate.\n")
        .collect();
    (dumps[1], dumps[2])
}

#[test]
fn whole_dumps_are_compared_line_for_line() {
    assert_says(
        &report(LOG),
        &[
            "It is what the rule `llvm22` gives, line for line",
            "| `llvm22` | 10 | 12 |\n",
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
            "No rule gives it line for line",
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
    assert_lacks(&note, &["No rule gives", "regression"]);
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
    assert_says(&note, &["as LLVM 23 snapshot (a guess"]);
    assert_lacks(&note, &["the rule `llvm22`", "regression"]);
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
            "PHIs `%2`, `%3`, `%4`, `%5` get copies",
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
        &["CHECK lines at line 1; fragment at line 2"],
    );
    assert_eq!(finished.stderr, "");
}

#[test]
fn the_verifiers_complaint_is_quoted_and_confirmed() {
    let note = report(include_str!("pastes/verifier-error.log"));
    assert_says(
        &note,
        &[
            "Line 49 in `accumulate`: `Illegal virtual register",
            "It is already in the input",
            "`invalid-operand`",
        ],
    );
}

#[test]
fn fragments_with_vgpr_copies_for_av_phis_name_the_regression_and_its_fix() {
    let note = report(include_str!("pastes/fragments-issue.md"));
    assert_says(
        verdict(&note),
        &[
            "LLVM 22's accumulator regression",
            "fixed in 23",
            "PHIs `%2`, `%3`",
            "`llvm22` leaves 4 bank moves in loops, 23's `result-class` leaves 0",
            "`skip-av` leaves 0, but can miscompile",
        ],
    );
    assert_says(
        &note,
        &[
            "`av_32` PHIs `%2`, `%3` get copies in `vgpr_32`: `%36`, `%37`, `%39`",
            "a guess",
            "cannot be certain",
            "-stop-before=si-fix-sgpr-copies",
        ],
    );
}

#[test]
fn the_regression_is_named_however_its_fragments_are_cut_and_captioned() {
    let old = "%1:av_128_align2 = PHI %2:av_128_align2, %bb.1, %3:av_128_align2, %bb.2\n\
        %4:areg_128_align2 = COPY %1:av_128_align2\n";
    let phi = "%55:av_128_align2 = PHI %90:vreg_128_align2, %bb.1, %91:vreg_128_align2, %bb.2\n";
    let copy = "%91:vreg_128_align2 = COPY %3:av_128_align2, implicit $exec\n";
    for text in [
        format!("Before:\n{old}\nAfter:\n{phi}%4:areg_128_align2 = COPY %55\n{copy}"),
        format!("Before this commit:\n{old}\nAfter this commit:\n{phi}{copy}"),
        format!("I see\n{phi}"),
    ] {
        assert_says(verdict(&report(&text)), &["accumulator regression"]);
    }
    assert_lacks(
        &report(&format!("Before:\n{old}\nAfter:\n{old}")),
        &["regression"],
    );
}

#[test]
fn of_several_rules_that_fit_the_one_that_miscompiles_does_not_lead() {
    let phi = "%1:av_32 = PHI %2:av_32, %bb.0, %3:av_32, %bb.1\n%4:vgpr_32 = COPY %1\n";
    let text = format!("Before:\n{phi}\nAfter:\n{phi}");
    for arguments in [&["report", "-"][..], &["report", "-", "--llvm", "22"]] {
        let note = mirstep(arguments, &text).stdout;
        assert_says(
            &note,
            &["It is what the rule `result-class` gives", "`skip-av`."],
        );
    }
}

#[test]
fn a_miscompile_has_its_decision_its_versions_and_a_remedy_in_the_first_line() {
    let note = report(include_str!("../samples/lost-lanes.mir"));
    assert_says(
        verdict(&note),
        &[
            "A miscompile in `hash`",
            "`%0:vgpr_32 = COPY $vgpr0`",
            "gives a wrong value",
            "decision `readfirstlane:%2`",
            "LLVM 19 to 24",
            "`score:%2` avoids it",
        ],
    );
    let fixed = report(include_str!("findings/wide-constant-truncated.mir"));
    assert_says(verdict(&fixed), &["in LLVM 19 to 23, and is fixed in 24"]);
}

/// Only LLVM 19 to 21 leave its `S_ABSDIFF_I32` with a VGPR.
const ABSDIFF: &str = "bb.0:\nliveins: $vgpr0\n%0:vgpr_32 = COPY $vgpr0\n%1:sreg_32 = COPY %0\n\
    %2:sreg_32 = S_ABSDIFF_I32 %1, %1, implicit-def dead $scc\n$vgpr0 = COPY %2\nSI_RETURN implicit $vgpr0\n";

#[test]
fn a_fault_of_another_version_is_told_unless_the_report_rules_that_out() {
    let text = format!("Built with `llc -mcpu=gfx900`:\n```\n{ABSDIFF}```\n");
    assert_says(
        verdict(&report(&text)),
        &["Uncertain", "if their LLVM is 19 to 21", "fixed in 22"],
    );
    let old = report(&format!("LLVM version 20.1.8\n{text}"));
    assert_says(verdict(&old), &["**An invalid operand", "fixed in 22"]);
    let new = report(&format!("LLVM version 22.1.8\n{text}"));
    assert_says(
        verdict(&new),
        &["**Cannot tell from MIR alone, but no error shows"],
    );
}

#[test]
fn a_whole_output_that_no_version_gives_is_the_verdict() {
    let after = "bb.0:\nliveins: $vgpr0\n%0:vgpr_32 = COPY $vgpr0\n$vgpr0 = COPY %0\nSI_RETURN implicit $vgpr0\n";
    let note = report(&format!("Before:\n{ABSDIFF}\nAfter:\n{after}"));
    assert_says(
        verdict(&note),
        &["is not what mirstep's `si-fix-sgpr-copies` gives"],
    );
}

#[test]
fn an_error_that_rests_on_the_default_version_is_uncertain() {
    let body = "bb.0:\nliveins: $vgpr0\n%0:vgpr_32 = COPY $vgpr0\n$sgpr0 = COPY %0\nSI_RETURN_TO_EPILOG $sgpr0\n";
    let text = format!("Built with `llc -mcpu=gfx900`:\n```\n{body}```\n");
    let note = report(&text);
    assert_says(&note, &["uncertain `illegal-copy`", "names no one version"]);
    assert_lacks(&note, &["error `"]);
    // The compiler's own error settles it.
    let confirmed = report(&format!("{text}error: illegal VGPR to SGPR copy\n"));
    assert_says(&confirmed, &["error `illegal-copy`"]);
}

#[test]
fn an_error_that_rests_on_a_guessed_cpu_is_uncertain() {
    let text = include_str!("reports/guessed-cpu-false-error.md");
    let note = report(text);
    assert_says(verdict(&note), &["**Uncertain", "the CPU is a guess"]);
    assert_lacks(&note, &["error `", "**An invalid"]);
    assert_eq!(mirstep(&["check", "-"], text).status, 0);

    let stated = mirstep(&["report", "-", "--mcpu", "gfx900"], text).stdout;
    assert_says(&stated, &["error `invalid-operand`"]);
    assert_eq!(mirstep(&["check", "-", "--mcpu", "gfx900"], text).status, 1);
}

#[test]
fn the_verifiers_dump_after_selection_is_the_passes_output() {
    let text = include_str!("reports/verifier-log.log");
    let note = report(text);
    assert_says(
        verdict(&note),
        &[
            "An invalid operand in `distance`",
            "that pass made the fault",
        ],
    );
    assert_lacks(&note, &["already in the input"]);
    let checked = mirstep(&["check", "-"], text);
    assert_eq!(checked.status, 1);
    assert_lacks(&checked.stdout, &["already in the input"]);
}

#[test]
fn a_pair_from_another_pass_is_not_judged() {
    let text = include_str!("reports/other-pass-blamed.md");
    let bare = text
        .replace("Before si-fold-operands", "Before")
        .replace("After si-fold-operands", "After");
    let half = text.replace("After si-fold-operands", "After");
    for text in [text, &bare, &half] {
        let note = report(text);
        assert_says(
            verdict(&note),
            &["from `si-fold-operands`, so it tells nothing about `si-fix-sgpr-copies`"],
        );
        assert_lacks(&note, &["rule"]);
    }
}

#[test]
fn assembly_alone_shows_a_waterfall_loop_and_its_operand() {
    let text = include_str!("reports/assembly-only.md");
    let note = report(text);
    assert_says(
        verdict(&note),
        &["a waterfall loop on the descriptor `s[8:11]` of `buffer_store_dword`"],
    );
    assert_says(&note, &["-mcpu=gfx90a -stop-before=si-fix-sgpr-copies"]);
    // A divergent loop narrows EXEC too, but compares no value that it has read.
    let plain = report(&text.replace("vcc, s[8:9], v[4:5]", "vcc, 0, v[4:5]"));
    assert_lacks(verdict(&plain), &["is a waterfall"]);
}

#[test]
fn assembly_alone_shows_bank_moves_and_blames_no_pass() {
    let note = report(
        "```\nv_accvgpr_write_b32 a0, 0\n.LBB0_1:\nv_accvgpr_mov_b32 a0, a4\nv_accvgpr_read_b32 v1, a1\n\
         s_cbranch_scc1 .LBB0_1\n```\n",
    );
    assert_says(
        verdict(&note),
        &["2 bank moves in a loop", "cannot be told"],
    );
}

#[test]
fn a_backtrace_alone_names_the_pass_the_function_and_the_cpu() {
    let text = include_str!("reports/backtrace-only.md");
    let note = report(text);
    assert_says(
        verdict(&note),
        &["in `si-fix-sgpr-copies`, on `@walk`, for gfx90a"],
    );
    assert_says(
        &note,
        &["-mcpu=gfx90a -stop-before=si-fix-sgpr-copies walk.ll"],
    );

    let early = report(&text.replace(
        "SI Fix SGPR copies",
        "AMDGPU DAG->DAG Pattern Instruction Selection",
    ));
    assert_says(verdict(&early), &["that pass is not the cause"]);
    assert_lacks(&early, &["-stop-before"]);
    let late = report(&text.replace("SI Fix SGPR copies", "Greedy Register Allocator"));
    assert_says(
        verdict(&late),
        &["`Greedy Register Allocator`", "cannot tell"],
    );
}

#[test]
fn source_or_prose_gets_the_command_to_ask_for() {
    let reports = [
        (
            "__global__ void k() {}\nOn an MI300X.\n",
            "hipcc --offload-arch=gfx942 --cuda-device-only",
        ),
        ("@triton.jit\ndef k(): pass\n", "`~/.triton/cache`"),
        (
            "It is slow on gfx1100.\n",
            "-mcpu=gfx1100 -stop-before=si-fix-sgpr-copies",
        ),
        (
            "My program prints\nAssertion `x > 0' failed.\n",
            "-mcpu=CPU",
        ),
    ];
    for (text, request) in reports {
        let note = report(text);
        assert_says(verdict(&note), &["**Cannot tell"]);
        assert_says(&note, &[request]);
    }
}

#[test]
fn a_fragment_with_no_fault_is_not_called_sound() {
    let note = report(include_str!("reports/ir-hidden-by-fragment.md"));
    assert_says(
        verdict(&note),
        &["**Cannot tell", "LLVM IR could not be compiled here"],
    );
}

#[test]
fn what_repeats_is_said_once() {
    let copies: String = (0..5)
        .map(|number| format!("$sgpr{number} = COPY %0\n"))
        .collect();
    let text = format!(
        "LLVM version 22.1.8\nAfter the pass:\n%0:vgpr_32 = COPY $vgpr0\n{copies}%1:vgpr_32 = COPY $odd\n%2:vgpr_32 = COPY $odd\n"
    );
    let finished = mirstep(&["report", "-"], text);
    assert_eq!(finished.stdout.matches("error `illegal-copy`").count(), 1);
    assert_says(&finished.stdout, &["And 4 more like it"]);
    assert_eq!(
        finished.stderr.matches("warning").count(),
        1,
        "{}",
        finished.stderr
    );
}

#[test]
fn nothing_or_another_target_is_refused() {
    for text in [
        " \n",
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

    const RELAY: &str = include_str!("reports/ir-hidden-by-fragment.md");

    fn report_with_llc(arguments: &[&str], text: &str) -> String {
        let llc = which::which("llc-22").expect("llc-22 is installed");
        let llc = llc.to_string_lossy();
        let start = ["report", "-", "--llc", &llc];
        let finished = common::mirstep(&[&start, arguments].concat(), text);
        assert_eq!(finished.status, 0, "{}", finished.stderr);
        finished.stdout
    }

    #[test]
    fn llc_agrees_about_a_dump() {
        assert_says(
            &report_with_llc(&[], LOG),
            &["gives the same MIR as mirstep's rule `llvm22`"],
        );
    }

    #[test]
    fn whole_ir_wins_over_a_fragment_however_it_is_pasted() {
        let quoted: String = RELAY.lines().map(|line| format!("> {line}\n")).collect();
        let sound = "```\ndefine void @fine() {\n  ret void\n}\n```\n";
        for text in [
            RELAY.to_owned(),
            quoted,
            RELAY.replace("```llvm\n", "").replace("```\n", ""),
            format!("This compiles:\n{sound}{RELAY}"),
        ] {
            let note = report_with_llc(&[], &text);
            assert_says(verdict(&note), &["An illegal VGPR-to-SGPR copy in `relay`"]);
            assert_says(
                &note,
                &[
                    "error `illegal-copy`",
                    "- gfx90a",
                    "the pass of 23 no longer does it",
                ],
            );
        }
    }

    #[test]
    fn notes_are_taken_off_ir() {
        let text = include_str!("reports/ir-with-notes.md");
        let bare = text
            .split("```")
            .nth(1)
            .expect("it has a fence")
            .replace("llvm\n", "");
        for (arguments, text) in [(&[][..], text), (&["--mtriple", "aarch64"], &bare)] {
            let note = report_with_llc(arguments, text);
            assert_says(
                verdict(&note),
                &[
                    "whether `bump` is compiled correctly",
                    "No error shows in what the `regbankselect`",
                ],
            );
        }
    }

    #[test]
    fn the_regression_in_ir_is_measured_to_the_end_and_gets_advice() {
        let issue = format!(
            "This is slow:\n\n```llvm\n{}```\n",
            include_str!("pastes/accumulate.ll")
        );
        let note = report_with_llc(&[], &issue);
        assert_says(
            verdict(&note),
            &[
                "accumulator regression",
                "The final loops have 4 bank moves under 22's rule `llvm22`, and none with 23's",
                "What helps: `-amdgpu-mfma-vgpr-form=1`",
            ],
        );
        // Its other function is sound, and must not spoil llc's run of this one.
        assert_says(
            &note,
            &[
                "gives the same MIR as mirstep's rule `llvm22`",
                "Checked, with no finding: `other`",
            ],
        );
        assert_lacks(
            &report_with_llc(&["--quick"], &issue),
            &["final loops", "What helps"],
        );
    }

    #[test]
    fn a_later_passes_miscompile_is_not_called_clean() {
        let note = report_with_llc(&[], include_str!("llvm-bugs/lost-clamp.ll"));
        assert_says(
            verdict(&note),
            &["A miscompile", "first differ after `si-fold-operands`"],
        );
    }

    #[test]
    fn ir_that_fails_before_the_pass_gets_a_note() {
        let ir = "; RUN: llc -mtriple=amdgcn -mcpu=gfx900\ndefine <4 x float> @f(float %a, <4 x float> %c) {\n  \
            %r = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %a, float %a, <4 x float> %c, i32 0, i32 0, i32 0)\n  \
            ret <4 x float> %r\n}\n";
        let beside = format!("{ir}define void @g() {{\n  ret void\n}}\n");
        for text in [ir, &beside] {
            let note = report_with_llc(&[], text);
            assert_says(
                verdict(&note),
                &["before it reaches `si-fix-sgpr-copies`", "Cannot select"],
            );
        }
    }

    #[test]
    fn a_crash_that_is_not_reproduced_still_leads() {
        let text = format!(
            "{}```\ndefine void @walk() {{\n  ret void\n}}\n```\n",
            include_str!("reports/backtrace-only.md")
        );
        let note = report_with_llc(&[], &text);
        assert_says(
            verdict(&note),
            &["**The compiler crashes", "not reproduced here"],
        );
    }
}
