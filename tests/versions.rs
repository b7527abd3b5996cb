//! Versions of LLVM, through the command line.

#![cfg(test)]

mod common;

use common::mirstep;
use serde_json::{Value, json};

const DISTANCE: &str = "\
# RUN: llc -mtriple=amdgcn -mcpu=gfx900
---
name: distance
body: |
  bb.0:
    %0:vgpr_32 = COPY $vgpr0
    %1:sreg_32 = COPY $sgpr4
    %2:sreg_32 = COPY %0
    %3:sreg_32 = S_ABSDIFF_I32 %1, %2, implicit-def dead $scc
    $vgpr0 = COPY %3
    SI_RETURN implicit $vgpr0
...
";

fn objects(arguments: &[&str], input: &str) -> Vec<Value> {
    let finished = mirstep(&[arguments, &["--json", "-"]].concat(), input);
    finished
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn field_of(objects: &[Value], kind: &str, field: &str) -> Vec<Value> {
    objects
        .iter()
        .filter(|object| object["kind"] == kind)
        .map(|object| object[field].clone())
        .collect()
}

#[test]
fn a_fix_is_traced_to_its_version_and_behaviour() {
    let found = objects(&["compare", "--versions"], DISTANCE);
    assert_eq!(
        field_of(&found, "versions", "llvm"),
        [json!([19, 20, 21]), json!([22, 23, 24])]
    );
    assert_eq!(
        field_of(&found, "parting", "behaviour"),
        ["moves-absolute-difference"]
    );
    let text = mirstep(&["compare", "--versions", "-"], DISTANCE);
    assert!(
        text.stdout.contains("broken in 19 to 21, fixed in 22"),
        "{}",
        text.stdout
    );
    assert_eq!(text.status, 0);
    assert_eq!(
        mirstep(&["compare", "--versions", "--llvm", "21", "-"], DISTANCE).status,
        1
    );
}

#[test]
fn a_dead_implicit_def_sets_no_version_apart() {
    let plain = DISTANCE.replace("S_ABSDIFF_I32", "S_XOR_B32");
    assert!(
        mirstep(&["run", "--llvm", "21", "-"], &plain)
            .stdout
            .contains("IMPLICIT_DEF")
    );
    let found = objects(&["compare", "--versions"], &plain);
    assert_eq!(
        field_of(&found, "versions", "llvm"),
        [json!([19, 20, 21, 22, 23, 24])]
    );
}

#[test]
fn a_newer_compiler_gets_one_warning_and_uncertain_decisions() {
    let changes = [
        ("S_ABSDIFF_I32", "S_FUTURE_I32"),
        ("%1, %2,", "%1, %2, 0,"),
        ("%2:sreg_32", "%2:sreg_32_future"),
        ("gfx900", "gfx1400"),
    ];
    let mut everything = DISTANCE.replace("body:", "futureKey: 1\nbody:");
    for (old, new) in changes {
        everything = everything.replace(old, new);
        let finished = mirstep(&["trace", "--llvm", "24", "-"], DISTANCE.replace(old, new));
        assert_eq!(finished.status, 0, "{new}: {}", finished.stderr);
        assert!(
            finished.stdout.contains("scores 0 → VALU ?"),
            "{new}: {}",
            finished.stdout
        );
    }
    let finished = mirstep(&["run", "--llvm", "24", "-"], everything);
    assert_eq!(
        finished.stderr.matches("warning").count(),
        1,
        "{}",
        finished.stderr
    );
    assert!(finished.stdout.contains("futureKey: 1"));
}
