//! Real builds: which compiler made them, what their assembly costs, and what would help.
//!
//! `builds/rescale.log` is what llc 22 prints for `rescale.ll` under `-print-changed=quiet`, from instruction selection on.

mod common;

use common::mirstep;
use serde_json::Value as Json;
use std::path::Path;

fn objects(arguments: &[&str], stdin: &str) -> Vec<Json> {
    let finished = mirstep(&[arguments, &["--json"]].concat(), stdin);
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    let parse = |line| serde_json::from_str(line).expect("each line is JSON");
    finished.stdout.lines().map(parse).collect()
}

/// A folder as Triton leaves it. Gives its path.
fn triton_folder(root: &Path, name: &str, release: &str, ir: &str) -> String {
    let folder = root.join(name);
    let options =
        format!(r#"{{"triton_version": "{release}", "arch": "gfx942", "llvm_fn_attrs": []}}"#);
    std::fs::create_dir(&folder).expect("the folder is made");
    std::fs::write(folder.join("k.json"), options).expect("the options are written");
    std::fs::write(folder.join("k.llir"), ir).expect("the IR is written");
    folder.to_string_lossy().into_owned()
}

const RESCALE: &str = include_str!("builds/rescale.ll");
const FUNCTION: &str =
    "name: f\nbody: |\n  bb.0:\n    %0:vgpr_32 = COPY $vgpr0\n    %1:sreg_32 = COPY %0\n";

#[test]
fn a_triple_gives_the_cpu_and_the_version() {
    let text = format!("# RUN: llc -mtriple=amdgpu11.00 %s\n---\n{FUNCTION}");
    let header = mirstep(&["trace", "-"], &text).stdout;
    assert!(
        header.contains("gfx1100 (from the triple) · as LLVM 24 snapshot (from the triple)"),
        "{header}"
    );
    assert_eq!(objects(&["trace", "-"], &text)[0]["llvm"], 24);
    assert_eq!(
        objects(&["trace", "-", "--llvm", "21"], &text)[0]["llvm"],
        21
    );
    assert_eq!(objects(&["trace", "-"], FUNCTION)[0]["llvm"], 22);
}

#[test]
fn a_folder_of_many_builds_is_listed_and_one_names_the_compiler_that_it_needs() {
    let root = tempfile::tempdir().unwrap();
    let one = triton_folder(root.path(), "one", "3.9.0", RESCALE);
    triton_folder(root.path(), "two", "3.6.0", RESCALE);
    let listed = mirstep(&["trace", root.path().to_str().unwrap()], "").stderr;
    for wanted in ["2 builds", "k · gfx942 · Triton 3.9.0", "two/k.llir"] {
        assert!(listed.contains(wanted), "{listed}");
    }
    let finished = mirstep(&["trace", &format!("{one}/k.json")], "");
    assert_eq!(finished.status, 2);
    for wanted in ["needs LLVM 24 (from Triton 3.9.0)", "LLVM_IR_ENABLE_DUMP=1"] {
        assert!(finished.stderr.contains(wanted), "{}", finished.stderr);
    }
}

#[test]
fn tritons_late_dump_is_refused_with_what_to_use() {
    let text = format!(
        "--- |\n  source_filename = \"LLVMDialectModule\"\n...\n---\nisSSA:           false\n{FUNCTION}"
    );
    let finished = mirstep(&["trace", "-"], text);
    assert!(
        finished.status == 2 && finished.stderr.contains("Triton's cache"),
        "{}",
        finished.stderr
    );
}

#[test]
fn a_whole_log_is_blamed_with_no_compiler() {
    let moves = objects(&["blame", "tests/builds/rescale.log"], "");
    let count = |start: &str| {
        let starts = |found: &&Json| found["text"].as_str().unwrap().starts_with(start);
        moves.iter().filter(starts).count()
    };
    assert_eq!(
        (
            count("v_accvgpr_read"),
            count("v_accvgpr_write"),
            moves.len()
        ),
        (4, 4, 8)
    );
    assert!(
        moves
            .iter()
            .all(|found| found["cost"] == "bank-move" && found["pass"].is_string())
    );

    let partial = mirstep(&["blame", "tests/pastes/before-and-after.log"], "");
    assert!(
        partial.status == 2 && partial.stderr.contains("whole log"),
        "{}",
        partial.stderr
    );
}

#[cfg(feature = "llc-tests")]
mod with_llc {
    use super::*;

    fn llc() -> String {
        let path = which::which("llc-22").expect("llc-22 is on PATH");
        path.to_string_lossy().into_owned()
    }

    fn compiled(arguments: &[&str], stdin: &str) -> Vec<Json> {
        objects(&[arguments, &["--llc", &llc()]].concat(), stdin)
    }

    #[test]
    fn llc_and_its_log_give_the_same_makers() {
        let makers = |found: Vec<Json>| -> Vec<_> {
            found
                .iter()
                .map(|found| (found["pass"].clone(), found["decision"].clone()))
                .collect()
        };
        assert_eq!(
            makers(compiled(&["blame", "tests/builds/rescale.ll"], "")),
            makers(objects(&["blame", "tests/builds/rescale.log"], ""))
        );
    }

    #[test]
    fn llc_shows_that_each_of_the_samples_moves_has_a_phi_for_its_cause() {
        let moves = compiled(&["blame", "samples/matmul.mir"], "");
        let mut causes: Vec<_> = moves
            .iter()
            .map(|own| own["cause"].as_str().unwrap())
            .collect();
        causes.sort_unstable();
        assert_eq!(
            causes,
            Vec::from_iter((10..18).map(|phi| format!("phi:%{phi}")))
        );
        assert!(
            moves
                .iter()
                .all(|own| own["pass"] == "phi-node-elimination" && own["decision"].is_null())
        );
    }

    #[test]
    fn llc_finishes_tuples_that_are_aligned_only_later() {
        let rows = compiled(
            &["compare", "--asm", "tests/verdicts/aligned-later.mir"],
            "",
        );
        assert_eq!(rows[0]["assembly"]["bank_moves"], 0, "{rows:?}");
    }

    #[test]
    fn llc_moving_a_waterfall_loop_is_not_taken_for_making_it() {
        let costly = compiled(&["blame", "tests/verdicts/waterfall-maker.ll"], "");
        let loops: Vec<_> = costly
            .iter()
            .filter(|own| own["cost"] == "waterfall")
            .collect();
        let decisions: std::collections::HashSet<_> = loops
            .iter()
            .map(|own| own["decision"].as_str().unwrap())
            .collect();
        assert_eq!(decisions.len(), 16);
        assert!(loops.iter().all(|own| own["pass"] == "si-fix-sgpr-copies"));
    }

    #[test]
    fn llc_gives_no_cause_where_the_other_choice_is_wrong() {
        let file = "tests/verdicts/flip-advice-miscompiles.ll";
        let costly = compiled(&["blame", file], "");
        assert!(!costly.is_empty() && costly.iter().all(|own| own["cause"].is_null()));
        let advice = compiled(&["advise", file], "");
        assert!(
            advice.iter().all(|own| own["condition"].is_null()),
            "{advice:?}"
        );
    }

    #[test]
    fn llc_leads_a_waterfall_back_to_its_decision_and_the_advice_removes_it() {
        let blamed = compiled(&["blame", "tests/builds/waterfall.ll"], "");
        let waterfall = blamed
            .iter()
            .find(|found| found["cost"] == "waterfall")
            .unwrap();
        assert!(
            waterfall["decision"]
                .as_str()
                .unwrap()
                .starts_with("waterfall:")
        );
        assert_eq!(waterfall["source"], "offset.c:4");

        let best = &compiled(&["advise", "tests/builds/waterfall.ll"], "")[0];
        assert_eq!(best["change"], "make the value at offset.c:2 scalar");
        assert!(
            best["after"]["loop_instructions"].as_u64()
                < best["before"]["loop_instructions"].as_u64()
        );
        assert!(best["condition"].as_str().unwrap().contains("can show"));
    }

    #[test]
    fn llc_of_each_version_compiles_ir_and_a_crash_is_that_versions() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        symlink(llc(), folder.path().join("llc-22")).unwrap();
        let older = folder.path().join("llc-21");
        let script = "#!/bin/sh\n[ \"$1\" = --version ] && echo 'LLVM version 21.1.0' && exit\nkill -SEGV $$\n";
        std::fs::write(&older, script).unwrap();
        std::fs::set_permissions(&older, std::fs::Permissions::from_mode(0o755)).unwrap();
        let output = std::process::Command::new(env!("CARGO_BIN_EXE_mirstep"))
            .args(["compare", "--versions", "tests/builds/rescale.ll"])
            .env("PATH", folder.path())
            .env("ROCM_PATH", folder.path())
            .output()
            .unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(
            text.starts_with("rescale: The compile is broken in 21, fixed in 22."),
            "{text}"
        );
    }

    #[test]
    fn llc_gets_code_generation_flags_and_no_others() {
        let text = format!(
            "; RUN: llc -amdgpu-mfma-vgpr-form -load=evil.so -amdgpu-no-such-flag %s\n{RESCALE}"
        );
        let finished = mirstep(&["run", "-", "--llc", &llc()], text);
        assert!(finished.stdout.contains("_vgprcd_"), "{}", finished.stderr);
        assert!(
            finished
                .stderr
                .contains("-load=evil.so -amdgpu-no-such-flag"),
            "{}",
            finished.stderr
        );
    }

    #[test]
    fn llc_is_not_taken_for_the_compiler_of_assembly_that_it_does_not_give() {
        let root = tempfile::tempdir().unwrap();
        let folder = triton_folder(root.path(), "one", "3.6.0", RESCALE);
        let shipped = "\t.type\trescale,@function\nrescale:\n.LBB0_1:\n\ts_nop 0\n\ts_cbranch_scc1 .LBB0_1\n\ts_endpgm\n";
        std::fs::write(format!("{folder}/k.amdgcn"), shipped).unwrap();
        let finished = mirstep(&["blame", &folder, "--json", "--llc", &llc()], "");
        assert!(
            finished.stdout.is_empty() && finished.stderr.contains("does not reproduce"),
            "{}",
            finished.stderr
        );

        let advice = compiled(&["advise", &folder], "");
        let flag = advice
            .iter()
            .find(|found| found["change"] == "-amdgpu-mfma-vgpr-form=1")
            .unwrap();
        assert_eq!(
            (&flag["can_be_set"], &flag["reproduced"]),
            (&false.into(), &false.into())
        );
    }

    #[test]
    fn llc_shows_which_difference_between_two_builds_matters() {
        let folder = tempfile::tempdir().unwrap();
        let other = folder.path().join("other.ll");
        std::fs::write(
            &other,
            RESCALE.replace("#0 = {", "#0 = { \"amdgpu-agpr-alloc\"=\"0\""),
        )
        .unwrap();
        let found = compiled(
            &[
                "compare",
                other.to_str().unwrap(),
                "tests/builds/rescale.ll",
            ],
            "",
        );
        assert_eq!(
            (
                &found[0]["assembly"]["bank_moves"],
                &found[1]["assembly"]["bank_moves"]
            ),
            (&0.into(), &8.into())
        );
        let message = found[2]["message"].as_str().unwrap();
        assert!(
            message.contains("With amdgpu-agpr-alloc=0, B has"),
            "{message}"
        );
    }

    #[test]
    fn llc_failing_on_one_function_spoils_no_other() {
        // Instruction selection fails on the first, and a later pass on the second.
        let early = "define i32 @early() #0 {\n  %x = call i32 @llvm.amdgcn.s.get.waveid.in.workgroup()\n  ret i32 %x\n}\n";
        let late = "define void @late() #0 {\n  call void @llvm.amdgcn.s.barrier.signal(i32 -1)\n  ret void\n}\n";
        let finished = mirstep(
            &["blame", "-", "--llc", &llc()],
            format!("{RESCALE}{early}{late}"),
        );
        for wanted in ["early is left out", "error: late: "] {
            assert!(finished.stderr.contains(wanted), "{}", finished.stderr);
        }
        assert!(
            finished.stdout.contains("8 bank moves"),
            "{}",
            finished.stdout
        );
    }

    #[test]
    fn llc_loads_one_function_of_many_with_a_private_array() {
        let array = "define amdgpu_kernel void @array(i32 %i) {\n  %a = alloca [512 x i32], addrspace(5)\n  \
            %p = getelementptr i32, ptr addrspace(5) %a, i32 %i\n  store volatile i32 %i, ptr addrspace(5) %p\n  ret void\n}\n";
        let options = [
            "run",
            "-",
            "--function",
            "array",
            "--mcpu",
            "gfx90a",
            "--llc",
            &llc(),
        ];
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, mirstep(&options, format!("{RESCALE}{array}")).stdout).unwrap();
        let finished = std::process::Command::new(llc())
            .args([
                "-x",
                "mir",
                "-mcpu=gfx90a",
                "-start-after=si-fix-sgpr-copies",
                "-o",
                "-",
            ])
            .arg(file.path())
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&finished.stdout).contains("buffer_store_dword"));
    }
}
