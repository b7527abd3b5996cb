//! `mirstep compare`, through the command line.

#![cfg(test)]

mod common;

use common::mirstep;
use serde_json::Value;

fn objects(arguments: &[&str]) -> Vec<Value> {
    let finished = mirstep(&[&["compare", "--json"], arguments].concat(), "");
    assert_eq!(finished.status, 0, "{}{}", finished.stdout, finished.stderr);
    finished
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn the_matmul_regression_is_put_down_to_the_pass() {
    let [llvm, _, _, ours, answer] = &objects(&["samples/matmul.mir"])[..] else {
        panic!("four rules and an answer")
    };
    assert_eq!(
        (&llvm["copies"], &llvm["crossings"], &llvm["warnings"]),
        (&16.into(), &16.into(), &2.into())
    );
    assert_eq!(
        (&ours["rule"], &ours["crossings"]),
        (&"preserve-agpr".into(), &0.into())
    );
    assert_eq!(
        (&llvm["first_difference"], &ours["first_difference"]),
        (&Value::Null, &"phi:%10".into())
    );
    assert_eq!(answer["origin"], "added-by-pass");
}

#[test]
fn copies_that_the_input_had_are_not() {
    assert_eq!(
        objects(&["tests/files/amdgpu/phi-all-agpr-users.mir"])[4]["origin"],
        "there-before"
    );
}

#[test]
fn the_table_shows_which_rule_miscompiles() {
    let finished = mirstep(&["compare", "samples/divergent-loop.mir"], "");
    let faulty: Vec<_> = finished
        .stdout
        .lines()
        .filter(|line| line.ends_with("1 error"))
        .collect();
    assert!(
        finished.status == 0 && faulty.len() == 1 && faulty[0].starts_with("skip-av"),
        "{}",
        finished.stdout
    );
}

#[test]
fn an_error_under_llvms_own_rule_exits_1() {
    assert_eq!(
        mirstep(&["compare", "tests/files/llc-bugs/lost-m0-write.mir"], "").status,
        1
    );
}

#[test]
fn asm_without_llc_says_what_to_install() {
    let finished = mirstep(&["compare", "--asm", "samples/matmul.mir"], "");
    assert!(
        finished.status == 2 && finished.stderr.contains("apt-get install llvm-22"),
        "{}",
        finished.stderr
    );
}

#[cfg(feature = "llc-tests")]
mod with_llc {
    use super::*;

    fn finished(arguments: &[&str]) -> Vec<Value> {
        let llc = which::which("llc-22").expect("llc-22 is on PATH");
        objects(&[&["--asm", "--llc", llc.to_str().unwrap()], arguments].concat())
    }

    #[test]
    fn later_passes_can_remove_the_copies() {
        assert_eq!(
            finished(&["tests/files/amdgpu/phi-all-agpr-users.mir"])[4]["origin"],
            "removed-later"
        );
    }

    #[test]
    fn one_function_of_llvm_ir_is_set_beside_the_flag() {
        let all = finished(&["tests/rules/rescaled.ll", "--function", "rescaled"]);
        let [llvm, _, _, ours, flag, _] = &all[..] else {
            panic!("four rules, the flag and an answer")
        };
        assert!(llvm["assembly"]["bank_moves"].as_u64() >= Some(8), "{llvm}");
        assert_eq!(
            (&ours["assembly"]["bank_moves"], &ours["assembly"]["agprs"]),
            (&0.into(), &0.into())
        );
        assert_eq!(
            (&flag["kind"], &flag["assembly"]["bank_moves"]),
            (&"flag".into(), &0.into())
        );
    }
}
