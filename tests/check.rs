//! `mirstep check`, through the command line.

#![cfg(test)]

mod common;

use common::mirstep;
use serde_json::Value;

/// The exit status and the findings.
fn check(arguments: &[&str], stdin: &str) -> (i32, Vec<Value>) {
    let finished = mirstep(&[&["check", "--json"], arguments].concat(), stdin);
    assert!(finished.status < 2, "{}", finished.stderr);
    (
        finished.status,
        finished
            .stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect(),
    )
}

/// Each finding as `code decision`.
fn summary(findings: &[Value]) -> Vec<String> {
    let line = |found: &Value| {
        format!(
            "{} {}",
            found["code"].as_str().unwrap(),
            found["decision"].as_str().unwrap_or("input")
        )
    };
    findings.iter().map(line).collect()
}

fn function(cpu: &str, body: &str) -> String {
    format!(
        "# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu={cpu}\n---\nname: f\nbody: |\n  bb.0:\n{body}\n...\n"
    )
}

const DIVERGENT_LOOP: &str = include_str!("../samples/divergent-loop.mir");

#[test]
fn only_skip_av_miscompiles_the_divergent_loop() {
    let (status, findings) = check(&["-", "--rule", "skip-av"], DIVERGENT_LOOP);
    assert_eq!(
        (status, summary(&findings)),
        (1, vec!["temporal-divergence phi:%9".to_owned()])
    );
    for rule in ["llvm22", "result-class", "preserve-agpr"] {
        assert_eq!(
            check(&["-", "--rule", rule], DIVERGENT_LOOP),
            (0, Vec::new()),
            "{rule}"
        );
    }
}

#[test]
fn a_scalar_needs_no_copy_if_it_is_constant_or_the_loop_is_uniform() {
    let constant = DIVERGENT_LOOP.replace("%9:av_32 = PHI %6", "%9:av_32 = PHI %2");
    let back_edge = DIVERGENT_LOOP
        .lines()
        .find(|line| line.contains("SI_LOOP"))
        .unwrap();
    let uniform =
        DIVERGENT_LOOP.replace(back_edge, "    S_CBRANCH_SCC1 %bb.1, implicit undef $scc");
    for input in [constant, uniform] {
        assert_eq!(check(&["-", "--rule", "skip-av"], &input), (0, Vec::new()));
    }
}

#[test]
fn a_copy_after_the_loop_comes_too_late() {
    let late = DIVERGENT_LOOP.replace("    %9:av_32 = PHI %6, %bb.1\n", "").replace(
        "    GLOBAL_STORE",
        "    %20:vgpr_32 = COPY %6\n\n  bb.3:\n    %9:vgpr_32 = PHI %20, %bb.2\n    GLOBAL_STORE",
    );
    assert_eq!(
        summary(&check(&["-", "--after"], &late).1),
        ["temporal-divergence input"]
    );
}

#[test]
fn each_known_bug_of_llc_is_an_error_with_its_decision() {
    let bugs = [
        ("crash-undef-source", "llc-crash crash:%2"),
        ("dropped-half-true16", "lost-subregister move:%1"),
        ("wrong-half-true16", "lost-subregister move:%1"),
        ("invalid-lane-read-of-pair", "invalid-operand move:i3"),
        ("invalid-m0-from-agpr", "invalid-operand special-copy:i2"),
        ("invalid-phi-subregister", "invalid-operand input:%3"),
        ("invalid-wave32-select", "invalid-operand move:%3"),
        ("lost-m0-write", "lost-write move:i3"),
        ("survives-physical-pair", "illegal-copy special-copy:i2"),
    ];
    for (name, expected) in bugs {
        let (status, findings) = check(&[&format!("tests/files/llc-bugs/{name}.mir")], "");
        assert_eq!(
            (status, summary(&findings)[0].as_str()),
            (1, expected),
            "{name}"
        );
    }
}

#[test]
fn what_llc_gets_right_has_no_errors() {
    let cases = [
        "true16-moved-to-valu",
        "split-64-bit-op",
        "m0-inits-merged",
        "scc-copies",
        "writelane-two-sgprs",
    ];
    for name in cases {
        assert_eq!(
            check(&[&format!("tests/files/amdgpu/{name}.mir")], ""),
            (0, Vec::new()),
            "{name}"
        );
    }
}

#[test]
fn the_constant_bus_limit_depends_on_the_cpu() {
    let body = "    %0:sreg_32 = COPY $sgpr4\n    %1:sreg_32 = COPY $sgpr5\n    %2:vgpr_32 = V_AND_B32_e64 %0, %1, implicit $exec";
    assert_eq!(
        summary(&check(&["-"], &function("gfx942", body)).1),
        ["invalid-operand input"]
    );
    assert_eq!(check(&["-"], &function("gfx1100", body)), (0, Vec::new()));
    assert_eq!(
        check(
            &["-"],
            &function("gfx942", &body.replace("%0, %1", "%0, %0"))
        ),
        (0, Vec::new())
    );
}

#[test]
fn what_a_later_pass_makes_legal_is_no_error() {
    for body in [
        "    %0:vgpr_32 = V_ADDC_U32_e32 $sgpr4, $vgpr0, implicit-def $vcc, implicit $vcc, implicit $exec",
        "    %0:vreg_1 = COPY $sgpr4_sgpr5\n    %1:sreg_64 = S_AND_B64 %0, $exec, implicit-def $scc",
    ] {
        assert_eq!(
            check(&["-"], &function("gfx900", body)),
            (0, Vec::new()),
            "{body}"
        );
    }
}

#[test]
fn bank_copies_are_grouped_by_accumulator() {
    let (status, findings) = check(&["samples/matmul.mir"], "");
    assert_eq!((status, findings.len()), (0, 2));
    for finding in &findings {
        assert_eq!(finding["code"], "bank-copy-in-loop");
        assert!(
            finding["message"]
                .as_str()
                .unwrap()
                .contains("8 bank moves on each trip"),
            "{finding}"
        );
        assert!(
            finding["decision"].as_str().unwrap().starts_with("input:"),
            "{finding}"
        );
    }
    assert_eq!(
        check(&["samples/matmul.mir", "--rule", "preserve-agpr"], ""),
        (0, Vec::new())
    );
}

#[test]
fn bank_copies_that_the_input_had_are_not_blamed_on_the_pass() {
    assert_eq!(
        summary(&check(&["tests/files/amdgpu/phi-all-agpr-users.mir"], "").1),
        ["bank-copy-in-loop input"]
    );
}

#[test]
fn a_waterfall_names_its_operand() {
    let (status, findings) = check(&["tests/files/amdgpu/waterfall-descriptor.mir"], "");
    assert_eq!(
        (status, summary(&findings)),
        (0, vec!["waterfall waterfall:%3".to_owned()])
    );
    assert!(
        findings[0]["message"]
            .as_str()
            .unwrap()
            .contains("needs srsrc in SGPRs, but %0 is in VGPRs")
    );
}

#[test]
fn the_vgpr_form_is_put_down_to_its_attribute() {
    let ir = "--- |\n  define void @f() #0 {\n    ret void\n  }\n  attributes #0 = { \"amdgpu-agpr-alloc\"=\"0\" }\n...\n---\n";
    let body = "    %0:vgpr_32 = COPY $vgpr0\n    \
                %1:vreg_128_align2 = V_MFMA_F32_4X4X1F32_vgprcd_e64 %0, %0, 0, 0, 0, 0, implicit $mode, implicit $exec";
    let (status, findings) = check(&["-"], &function("gfx942", body).replacen("---\n", ir, 1));
    assert_eq!(
        (status, summary(&findings)),
        (0, vec!["vgpr-form-mfma input".to_owned()])
    );
    assert!(
        findings[0]["message"]
            .as_str()
            .unwrap()
            .contains("\"amdgpu-agpr-alloc\"=\"0\"")
    );
}

#[test]
fn the_flag_is_not_advised_where_the_attribute_overrides_it() {
    let body = "    %0:vgpr_32 = COPY $vgpr0\n    \
                %1:vreg_128_align2 = V_MFMA_F32_4X4X1F32_vgprcd_e64 %0, %0, 0, 0, 0, 0, implicit $mode, implicit $exec";
    for (agprs, advice) in [(0, "alone changes nothing"), (4, "=0 turns it off")] {
        let ir = format!(
            "--- |\n  define void @f() \"amdgpu-agpr-alloc\"=\"{agprs}\" {{\n    ret void\n  }}\n...\n---\n"
        );
        let text = function("gfx942", body).replacen("---\n", &ir, 1);
        let (_, findings) = check(&["-", "--llvm", "23"], &text);
        let message = findings[0]["message"].as_str().unwrap();
        assert!(message.contains(advice), "{message}");
    }
}

#[test]
fn given_only_the_output_it_lists_what_it_could_not_check() {
    let output = mirstep(&["run", "-", "--rule", "skip-av"], DIVERGENT_LOOP).stdout;
    let finished = mirstep(&["check", "-", "--after"], output);
    assert_eq!(finished.status, 1);
    assert!(
        finished.stdout.contains("error[temporal-divergence]"),
        "{}",
        finished.stdout
    );
    assert!(
        finished
            .stdout
            .contains("before the pass: wrong-value, lost-write, lost-subregister,"),
        "{}",
        finished.stdout
    );
    assert!(!finished.stdout.contains("already in the input"));
}

#[test]
fn a_dump_from_after_the_pass_is_checked_as_it_is() {
    let log = include_str!("pastes/before-and-after.log");
    let second_dump = &log[log.find("# *** IR Dump After SI Fix").unwrap()..];
    for (arguments, input) in [(&["-", "--after"][..], log), (&["-"], second_dump)] {
        let (status, findings) = check(arguments, input);
        assert_eq!(
            (status, summary(&findings)),
            (0, vec!["bank-copy-in-loop input".to_owned()])
        );
        assert_eq!(findings[0]["rule"], Value::Null);
    }
}
