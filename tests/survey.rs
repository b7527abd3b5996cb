//! `mirstep survey`, and `compare` on two trees.

mod common;

use common::mirstep;
use serde_json::{Value as Json, json};
use std::path::Path;

/// 96 registers, an outer loop with three moves, and an inner one with an MFMA and one move.
const NESTED: &str = include_str!("survey/nested.s");
const MOVE: &str = "\tv_accvgpr_read_b32 v3, a8\n";

fn objects(stdout: &str) -> Vec<Json> {
    stdout
        .lines()
        .map(|line| serde_json::from_str(line).expect("each line is JSON"))
        .collect()
}

fn survey(path: &Path) -> Vec<Json> {
    let finished = mirstep(&["survey", "--json", &path.to_string_lossy()], "");
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    objects(&finished.stdout)
}

fn fields(object: &Json, names: &[&str]) -> Json {
    names.iter().map(|&name| object[name].clone()).collect()
}

/// A folder of Triton's cache.
fn add_build(root: &Path, folder: &str, assembly: &str, waves: u32, lds_bytes: u32) {
    let folder = root.join(folder);
    let options = json!({"shared": lds_bytes, "num_warps": waves, "warp_size": 64});
    std::fs::create_dir_all(&folder).expect("the folder is made");
    std::fs::write(folder.join("k.amdgcn"), assembly).expect("the assembly is written");
    std::fs::write(folder.join("k.json"), options.to_string()).expect("the options are written");
}

fn folder() -> tempfile::TempDir {
    tempfile::tempdir().expect("there is a temporary folder")
}

#[test]
fn each_loop_has_its_own_figures_and_an_unknown_launch_is_said_to_be() {
    let [kernel, outer, inner] = &survey(Path::new("tests/survey/nested.s"))[..] else {
        panic!("expected a kernel and two loops");
    };
    let names = [
        "cpu",
        "vgprs",
        "agprs",
        "sgprs",
        "lds_bytes",
        "occupancy",
        "limited_by",
    ];
    assert_eq!(
        fields(kernel, &names),
        json!(["gfx950", 64, 32, 22, null, 5, "registers"])
    );
    let names = [
        "label",
        "depth",
        "instructions",
        "bank_moves",
        "hottest",
        "cycles",
    ];
    assert_eq!(
        fields(outer, &names),
        json!([".LBB0_1", 1, 6, 3, false, null])
    );
    assert_eq!(
        fields(inner, &names),
        json!([".LBB0_2", 2, 4, 1, true, null])
    );
    assert_eq!(inner["estimate"]["basis"], "several-waves");
    let text = mirstep(&["survey", "-"], NESTED.replace('\n', "\r\n")).stdout;
    assert!(
        text.contains("≤5") && text.contains("The LDS given at launch and"),
        "{text}"
    );
}

#[test]
fn tritons_launch_decides_the_occupancy() {
    let cases = [
        (
            4,
            75_936,
            "2, limited by LDS: 75,936 bytes; 53,760 or fewer would give 3.",
        ),
        (
            16,
            0,
            "4, limited by registers: 96; 64 or fewer would give 8.",
        ),
        (4, 170_000, "0 (it cannot be launched), limited by LDS"),
    ];
    for (waves, lds_bytes, sentence) in cases {
        let root = folder();
        add_build(root.path(), "A", NESTED, waves, lds_bytes);
        let text = mirstep(&["survey", &root.path().to_string_lossy()], "").stdout;
        assert!(text.contains(sentence), "{text}");
    }
}

#[test]
fn one_wave_to_a_simd_gets_cycles() {
    let root = folder();
    add_build(root.path(), "A", NESTED, 4, 131_072);
    // The MFMA blocks issue for 8 of its 16 cycles, and three instructions take 12.
    let inner = &survey(root.path())[2];
    assert_eq!(inner["cycles"], 20);
    assert_eq!(
        fields(&inner["estimate"]["shares"], &["matrix", "scalar"]),
        json!([16, 4])
    );
}

#[test]
fn the_worst_comes_first_and_a_damaged_file_spoils_nothing_else() {
    let root = folder();
    add_build(root.path(), "fine", NESTED, 4, 0);
    add_build(
        root.path(),
        "spills",
        &NESTED.replace(MOVE, "\tscratch_load_dword v3, off, off\n"),
        4,
        0,
    );
    add_build(
        root.path(),
        "cut",
        &NESTED[..NESTED.find(MOVE).expect("it has the move")],
        4,
        0,
    );
    add_build(root.path(), "options", NESTED, 4, 0);
    let write = |name: &str, bytes: &[u8]| {
        std::fs::write(root.path().join(name), bytes).expect("it is written")
    };
    write("options/k.json", b"{\"shared\": ");
    write("junk.hsaco", b"\x7fELF\x02\x01\x01");
    write("host.s", b"main:\n\tret\n");

    let finished = mirstep(&["survey", "--json", &root.path().to_string_lossy()], "");
    let mut kernels = objects(&finished.stdout);
    kernels.retain(|object| object["kind"] == "kernel");
    assert_eq!((finished.status, kernels.len()), (0, 3));
    assert!(kernels[0]["build"].to_string().contains("spills"));
    let warnings = Vec::from_iter(finished.stderr.lines());
    let expected = [
        "k.amdgcn is cut off",
        "junk.hsaco: it is damaged",
        "k.json is damaged",
    ];
    assert_eq!(warnings.len(), expected.len(), "{warnings:?}");
    for (warning, expected) in warnings.iter().zip(expected) {
        assert!(warning.contains(expected), "{warning}");
    }
}

#[test]
fn assembly_that_ends_before_its_metadata_is_said_to_be_cut_off() {
    let code = &NESTED[..NESTED.find("\t.amdgpu_metadata").expect("it has metadata")];
    let finished = mirstep(
        &["survey", "-"],
        format!("\t.amdhsa_code_object_version 5\n{code}"),
    );
    assert!(finished.stderr.contains("is cut off") && finished.stdout.contains("nested"));
}

#[test]
fn a_file_with_no_kernel_is_an_error() {
    let finished = mirstep(&["survey", "Cargo.toml"], "");
    assert_eq!(finished.status, 2);
    assert!(finished.stderr.contains("holds no AMDGPU assembly"));
}

#[test]
fn a_disassemblys_loops_come_from_the_encodings_of_its_branches() {
    let text = "k.co:\tfile format elf64-amdgpu\n\nDisassembly of section .text:\n\n\
        0000000000001000 <k>:\n\
        \ts_mov_b32 s4, 0              // 000000001000: BE840080\n\
        \tv_accvgpr_read_b32 v3, a8    // 000000001004: D3D84003 18000108\n\
        \ts_cbranch_scc1 65533         // 00000000100C: BF85FFFD <k+0x4>\n\
        \ts_endpgm                     // 000000001010: BF810000\n";
    let found = objects(&mirstep(&["survey", "--json", "-"], text).stdout);
    assert_eq!(
        fields(&found[0], &["function", "cpu", "vgprs", "occupancy"]),
        json!(["k", null, null, null])
    );
    assert_eq!(
        fields(&found[1], &["label", "instructions", "bank_moves"]),
        json!(["1004", 2, 1])
    );
}

fn gate(old: &Path, new: &Path) -> common::Finished {
    let [old, new] = [old, new].map(|path| path.to_string_lossy());
    mirstep(&["compare", "--fail-if-worse", &old, &new], "")
}

#[test]
fn two_caches_pair_by_configuration_and_a_regression_fails_the_gate() {
    let (old, new) = (folder(), folder());
    add_build(old.path(), "HASH1", NESTED, 4, 0);
    add_build(old.path(), "HASH2", NESTED, 16, 0);
    add_build(new.path(), "HASH3", NESTED, 16, 0);
    add_build(
        new.path(),
        "HASH4",
        &NESTED.replace(MOVE, &MOVE.repeat(5)),
        4,
        0,
    );
    add_build(new.path(), "HASH5", NESTED, 8, 0);

    let worse = gate(old.path(), new.path());
    assert_eq!(worse.status, 1);
    for part in [
        "worse    bank moves in loops 4 → 8",
        "HASH1",
        "HASH4",
        "no partner",
        "HASH5",
        "1 worse",
        "1 the same",
    ] {
        assert!(
            worse.stdout.contains(part),
            "{part} is not in {}",
            worse.stdout
        );
    }
    assert!(!worse.stdout.contains("HASH3"));
    assert_eq!(gate(new.path(), old.path()).status, 0);
    let [old, new] = [&old, &new].map(|root| root.path().to_string_lossy());
    assert_eq!(mirstep(&["compare", &old, &new], "").status, 0);
}

#[test]
fn the_gate_sees_occupancy_and_scratch_but_not_unrolling() {
    let body = &NESTED[NESTED.find("\tv_mfma").expect("it has one")
        ..NESTED.find("\ts_cmp_lg_u32 s4").expect("it has one")];
    let unrolled = NESTED.replace(body, &body.repeat(2));
    let with_scratch = NESTED.replace(
        "private_segment_fixed_size: 0",
        "private_segment_fixed_size: 16",
    );
    for (assembly, lds_bytes, status) in [
        (NESTED, 65_536, 1),
        (&with_scratch, 0, 1),
        (&unrolled, 0, 0),
        ("", 0, 2),
    ] {
        let (old, new) = (folder(), folder());
        add_build(old.path(), "A", NESTED, 4, 0);
        add_build(new.path(), "B", assembly, 4, lds_bytes);
        let finished = gate(old.path(), new.path());
        assert_eq!(finished.status, status, "{}", finished.stdout);
    }
}

#[cfg(feature = "llc-tests")]
mod llc {
    use super::*;
    use std::process::Command;

    #[test]
    fn a_code_object_gives_the_figures_of_its_assembly() {
        let root = folder();
        let compile = |kind: &str, name: &str| {
            let path = root.path().join(name);
            let mut llc = Command::new("llc-22");
            llc.args([
                "-mtriple=amdgcn-amd-amdhsa",
                "-mcpu=gfx942",
                kind,
                "tests/builds/rescale.ll",
                "-o",
            ]);
            assert!(llc.arg(&path).status().expect("llc-22 runs").success());
            path
        };
        let assembly = survey(&compile("-filetype=asm", "k.s"));
        let object = compile("-filetype=obj", "other.co");
        let names = [
            "kind",
            "function",
            "cpu",
            "agprs",
            "sgprs",
            "occupancy",
            "instructions",
            "bank_moves",
            "estimate",
        ];
        let brief = |all: &[Json]| Vec::from_iter(all.iter().map(|object| fields(object, &names)));
        assert!(assembly.len() > 1);

        let objdump = which::which("llvm-objdump-22").expect("llvm-objdump-22 is on PATH");
        let [objdump, object] = [&objdump, &object].map(|path| path.to_string_lossy());
        let whole = mirstep(&["survey", "--json", "--objdump", &objdump, &object], "");
        assert_eq!(brief(&objects(&whole.stdout)), brief(&assembly));
        let bare = mirstep(
            &["survey", "--json", "--objdump", "no-such-program", &object],
            "",
        );
        assert_eq!(brief(&objects(&bare.stdout)), brief(&assembly[..1]));
        assert!(bare.stderr.contains("are not known"), "{}", bare.stderr);
    }
}
