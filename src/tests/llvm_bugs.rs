//! Behaviours that LLVM once got wrong. The file tests check each sample's whole output against llc.

use crate::mir::InstId;
use crate::mir::target::amdgpu::{class, op, reg};
use crate::mir::target::{Bank, Opcode};
use crate::open::Sample;
use crate::passes::Trace;

fn run(sample: &str) -> Trace {
    crate::testing::trace(Sample::named(sample).unwrap().text, "llvm22")
}

fn all(trace: &Trace, opcode: Opcode) -> Vec<InstId> {
    trace
        .function
        .insts()
        .filter(|&inst| trace.function[inst].opcode == opcode)
        .collect()
}

fn verdicts(trace: &Trace, kind: &str, subject: &str) -> Vec<&'static str> {
    let chosen = trace
        .ids()
        .filter(|&id| trace[id].facts.kind().name() == kind && trace.subject_name(id) == subject);
    chosen.map(|id| trace[id].facts.verdict()).collect()
}

#[test]
fn strict_wwm_survives_with_a_vgpr_result() {
    let trace = run("strict-wwm");
    let [wwm] = all(&trace, op::STRICT_WWM)[..] else {
        panic!("expected one STRICT_WWM")
    };
    assert_eq!(
        trace.function.bank(trace.function[wwm].result().unwrap()),
        Some(Bank::Vgpr)
    );
}

#[test]
fn a_true16_copy_is_widened_before_its_readfirstlane() {
    let trace = run("true16");
    let function = &trace.function;
    let read = all(&trace, op::V_READFIRSTLANE_B32)[0];
    let widened = &function[function.previous(read).unwrap()];
    assert_eq!(
        (widened.opcode, widened.result()),
        (op::REG_SEQUENCE, Some(function[read].reg(1).unwrap().reg))
    );
    assert_eq!(
        [0, 1].map(|index| function.class(widened.reg(index).unwrap().reg)),
        [Some(class::VGPR_32), Some(class::VGPR_16)]
    );
}

#[test]
fn a_copy_inserted_for_a_phi_is_analysed_once() {
    let trace = run("scalar-phi");
    assert_eq!(
        verdicts(&trace, "chain", "%2"),
        ["collected", "already-collected"]
    );
    assert_eq!(verdicts(&trace, "score", "%2"), ["valu"]);
}

#[test]
fn a_phi_reached_twice_is_moved_once() {
    let trace = run("phi-reached-twice");
    assert_eq!(
        ["%3", "%4"].map(|input| verdicts(&trace, "move", input)),
        [["copy-removed"]; 2]
    );
    assert_eq!(verdicts(&trace, "move", "%5"), ["vector-result"]);
}

#[test]
fn a_readfirstlane_result_never_gets_a_class_that_holds_m0() {
    let trace = run("never-m0");
    let results = all(&trace, op::V_READFIRSTLANE_B32)
        .into_iter()
        .map(|read| trace.function[read].result().unwrap());
    let holds_m0: Vec<_> = results
        .map(|result| reg::M0.is_in(trace.function.class(result).unwrap(), trace.function.llvm()))
        .collect();
    assert_eq!(holds_m0, [false, false]);
}

#[test]
fn a_register_that_no_bank_holds_stops_every_rule() {
    for line in [
        "%0:_(<vscale x 16 x s1>) = COPY $p0",
        "%0:_(<32 x s32>) = G_IMPLICIT_DEF",
    ] {
        let text = format!(
            "# RUN: llc -mtriple=aarch64\n---\nname: f\nlegalized: true\nbody: |\n  bb.0:\n    {line}\n"
        );
        for rule in crate::passes::aarch64::REGBANKSELECT.rules {
            let message =
                crate::analysis::describe_crash(&crate::testing::trace(&text, rule.name)).unwrap();
            assert!(message.contains("none holds it"), "{message}");
        }
    }
}
