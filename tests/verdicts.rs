//! Reports that are mostly not about the pass, each with the answer that llc and lli give.

#![cfg(test)]

mod common;
#[path = "common/note.rs"]
mod note;

use note::{assert_lacks, assert_says, report, verdict};

#[test]
fn a_table_is_not_assembly() {
    let note = report(include_str!("verdicts/table-read-as-assembly.md"));
    assert_says(verdict(&note), &["has no MIR, LLVM IR, assembly"]);
    assert_lacks(&note, &["assembly at line"]);
}

#[test]
fn the_printers_repeated_error_is_one_finding_in_final_code() {
    let note = report(include_str!("verdicts/illegal-instruction-log.md"));
    assert_says(
        verdict(&note),
        &["`$src_shared_base`", "this is final code"],
    );
    assert_eq!(note.matches("error `invalid-operand`").count(), 1);
    assert_lacks(&note, &["before the pass", "line 3", "line 4"]);
}

#[test]
fn the_verifiers_banner_names_the_pass() {
    let note = report(include_str!("verdicts/verifier-names-pass.md"));
    assert_says(verdict(&note), &["right after `si-fold-operands`"]);
}

#[test]
fn mir_alone_is_never_called_faultless() {
    let later = report(include_str!("verdicts/missing-wait.mir"));
    assert_says(
        verdict(&later),
        &["**Cannot tell: this MIR is for `si-insert-waitcnts`"],
    );
    let healthy = report(include_str!("verdicts/aligned-later.mir"));
    assert_says(
        verdict(&healthy),
        &["**Cannot tell from MIR alone, but no error shows"],
    );
    assert_lacks(&healthy, &["invalid-operand"]);
}

#[cfg(feature = "llc-tests")]
mod with_every_llc {
    use super::*;
    use std::process::Command;

    const ALL: [u32; 6] = [19, 20, 21, 22, 23, 24];

    /// With only these versions on `PATH`.
    fn run_among(versions: &[u32], arguments: &[&str]) -> String {
        let root = env!("CARGO_MANIFEST_DIR");
        let folder = tempfile::tempdir().unwrap();
        for version in versions {
            let mut installer = Command::new(format!("{root}/tools/get-llc"));
            let found = installer.arg(version.to_string()).output().unwrap();
            let llc = String::from_utf8(found.stdout).unwrap();
            std::os::unix::fs::symlink(llc.trim(), folder.path().join(format!("llc-{version}")))
                .unwrap();
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_mirstep"));
        command
            .args(arguments)
            .env("PATH", folder.path())
            .current_dir(root);
        let output = command.output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(0 | 1)), "{errors}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn note_on(file: &str) -> String {
        run_among(&ALL, &["report", &format!("tests/{file}")])
    }

    #[test]
    fn a_miscompile_has_its_pass_and_its_versions() {
        let always = "in LLVM 19 to 24.";
        let until_24 = "in LLVM 19 to 23, and is fixed in 24";
        for (file, pass, versions) in [
            (
                "selection/gisel-extract-whole-word.ll",
                "`instruction-select`",
                always,
            ),
            (
                "selection/gisel-final-compared-with-itself.ll",
                "`si-fold-operands`",
                always,
            ),
            ("selection/isel-carry-out.ll", "`amdgpu-isel`", until_24),
            ("selection/isel-dot4-wide-sum.ll", "`amdgpu-isel`", always),
            (
                "selection/isel-udiv-large-numerator.ll",
                "`amdgpu-isel`",
                until_24,
            ),
            (
                "selection/or-minus-one.ll",
                "`si-fold-operands`",
                "19 to 22, and is fixed in 23",
            ),
            (
                "verdicts/verifier-hides-miscompile.ll",
                "`si-pre-emit-peephole`",
                always,
            ),
        ] {
            assert_says(
                verdict(&note_on(file)),
                &["**A miscompile of", pass, versions],
            );
        }
    }

    #[test]
    fn a_failure_has_its_pass_and_its_versions() {
        let cases: [(_, &[_]); 4] = [
            (
                "selection/gisel-fails-before-pass.ll",
                &["`instruction-select`", "19 to 23, and is fixed in 24"],
            ),
            (
                "selection/gisel-missing-rule.ll",
                &[
                    "**LLVM 24 crashes",
                    "`amdgpu-regbanklegalize`",
                    "not in 19 to 23",
                ],
            ),
            (
                "verdicts/verifier-names-pass.ll",
                &["after `si-fold-operands`", "19 to 21, and is fixed in 22"],
            ),
            (
                "verdicts/left-out.ll",
                &["crashes on `cannot_select`", "before it reaches"],
            ),
        ];
        for (file, phrases) in cases {
            assert_says(verdict(&note_on(file)), phrases);
        }
    }

    #[test]
    fn a_fallback_from_global_isel_is_no_fix() {
        let note = note_on("selection/gisel-fallback-called-fixed.ll");
        assert_says(
            verdict(&note),
            &[
                "falls back",
                "`amdgpu-regbanklegalize`",
                "in LLVM 22 to 24.",
                "In 20, 21 it crashes",
                "in 19 is not known",
            ],
        );
        assert_lacks(verdict(&note), &["is fixed"]);
    }

    #[test]
    fn a_version_that_was_not_tried_is_neither_broken_nor_fixed() {
        let note = run_among(
            &[19, 22],
            &["report", "tests/verdicts/verifier-names-pass.ll"],
        );
        assert_says(
            verdict(&note),
            &[
                "in LLVM 19, and is fixed by 22",
                "in 20, 21, 23, 24 is not known",
            ],
        );
    }

    #[test]
    fn the_function_that_crashes_spoils_no_other() {
        let note = note_on("verdicts/crash-owner.ll");
        assert_says(verdict(&note), &["crashes on `guilty`"]);
        assert_says(&note, &["Checked, with no finding: `innocent`"]);
    }

    #[test]
    fn verify_and_check_list_what_they_left_out() {
        let file = "tests/verdicts/left-out.ll";
        let verified = run_among(&[22], &["verify", file]);
        assert_says(
            &verified,
            &[
                "cannot_select is left out",
                "1/1 functions match llc; 1 function left out",
            ],
        );
        let checked = run_among(&[22], &["check", file]);
        assert_says(
            checked.lines().last().unwrap(),
            &["not checked", "cannot_select"],
        );
    }

    #[test]
    fn a_stand_in_is_in_the_verdict() {
        let target = [
            "--llvm",
            "22",
            "--mtriple",
            "amdgcn-amd-amdhsa",
            "--mcpu",
            "gfx900",
        ];
        let arguments = [&["report", "tests/verdicts/stand-in.ll"][..], &target].concat();
        assert_says(
            verdict(&run_among(&[19], &arguments)),
            &["**Uncertain", "llc 19.1.7 stood in"],
        );
        assert_says(verdict(&run_among(&[22], &arguments)), &["**A miscompile"]);
    }

    #[test]
    fn no_fault_is_found_only_by_compiling_running_and_comparing() {
        let file = "tests/verdicts/opt-run-line.ll";
        let note = run_among(&ALL, &["report", file]);
        assert_says(
            verdict(&note),
            &["**No fault found in `f`", "holds for 19 to 21, 23, 24"],
        );
        assert_lacks(&note, &["|"]);
        assert_says(
            verdict(&run_among(&ALL, &["report", file, "--quick"])),
            &["**Cannot tell"],
        );
    }

    #[test]
    fn a_regression_outside_loops_is_found() {
        let file = "tests/verdicts/occupancy-without-loops.ll";
        let note = run_among(&ALL, &["report", file]);
        assert_says(
            verdict(&note),
            &[
                "lower occupancy under LLVM 23, 24",
                "8 in LLVM 19 to 22; 6 in",
                "61 in",
                "75 in",
            ],
        );
        assert_says(
            &run_among(&ALL, &["compare", "--versions", file]),
            &["The occupancy is lower in 23, 24"],
        );

        let file = "tests/verdicts/spills-without-loops.ll";
        let note = run_among(&ALL, &["report", file]);
        assert_says(
            verdict(&note),
            &["scratch memory under LLVM 21, 22", "44 in 21; 24 in 22"],
        );
        let compared = run_among(&ALL, &["compare", "--versions", file]);
        assert_says(&compared, &["more scratch in 21, 22, fixed in 23"]);
    }

    #[test]
    fn each_version_runs_the_passes_that_mirstep_lacks() {
        let note = run_among(&[22, 23], &["report", "tests/verdicts/missing-wait.mir"]);
        assert_says(
            verdict(&note),
            &[
                "in LLVM 22 that command adds 1 `S_WAIT_XCNT`",
                "in LLVM 23 that command removes",
            ],
        );
    }

    #[test]
    fn a_cost_has_its_maker_and_no_wrong_advice() {
        let needed = run_among(
            &[22],
            &["report", "tests/verdicts/flip-advice-miscompiles.ll"],
        );
        assert_says(verdict(&needed), &["1 waterfall loop", "soffset"]);
        assert_lacks(&needed, &["What helps"]);
        let many = run_among(&[22], &["report", "tests/verdicts/waterfall-maker.ll"]);
        assert_says(
            verdict(&many),
            &["16 waterfall loops from si-fix-sgpr-copies"],
        );
        assert_lacks(&many, &["branch-folder"]);
        let irreducible = run_among(&[22], &["report", "tests/verdicts/irreducible.mir"]);
        assert_says(verdict(&irreducible), &["have 1 bank move"]);
    }
}
