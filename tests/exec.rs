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
