//! `mirstep registers`.

mod common;

use common::mirstep;
use serde_json::{Value as Json, json};

const SAMPLE: &str = "samples/register-pressure.mir";

fn of_kind(stdout: &str, kind: &str) -> Vec<Json> {
    let objects = stdout
        .lines()
        .map(|line| serde_json::from_str::<Json>(line).expect("each line is JSON"));
    objects.filter(|object| object["kind"] == kind).collect()
}

fn registers_as(values: &[Json], role: &str) -> u64 {
    let own = values.iter().filter(|value| value["role"] == role);
    own.filter_map(|value| value["registers"].as_u64()).sum()
}

#[test]
fn with_no_compiler_the_peak_after_the_pass_is_listed_by_role() {
    let finished = mirstep(&["registers", "--json", SAMPLE], "");
    assert!(finished.stderr.contains("the later passes are not shown"));
    // Eight loads of four, two sums of sixteen, three operands of two, and one address.
    let values = of_kind(&finished.stdout, "value");
    let roles = ["not-used-in-loop", "accumulator", "operand", "address"];
    assert_eq!(
        roles.map(|role| registers_as(&values, role)),
        [32, 32, 6, 1]
    );
    let peak = &of_kind(&finished.stdout, "peak")[0];
    assert_eq!(
        json!([peak["registers"], peak["budget"], peak["loop"]]),
        json!([71, 64, "bb.1"])
    );
    let sum = values
        .iter()
        .find(|value| value["register"] == "%14")
        .expect("%14 is live");
    assert_eq!(sum["decisions"][0], "phi:%14");
}

#[test]
fn live_ranges_stand_beside_the_mir() {
    let text = mirstep(&["registers", "--mir", SAMPLE], "").stdout;
    let line = |code: &str| {
        text.lines()
            .find(|line| line.contains(code))
            .expect("the line is there")
    };
    assert!(
        line("%18:vreg_64_align2 =").starts_with("  71   1 ▲ ││││││││││││┬┼"),
        "{text}"
    );
    assert!(line("DS_WRITE_B128_gfx9 %0, %10,").contains('┴'));
}

#[test]
fn a_pass_that_is_not_there_is_refused_with_those_that_are() {
    let finished = mirstep(&["registers", "--after", "greedy", SAMPLE], "");
    assert_eq!(finished.status, 2);
    assert!(finished.stderr.contains("amdgpu-isel, si-fix-sgpr-copies"));
    assert_eq!(
        mirstep(&["registers", "samples/aarch64-umov-fold.mir"], "").status,
        2
    );
}

#[cfg(feature = "llc-tests")]
mod llc {
    use super::*;

    fn compiled(more: &[&str]) -> String {
        let llc = which::which("llc-22").expect("llc-22 is on PATH");
        let llc = llc.to_string_lossy();
        mirstep(
            &[&["registers", "--json", "--llc", &llc, SAMPLE], more].concat(),
            "",
        )
        .stdout
    }

    #[test]
    fn what_the_loop_does_not_use_is_what_is_spilled() {
        // llc's assembly has two spills of 16 bytes, both outside the loop.
        let evictions = of_kind(&compiled(&[]), "eviction");
        assert_eq!(evictions.len(), 2);
        assert_eq!(registers_as(&evictions, "not-used-in-loop"), 8);
        assert!(
            evictions
                .iter()
                .all(|own| own["to"] == "stack" && own["reloads_in_loops"] == 0)
        );
    }

    #[test]
    fn physical_registers_have_roles_too() {
        let values = of_kind(
            &compiled(&["--after", "prologepilog", "--in-loops"]),
            "value",
        );
        assert_eq!(registers_as(&values, "accumulator"), 32);
        assert_eq!(registers_as(&values, "not-used-in-loop"), 24);
    }
}
