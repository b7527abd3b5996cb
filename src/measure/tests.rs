use super::*;
use crate::mir::target::{Bank, Provenance};
use crate::mir::{Function, TargetRequest, parse};

fn function(body: &str) -> Function {
    let body: String = body.lines().map(|line| format!("  {line}\n")).collect();
    let text = format!("name: f\ntracksRegLiveness: true\nisSSA: false\nbody: |\n{body}");
    let request = TargetRequest {
        cpu: Some(("gfx942".to_owned(), Provenance::CommandLine)),
        ..TargetRequest::default()
    };
    parse(&text, &request).unwrap().module.functions.remove(0)
}

fn vgprs_along(function: &Function) -> Vec<u32> {
    let profile = Profile::of(function);
    profile
        .along()
        .map(|(_, pressure)| pressure.vgprs)
        .collect()
}

#[test]
fn a_tuple_is_live_only_in_the_parts_that_are_still_read() {
    let function = function(
        "bb.0:
  %0:vreg_128 = IMPLICIT_DEF
  S_NOP 0, implicit %0.sub0_sub1_sub2
  S_NOP 0, implicit %0.sub3
  S_ENDPGM 0",
    );
    assert_eq!(vgprs_along(&function), [4, 4, 1, 0]);
}

#[test]
fn a_tuple_that_is_written_in_parts_grows() {
    let function = function(
        "bb.0:
  S_NOP 0
  undef %0.sub0:vreg_128 = V_MOV_B32_e32 0, implicit $exec
  %0.sub1:vreg_128 = V_MOV_B32_e32 0, implicit $exec
  S_ENDPGM 0, implicit %0",
    );
    assert_eq!(vgprs_along(&function), [0, 1, 2, 2]);
}

#[test]
fn a_value_lives_all_round_a_loop_but_a_phis_input_does_not() {
    let function = function(
        "bb.0:
  %0:vgpr_32 = IMPLICIT_DEF
  %1:vreg_64 = IMPLICIT_DEF
bb.1:
  %2:vreg_64 = PHI %1, %bb.0, %3, %bb.1
  S_NOP 0, implicit %0, implicit %2
  S_NOP 0
  %3:vreg_64 = IMPLICIT_DEF
  S_CBRANCH_SCC1 %bb.1, implicit undef $scc
bb.2:
  S_ENDPGM 0",
    );
    assert_eq!(vgprs_along(&function), [1, 3, 3, 3, 1, 3, 3, 0]);
}

#[test]
fn an_early_clobber_is_live_beside_the_inputs() {
    let function = function(
        "bb.0:
  %0:vreg_64 = IMPLICIT_DEF
  early-clobber %1:vgpr_32 = COPY %0.sub0, implicit %0
  S_ENDPGM 0, implicit %1",
    );
    let peak = Profile::of(&function).peak(Bank::Vgpr).unwrap();
    let widths: Vec<_> = peak.live.iter().map(|value| value.registers).collect();
    assert_eq!((peak.registers, widths), (3, vec![2, 1]));
}

#[test]
fn after_allocation_physical_registers_count_and_their_copies_are_moves() {
    let function = function(
        "bb.0:
  liveins: $agpr0_agpr1, $vgpr7
bb.1:
  liveins: $agpr0_agpr1, $vgpr7
  $vgpr0_vgpr1 = COPY $agpr0_agpr1
  $agpr2 = COPY $agpr0
  $agpr0 = V_ACCVGPR_WRITE_B32_e64 0, implicit $exec
  $agpr1 = V_ACCVGPR_WRITE_B32_e64 $vgpr1, implicit $exec
  $vgpr2 = COPY $vgpr7
  S_CBRANCH_SCC1 %bb.1, implicit undef $scc
bb.2:
  S_ENDPGM 0",
    );
    let loops = Loops::of(&function);
    let moves = BankMoves::of(&function, &loops);
    let each: Vec<_> = function.insts().map(|inst| moves.at(inst)).collect();
    assert_eq!(each, [2, 1, 1, 1, 0, 0, 0]);
    assert_eq!(bank_moves(&function, &loops), 5);
    assert_eq!(vgprs_along(&function), [3, 2, 2, 2, 2, 1, 0]);
}

#[test]
fn a_loop_with_two_entries_is_a_loop() {
    let function = function(
        "bb.0:
  %0:vgpr_32 = IMPLICIT_DEF
  S_CBRANCH_SCC1 %bb.2, implicit undef $scc
bb.1:
  %1:agpr_32 = COPY %0
bb.2:
  S_CBRANCH_SCC1 %bb.1, implicit undef $scc
bb.3:
  S_ENDPGM 0",
    );
    let loops = Loops::of(&function);
    let depths: Vec<_> = function
        .layout
        .iter()
        .map(|&block| loops.depth(block))
        .collect();
    assert_eq!(depths, [0, 1, 1, 0]);
    assert_eq!(bank_moves(&function, &loops), 1);
}
