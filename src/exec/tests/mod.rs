mod cases;
mod groups;

use super::{Argument, End, Keep, Launch, Program, Run, Semantics, Stop, Word};
use crate::mir::{Function, TargetRequest, parse};

fn function(target: &str, body: &str) -> Function {
    let (cpu, features) = target.split_once(' ').unwrap_or((target, ""));
    let request = TargetRequest {
        cpu: Some((cpu.to_owned(), Default::default())),
        features: Some(features.to_owned()),
        ..TargetRequest::default()
    };
    let lines: String = body
        .split(['\n', ';'])
        .map(|line| format!("  {}\n", line.trim()))
        .collect();
    let text = format!("name: f\nbody: |\n  bb.0:\n  liveins: $vgpr0\n{lines}");
    parse(&text, &request).unwrap().module.functions.remove(0)
}

/// `$vgpr0` holds each lane's number.
fn run_as(semantics: Semantics, target: &str, body: &str) -> Run {
    let launch = Launch {
        arguments: vec![Argument::PerLane((0..64).collect())],
        ..Launch::seeded(0, 5000)
    };
    let program = Program::new(&function(target, body), semantics);
    program.run(&launch, Keep::Outcome).unwrap()
}

/// The words of `%0` in one lane, as they are printed.
fn result_as(semantics: Semantics, target: &str, body: &str, lane: usize) -> String {
    let run = run_as(
        semantics,
        target,
        &format!("{body}; S_ENDPGM 0, implicit %0"),
    );
    let channels = &run.returned().unwrap().values[0].1;
    let words: Vec<_> = channels
        .iter()
        .map(|channel| channel.lane(lane).to_string())
        .collect();
    words.join(" ")
}

#[test]
fn a_phi_gives_each_lane_the_value_from_its_own_arm() {
    let body = "%1:sreg_64 = V_CMP_GT_U32_e64 3, $vgpr0; %2:sreg_64 = SI_IF %1, %bb.2
        bb.1:; %3:vgpr_32 = V_MOV_B32_e32 100
        bb.2:; %4:vgpr_32 = PHI undef %9:vgpr_32, %bb.0, %3, %bb.1; %5:sreg_64 = SI_ELSE %2, %bb.4
        bb.3:; %6:vgpr_32 = V_MOV_B32_e32 200
        bb.4:; %0:vgpr_32 = PHI %4, %bb.2, %6, %bb.3; SI_END_CF %5";
    let lanes = [2, 3].map(|lane| result_as(Semantics::Hardware, "gfx900", body, lane));
    assert_eq!(lanes, ["0x00000064", "0x000000c8"]);
}

#[test]
fn an_illegal_copy_keeps_the_lanes_apart_only_before_the_pass() {
    let body = "%1:sreg_32 = COPY $vgpr0; S_CMP_LT_U32 %1, 4, implicit-def $scc
        %0:sreg_32 = S_CSELECT_B32 9, %1, implicit $scc";
    let lanes = [3, 4].map(|lane| result_as(Semantics::Selected, "gfx900", body, lane));
    assert_eq!(lanes, ["0x00000009", "0x00000004"]);
    assert_eq!(
        result_as(Semantics::Hardware, "gfx900", body, 3),
        "undefined"
    );
}

#[test]
fn a_mask_from_an_illegal_copy_has_its_bits_for_inactive_lanes_too() {
    let body = "$exec = S_MOV_B64 1; %1:vreg_64 = V_MOV_B64_PSEUDO 6; %2:sreg_64 = COPY %1
        %0:sreg_64 = SI_IF_BREAK 1, %2";
    assert_eq!(
        result_as(Semantics::Selected, "gfx900", body, 0),
        "0x00000007 0x00000000"
    );
}

#[test]
fn an_opaque_result_depends_on_its_inputs_and_is_never_known() {
    let sine = |input| {
        result_as(
            Semantics::Hardware,
            "gfx900",
            &format!("%0:vgpr_32 = V_SIN_F32_e32 {input}"),
            5,
        )
    };
    assert!(sine("5").starts_with('~'));
    assert_eq!(sine("5"), sine("$vgpr0"));
    assert_ne!(sine("5"), sine("6"));
    assert_eq!(Word::known(1).opaque_if(true).as_known(), None);
}

#[test]
fn what_cannot_be_run_stops_the_wave() {
    for (body, expected) in [
        ("bb.1:; S_BRANCH %bb.1", Stop::StepLimit),
        (
            "bb.1:; $scc = IMPLICIT_DEF; S_CBRANCH_SCC1 %bb.1, implicit $scc",
            Stop::UndefinedCondition,
        ),
        ("$exec = S_NEW_THING_B64; S_ENDPGM 0", Stop::UnknownControl),
        ("S_TRAP 2", Stop::Trap),
    ] {
        let end = run_as(Semantics::Hardware, "gfx900", body).end;
        assert!(
            matches!(end, End::Stopped(stop, _) if stop == expected),
            "{body}: {end:?}"
        );
    }
}
