//! Work-groups of several waves: barriers, races and atomics.

use super::function;
use crate::exec::{Caution, Keep, Launch, Program, RaceKind, Run, Semantics};

/// Two waves, with `$vgpr0` as the work-item's id and `%1` as four times that.
fn run(body: &str) -> Run {
    let body = format!("%1:vgpr_32 = V_LSHLREV_B32_e32 2, $vgpr0; {body}; S_ENDPGM 0, implicit %0");
    let mut function = function("gfx900", &body);
    function.header[0] += "    workItemIDX: { reg: '$vgpr0' }\n";
    let launch = Launch {
        threads: Some([128, 1, 1]),
        ..Launch::seeded(0, 1_000_000)
    };
    let program = Program::new(&function, Semantics::Hardware);
    program.run(&launch, Keep::Outcome).unwrap()
}

fn result(run: &Run, lane: usize) -> Option<u32> {
    run.returned().unwrap().values[0].1[0].lane(lane).as_known()
}

/// Each race's kind, and whether it is between waves.
fn races(run: &Run) -> Vec<(RaceKind, bool)> {
    let races = run.races.iter();
    races
        .map(|race| (race.kind, race.is_between_waves()))
        .collect()
}

/// Each work-item writes its id, and reads the word of the one whose id differs in these bits.
fn exchange(between: &str, bits: u32) -> Run {
    run(&format!(
        "DS_WRITE_B32_gfx9 %1, $vgpr0, 0, 0; {between}
         %2:vgpr_32 = V_XOR_B32_e32 {}, %1; %0:vgpr_32 = DS_READ_B32_gfx9 %2, 0, 0",
        4 * bits
    ))
}

#[test]
fn a_barrier_lets_a_wave_read_what_another_wrote() {
    let run = exchange("S_BARRIER", 64);
    assert_eq!((result(&run, 5), races(&run)), (Some(69), vec![]));
    assert!(run.is_exact());
}

#[test]
fn without_the_barrier_the_waves_race() {
    let run = exchange("WAVE_BARRIER", 64);
    let expected = [
        (RaceKind::WriteAfterRead, true),
        (RaceKind::ReadAfterWrite, true),
    ];
    assert_eq!(races(&run), expected);
    assert!(!run.is_exact());
}

#[test]
fn lanes_race_unless_a_fence_orders_them() {
    let run = exchange("", 1);
    assert_eq!(races(&run), [(RaceKind::ReadAfterWrite, false)]);
    assert_eq!((result(&run, 5), run.is_exact()), (Some(4), true));
    assert_eq!(races(&exchange("WAVE_BARRIER", 1)), []);
    assert_eq!(races(&exchange("", 0)), []);
}

#[test]
fn the_same_value_or_other_bytes_of_a_word_are_no_race() {
    let same = run(
        "%2:vgpr_32 = V_MOV_B32_e32 64; DS_WRITE_B32_gfx9 %2, %2, 0, 0; %0:vgpr_32 = DS_READ_B32_gfx9 %2, 0, 0",
    );
    assert_eq!((result(&same, 5), races(&same)), (Some(64), vec![]));
    // Work-items 64 apart share a word.
    let halves = run(
        "%2:vgpr_32 = V_LSHRREV_B32_e32 7, %1; %3:vgpr_32 = V_AND_B32_e32 2, %2
        %4:vgpr_32 = V_AND_OR_B32_e64 %1, 255, %3; DS_WRITE_B16_gfx9 %4, $vgpr0, 0, 0
        S_BARRIER; %0:vgpr_32 = DS_READ_B32_gfx9 %4, 0, 0",
    );
    assert_eq!(
        (result(&halves, 5), races(&halves)),
        (Some(69 << 16 | 5), vec![])
    );
}

#[test]
fn atomics_race_with_the_store_that_clears_their_counter() {
    let count = |between: &str| {
        run(&format!(
            "%0:vgpr_32 = V_MOV_B32_e32 0; $exec = V_CMP_EQ_U32_e64 0, $vgpr0; DS_WRITE_B32_gfx9 %0, %0, 0, 0
             $exec = S_MOV_B64 -1; {between}; DS_ADD_U32_gfx9 %0, $vgpr0, 0, 0"
        ))
    };
    assert_eq!(races(&count("")), [(RaceKind::WriteAfterWrite, true)]);
    assert_eq!(races(&count("S_BARRIER")), []);
}

#[test]
fn a_sum_of_floats_is_exact_only_if_nothing_was_rounded() {
    let sum = |term: f32| {
        run(&format!(
            "%2:vgpr_32 = V_MOV_B32_e32 0; DS_WRITE_B32_gfx9 %2, %2, 0, 0; S_BARRIER
             %3:vgpr_32 = V_MOV_B32_e32 {}; DS_ADD_F32_gfx9 %2, %3, 0, 0; S_BARRIER
             %0:vgpr_32 = DS_READ_B32_gfx9 %2, 0, 0",
            term.to_bits()
        ))
    };
    let exact = sum(0.5);
    assert_eq!(
        (result(&exact, 0), exact.is_exact()),
        (Some(64.0_f32.to_bits()), true)
    );
    let rounded = sum(0.1);
    assert_eq!(rounded.cautions[0].0, Caution::AtomicOrder);
    assert!(!rounded.is_exact() && rounded.races.is_empty());
}

#[test]
fn a_wave_that_spins_gives_way_to_the_one_that_it_waits_for() {
    let run = run(
        "%2:vgpr_32 = V_MOV_B32_e32 0; DS_WRITE_B32_gfx9 %2, %2, 0, 0; S_BARRIER
        %3:vgpr_32 = V_LSHRREV_B32_e32 6, $vgpr0; DS_ADD_U32_gfx9 %2, %3, 0, 0
        bb.1:; %0:vgpr_32 = DS_READ_B32_gfx9 %2, 0, 0 :: (load acquire (s32), addrspace 3)
        $vcc = V_CMP_EQ_U32_e64 0, %0; S_CBRANCH_VCCNZ %bb.1, implicit $vcc
        bb.2:",
    );
    assert_eq!((result(&run, 0), races(&run)), (Some(64), vec![]));
}
