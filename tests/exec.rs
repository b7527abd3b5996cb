//! `mirstep exec`, through the command line.

#![cfg(test)]

mod common;

use common::mirstep;
use serde_json::{Value, json};

/// Adds `%n` to the word of each of four lanes.
const KERNEL: &str = r#"# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100
--- |
  define amdgpu_kernel void @add(i16 %pad, ptr addrspace(1) %data, i32 %n) #0 {
    ret void
  }
  attributes #0 = { "amdgpu-flat-work-group-size"="1,4" }
...
---
name: add
machineFunctionInfo:
  argumentInfo:
    kernargSegmentPtr: { reg: '$sgpr0_sgpr1' }
    workItemIDX: { reg: '$vgpr0' }
body: |
  bb.0:
    %0:sreg_64_xexec_xnull = S_LOAD_DWORDX2_IMM $sgpr0_sgpr1, 8, 0
    %1:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 16, 0
    %2:vgpr_32 = V_LSHLREV_B32_e32 2, $vgpr0, implicit $exec
    %3:vgpr_32 = GLOBAL_LOAD_DWORD_SADDR %0, %2, 0, 0, implicit $exec
    %4:sreg_32 = COPY %3
    %5:sreg_32 = S_ADD_I32 %4, %1, implicit-def dead $scc
    %6:vgpr_32 = COPY %5
    GLOBAL_STORE_DWORD_SADDR %2, %6, %0, 0, 0, implicit $exec
    S_ENDPGM 0
...
"#;

fn record(stdout: &str, kind: &str) -> Value {
    let mut records = stdout
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    records.find(|record| record["kind"] == kind).unwrap()
}

fn buffer_file(words: &[u32]) -> (tempfile::NamedTempFile, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    std::fs::write(&file, bytes).unwrap();
    let argument = format!("@{}", file.path().display());
    (file, argument)
}

#[test]
fn a_kernel_works_on_a_copy_of_the_file() {
    let (file, data) = buffer_file(&[10, 20, 30, 40, 50]);
    let bytes = std::fs::read(&file).unwrap();
    for stage in ["before", "after"] {
        let words = [
            "exec", "-", "--json", "--stage", stage, "--arg", "_", "--arg", &data, "--arg", "-3",
        ];
        let finished = mirstep(&words, KERNEL);
        let buffer = json!({"kind": "buffer", "argument": 1, "words": [7, 17, 27, 37, 50]});
        assert_eq!(
            (finished.status, record(&finished.stdout, "buffer")),
            (0, buffer)
        );
    }
    assert_eq!(std::fs::read(&file).unwrap(), bytes);
}

#[test]
fn what_is_not_known_is_null_and_is_said() {
    let (_file, data) = buffer_file(&[10, 20]);
    let opaque = KERNEL.replace(
        "COPY %5",
        "V_SIN_F32_e32 %5, implicit $mode, implicit $exec",
    );
    let stdout = mirstep(&["exec", "-", "--json", "--arg=0", "--arg", &data], opaque).stdout;
    assert_eq!(record(&stdout, "buffer")["words"], json!([null, null]));
    assert!(
        stdout.contains("V_SIN_F32_e32") && stdout.contains("outside-buffer"),
        "{stdout}"
    );
}

#[test]
fn an_endless_loop_ends_at_the_limit() {
    let endless = KERNEL.replace("    S_ENDPGM 0", "    S_BRANCH %bb.0");
    let finished = mirstep(&["exec", "-", "--json", "--steps", "100"], endless);
    assert_eq!(
        (finished.status, &record(&finished.stdout, "run")["stop"]),
        (1, &json!("step-limit"))
    );
}

#[test]
fn a_flip_runs_as_flipped() {
    let lanes = |more: &[&str]| {
        let words = [
            "exec",
            "samples/short-chain.mir",
            "--json",
            "--arg",
            "lane",
            "--arg",
            "100",
        ];
        record(&mirstep(&[&words, more].concat(), "").stdout, "return")["lanes"][9].clone()
    };
    assert_eq!(lanes(&[]), json!([109]));
    assert_eq!(lanes(&["--flip", "score:%2"]), json!([100]));
}

#[test]
fn arguments_that_do_not_fit_are_refused() {
    for (arguments, cause) in [
        (&["70000"][..], "argument 0 has 16 bits"),
        (&["1.5"], "argument 0 is not a float"),
        (&["lane"], "cannot differ by lane"),
        (&["many"], "`many` is not a number"),
        (&["@no-such-file"], "cannot read no-such-file"),
        (&["1", "2", "3", "4"], "more arguments (4)"),
    ] {
        let mut words = vec!["exec", "-"];
        words.extend(arguments.iter().flat_map(|argument| ["--arg", argument]));
        let finished = mirstep(&words, KERNEL);
        assert_eq!(finished.status, 2);
        assert!(finished.stderr.contains(cause), "{}", finished.stderr);
    }
}

/// As `numpy.save` writes it.
fn npy(description: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{description}', 'fortran_order': False, 'shape': {shape}, }}");
    [
        b"\x93NUMPY\x01\x00\x76\x00",
        format!("{header:117}\n").as_bytes(),
        data,
    ]
    .concat()
}

#[test]
fn an_array_goes_in_and_comes_out_with_its_type_and_shape() {
    let folder = tempfile::tempdir().unwrap();
    let [given, saved] = ["in.npy", "out.npy"].map(|name| folder.path().join(name));
    let data = [1, -2, 3, -4].map(i32::to_be_bytes).concat();
    std::fs::write(&given, npy(">i4", "(2, 2)", &data)).unwrap();
    let given = format!("--arg=@{}", given.display());
    let save = format!("--save=1={}", saved.display());
    let words = [
        "exec",
        "-",
        "--stage=before",
        "--arg=0",
        &given,
        "--arg=-3",
        &save,
    ];
    let text = mirstep(&words, KERNEL).stdout;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        text.ends_with("2 × 2 i32: row 0: -2 -5 row 1: 0 -7"),
        "{text}"
    );
    let data = [-2, -5, 0, -7].map(i32::to_le_bytes).concat();
    assert_eq!(std::fs::read(&saved).unwrap(), npy("<i4", "(2, 2)", &data));

    let stdout = mirstep(
        &[&words[..6], &["--json", "--type=1=i16:3"]].concat(),
        KERNEL,
    )
    .stdout;
    assert_eq!(record(&stdout, "buffer")["numbers"], json!([-2, -1, -5]));
}

#[test]
fn a_broken_array_is_refused_with_its_cause() {
    let by_columns =
        String::from_utf8_lossy(&npy("<i1", "(2, 2)", &[0; 4])[1..]).replace("False", "True ");
    for (bytes, cause) in [
        (npy("<f4", "(3,)", &[0; 8]), "do not fit its shape"),
        (
            npy("<f4", "(4611686018427387904, 4)", &[]),
            "do not fit its shape",
        ),
        (
            npy("|O", "(1,)", &[0; 8]),
            "is not one of integers or real floats",
        ),
        (
            npy("<f4", "(1,)", &[])[..40].to_vec(),
            "header is cut short",
        ),
        (
            [b"\x93", by_columns.as_bytes()].concat(),
            "stored by columns",
        ),
    ] {
        let (file, argument) = buffer_file(&[]);
        std::fs::write(&file, bytes).unwrap();
        let finished = mirstep(&["exec", "-", "--arg=0", "--arg", &argument], KERNEL);
        assert!(
            finished.status == 2 && finished.stderr.contains(cause),
            "{}",
            finished.stderr
        );
    }
}

#[test]
fn integers_that_are_not_known_are_not_saved() {
    let (file, data) = buffer_file(&[10, 20, 30, 40]);
    let before = std::fs::read(&file).unwrap();
    let save = format!("--save=1={}", file.path().display());
    let opaque = KERNEL.replace(
        "COPY %5",
        "V_SIN_F32_e32 %5, implicit $mode, implicit $exec",
    );
    let finished = mirstep(&["exec", "-", "--arg=0", "--arg", &data, &save], opaque);
    assert!(finished.status == 2 && finished.stderr.contains("undefined or opaque"));
    assert_eq!(std::fs::read(&file).unwrap(), before);
}

#[test]
fn a_work_group_that_the_code_is_not_made_for_is_refused() {
    for (option, cause) in [
        ("--threads=8", "work-groups of 1 to 4"),
        ("--threads=0", "1 to 4"),
        ("--wave=1", "no wave 1"),
    ] {
        let finished = mirstep(&["exec", "-", option], KERNEL);
        assert!(
            finished.status == 2 && finished.stderr.contains(cause),
            "{}",
            finished.stderr
        );
    }
}

#[test]
fn only_a_buffer_takes_a_type() {
    let finished = mirstep(&["exec", "-", "--type=2=f32"], KERNEL);
    assert!(finished.status == 2 && finished.stderr.contains("argument 2 is not a pointer"));
}

#[test]
fn a_barrier_is_exact_only_if_all_waves_are_known_to_have_run() {
    let kernel = KERNEL
        .replace("1,4", "1,256")
        .replace("    S_ENDPGM", "    S_BARRIER\n    S_ENDPGM");
    let run = |more: &[&str]| {
        let stdout = mirstep(&[&["exec", "-", "--json"], more].concat(), &kernel).stdout;
        let run = record(&stdout, "run");
        json!([run["waves"], run["exact"]])
    };
    assert_eq!(run(&[]), json!([1, false]));
    assert_eq!(run(&["--threads=70"]), json!([3, true]));
}

#[cfg(feature = "llc-tests")]
mod with_llc {
    use super::*;
    use std::process::Command;

    const STAGES: [&str; 4] = ["ir", "before", "after", "final"];
    const MATMUL: &str = include_str!("../benches/tiled-matmul.ll");

    fn exec(ir: &str, stage: &str, options: &[&str]) -> String {
        let file = tempfile::Builder::new().suffix(".ll").tempfile().unwrap();
        std::fs::write(&file, ir).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_mirstep"));
        command
            .arg("exec")
            .arg(file.path())
            .args(["--json", "--stage", stage]);
        let output = command.args(options).output().unwrap();
        assert!(output.status.success(), "{stage}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[test]
    fn four_waves_multiply_matrices() {
        const DEPTH: usize = 64;
        let element =
            |matrix: usize, index: usize| ((index * index + matrix * index / 5) % 7) as f32 - 3.0;
        let [(_a, a), (_b, b)] = [0, 1].map(|matrix| {
            let half = |index| u32::from(half::f16::from_f32(element(matrix, index)).to_bits());
            let words: Vec<_> = (0..32 * DEPTH)
                .map(|at| half(2 * at) | half(2 * at + 1) << 16)
                .collect();
            buffer_file(&words)
        });
        let product = |at: usize| -> f32 {
            let term = |k| element(0, at / 64 * DEPTH + k) * element(1, at % 64 * DEPTH + k);
            (0..DEPTH).map(term).sum()
        };
        let expected = json!((0..64 * 64).map(product).collect::<Vec<_>>());
        for stage in STAGES {
            let stdout = exec(
                MATMUL,
                stage,
                &[
                    "--arg=_",
                    "--arg",
                    &a,
                    "--arg",
                    &b,
                    "--arg=64",
                    "--type=0=f32:64x64",
                ],
            );
            assert!(record(&stdout, "buffer")["numbers"] == expected, "{stage}");
            assert!(record(&stdout, "run")["exact"] == true && !stdout.contains("\"race\""));
        }
    }

    #[test]
    fn a_race_and_an_overrun_have_their_source_lines() {
        let (_file, data) = buffer_file(&[0; 100]);
        for stage in STAGES {
            let stdout = exec(include_str!("kernels/racy.ll"), stage, &["--arg", &data]);
            let race = record(&stdout, "race");
            let sources = json!([race["first"]["source"], race["second"]["source"]]);
            assert_eq!(
                sources,
                json!(["reverse.hip:4", "reverse.hip:3"]),
                "{stage}"
            );
            let overrun = record(&stdout, "overrun");
            assert_eq!(
                json!([overrun["offset"], overrun["access"]["source"]]),
                json!([400, "reverse.hip:5"])
            );
            assert_eq!(record(&stdout, "run")["exact"], false);
        }
    }

    #[test]
    fn ids_in_three_dimensions_go_through_nested_calls() {
        let expected: Vec<_> = (0..96)
            .map(|id| 7000 + id % 4 + id / 4 % 8 * 10 + id / 32 * 100 + 120)
            .collect();
        for cpu in ["--mcpu=gfx900", "--mcpu=gfx942", "--mcpu=gfx1201"] {
            for stage in STAGES {
                let stdout = exec(
                    include_str!("kernels/calls.ll"),
                    stage,
                    &[cpu, "--function=k", "--group=1,7"],
                );
                assert_eq!(
                    record(&stdout, "buffer")["words"],
                    json!(expected),
                    "{cpu} {stage}"
                );
            }
        }
    }

    #[test]
    fn a_number_that_is_too_wide_for_an_element_gives_the_whole_vector() {
        let ir = "target triple = \"amdgcn-amd-amdhsa\"
            define <2 x i16> @f(<2 x i16> %x) {\n %r = shl <2 x i16> %x, splat (i16 3)\n ret <2 x i16> %r\n}";
        let stdout = exec(
            ir,
            "final",
            &["--mcpu=gfx942", "--compare", "--arg=0x00020001"],
        );
        assert_eq!(record(&stdout, "return")["lanes"][0], json!([0x0010_0008]));
    }

    #[test]
    fn an_inreg_argument_is_where_each_version_puts_it() {
        let ir = "target triple = \"amdgcn-amd-amdhsa\"
            define i32 @f(i32 %x, i32 inreg %y) {\n %r = add i32 %x, %y\n ret i32 %r\n}";
        for version in ["--llvm=19", "--llvm=22"] {
            let stdout = exec(
                ir,
                "final",
                &[version, "--mcpu=gfx900", "--arg=1000", "--arg=234"],
            );
            assert_eq!(
                record(&stdout, "return")["lanes"][0],
                json!([1234]),
                "{version}"
            );
        }
    }
}
