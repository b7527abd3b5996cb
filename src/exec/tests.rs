//! The expected values are worked out from the pseudo-code in AMD's ISA manuals.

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

#[track_caller]
fn check_lane_five(target: &str, cases: &[(&str, &str)]) {
    for (body, expected) in cases {
        assert_eq!(
            result_as(Semantics::Hardware, target, body, 5),
            *expected,
            "{body}"
        );
    }
}

#[test]
fn scalar_results_and_scc() {
    let cases = [
        ("S_ADD_U32 -1, 2", 1, 1),
        ("S_ADD_I32 -1, 2", 1, 0),
        ("S_ADD_I32 2147483647, 1", 0x8000_0000_u32, 1),
        ("S_SUB_U32 1, 2", 0xffff_ffff, 1),
        ("S_LSHL4_ADD_U32 268435457, 1", 17, 1),
        ("S_ASHR_I32 -64, 35", 0xffff_fff8, 1),
        ("S_BFE_I32 240, 262148", 0xffff_ffff, 1),
        ("S_BFE_U32 240, 4", 0, 0),
        ("S_ABSDIFF_I32 -2147483648, 1", 0x7fff_ffff, 1),
        ("S_ANDN2_B32 12, 10", 4, 1),
        ("S_MIN_I32 -1, 1", 0xffff_ffff, 1),
        ("S_MIN_U32 -1, 1", 1, 0),
        ("S_BCNT0_I32_B32 7", 29, 1),
        ("S_WQM_B32 258", 0xf0f, 1),
    ];
    for (line, value, scc) in cases {
        let body = format!(
            "%1:sreg_32 = {line}, implicit-def $scc; %2:sreg_32 = S_CSELECT_B32 1, 0, implicit $scc
             %0:sreg_64 = REG_SEQUENCE %1, %subreg.sub0, %2, %subreg.sub1"
        );
        check_lane_five("gfx900", &[(&body, &format!("{value:#010x} {scc:#010x}"))]);
    }
}

#[test]
#[rustfmt::skip]
fn vector_integers_and_their_encodings() {
    check_lane_five("gfx900", &[
        ("%0:vgpr_32 = V_SUB_U32_e64 $vgpr0, 7, 0", "0xfffffffe"),
        ("%0:vgpr_32 = V_SUB_U32_e64 $vgpr0, 7, 1", "0x00000000"),
        ("%0:vgpr_32 = V_MUL_HI_I32_e64 -3, $vgpr0", "0xffffffff"),
        ("%0:vgpr_32 = V_MUL_I32_I24_e32 16777215, $vgpr0", "0xfffffffb"),
        ("%0:vgpr_32 = V_FFBH_U32_e32 $vgpr0", "0x0000001d"),
        ("%0:vgpr_32 = V_FFBH_I32_e32 -1", "0xffffffff"),
        ("%0:vgpr_32 = V_ALIGNBIT_B32_e64 1, 0, 36", "0x10000000"),
        ("%0:vgpr_32 = V_PERM_B32_e64 128, 32768, 218631169", "0xffff0080"),
        ("%0:vgpr_32 = V_MBCNT_LO_U32_B32_e64 -2, 0", "0x00000004"),
        ("%0:vreg_64, %1:sreg_64 = V_MAD_U64_U32_e64 -1, $vgpr0, 5, 0", "0x00000000 0x00000005"),
        ("%1:vgpr_32, %0:sreg_64 = V_ADD_CO_U32_e64 -62, $vgpr0, 0", "0x00000000 0xc0000000"),
        ("%0:sreg_64 = V_CMP_GT_I32_e64 3, $vgpr0", "0x00000007 0x00000000"),
        // Byte 1 of the first source, sign-extended, goes to the high half.
        ("%0:vgpr_32 = V_ADD_U32_sdwa 16, 65024, 0, $vgpr0, 0, 5, 0, 1, 6", "0x00030000"),
        ("%0:vgpr_32 = V_PK_ADD_U16 8, 196609, 0, $vgpr0, 0, 0, 0, 0, 0", "0x00080006"),
        // Each half has its own amount: 1 << 2 and 1 << 3, then −32768 >> 1 and −32768 >> 15.
        ("%0:vgpr_32 = V_PK_LSHLREV_B16 8, 196610, 8, 65537, 0, 0, 0, 0, 0", "0x00080004"),
        ("%0:vgpr_32 = V_PK_ASHRREV_I16 8, 983041, 8, 2147516416, 0, 0, 0, 0, 0", "0xffffc000"),
        ("%0:vgpr_32 = V_ADD_U16_e32 65535, $vgpr0", "0x00000004"),
    ]);
    check_lane_five("gfx1100 +real-true16", &[
        ("%1:vreg_64 = V_MOV_B64_PSEUDO -1; %2:vgpr_16 = COPY %1.sub1; %0:vgpr_32 = COPY %2", "0xffffffff"),
        ("%1:vreg_64 = V_MOV_B64_PSEUDO -1; %2:vgpr_16 = COPY %1.lo16; %0:vgpr_32 = COPY %2", "0x????ffff"),
        ("%0:vgpr_32 = V_ADD_NC_U16_fake16_e64 0, 1, 0, $vgpr0, 0, 0", "0x????0006"),
        ("$vgpr0_hi16 = V_MOV_B16_t16_e64 0, 9, 0; %0:vgpr_32 = COPY $vgpr0", "0x00090005"),
    ]);
}

#[test]
#[rustfmt::skip]
fn floats() {
    check_lane_five("gfx900", &[
        ("%1:vgpr_32 = V_CVT_F32_U32_e32 $vgpr0; %0:vgpr_32 = V_MUL_F32_e64 1, %1, 0, 1056964608, 0, 2", "0xc0200000"),
        ("%0:vgpr_32 = V_CVT_I32_F32_e32 1333788672", "0x7fffffff"),
        ("%0:vgpr_32 = V_CVT_U32_F32_e32 3212836864", "0x00000000"),
        // (1 + 2⁻²³)² − (1 + 2⁻²²) is 2⁻⁴⁶ only if the product is not rounded.
        ("%0:vgpr_32 = V_FMA_F32_e64 0, 1065353217, 0, 1065353217, 1, 1065353218, 0, 0", "0x28800000"),
        ("%0:vgpr_32 = V_MAD_F32_e64 0, 1065353217, 0, 1065353217, 1, 1065353218, 0, 0", "0x00000000"),
        ("%0:vgpr_32 = V_MIN_F32_e64 0, 0, 1, 0, 0, 0", "0x80000000"),
        ("%0:vgpr_32 = V_CVT_F16_F32_e32 1199566848", "0x00007c00"),
        ("%0:vgpr_32 = V_CVT_PKRTZ_F16_F32_e64 0, 1199566848, 0, 1065353216, 0, 0", "0x3c007bff"),
        ("%0:vgpr_32 = V_SUB_F32_e64 0, 2139095040, 0, 2139095040, 0, 0", "~x7fc00000"),
        ("%0:sreg_64 = V_CMP_NLT_F32_e64 0, 2143289344, 0, 0, 0", "0xffffffff 0xffffffff"),
    ]);
}

#[test]
#[rustfmt::skip]
fn only_the_bits_that_depend_on_an_undefined_one_are_undefined() {
    let half = |rest| format!("%1:vgpr_32 = REG_SEQUENCE $vgpr0_lo16, %subreg.lo16; %0:vgpr_32 = {rest}");
    check_lane_five("gfx1100 +real-true16", &[
        (&half("V_AND_B32_e32 16777215, %1"), "0x00??0005"),
        (&half("V_ADD_U32_e32 1, %1"), "0x????0006"),
        (&half("V_LSHLREV_B32_e32 16, %1"), "0x00050000"),
        (&half("V_BCNT_U32_B32_e64 7, %1"), "0x????0008"),
        (&half("V_FFBL_B32_e32 %1"), "0x00000000"),
        (&half("V_FFBH_U32_e32 %1"), "undefined"),
        (&half("V_MAX_U32_e32 1, %1"), "undefined"),
    ]);
}

#[test]
#[rustfmt::skip]
fn lanes_and_memory() {
    let address = "%1:vgpr_32 = V_LSHLREV_B32_e32 2, $vgpr0";
    let descriptor = |bytes| format!(
        "{address}; %2:sreg_64 = S_MOV_B64 4096; %3:sreg_64 = S_MOV_B64 {bytes}
         %4:sgpr_128 = REG_SEQUENCE %2, %subreg.sub0_sub1, %3, %subreg.sub2_sub3
         BUFFER_STORE_DWORD_OFFEN $vgpr0, %1, %4, 0, 0, 0, 0; %0:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %1, %4, 0, 4, 0, 0"
    );
    let global = "%2:sreg_64 = S_MOV_B64 4096; %3:vgpr_32 = V_MOV_B32_e32 0";
    check_lane_five("gfx942", &[
        ("$exec = S_MOV_B64 48; %0:sreg_32 = V_READFIRSTLANE_B32 $vgpr0", "0x00000004"),
        ("%0:sreg_32 = V_READLANE_B32 $vgpr0, 73", "0x00000009"),
        ("%0:vgpr_32 = V_WRITELANE_B32 42, 5, $vgpr0", "0x0000002a"),
        (&format!("{address}; %0:vgpr_32 = DS_BPERMUTE_B32 %1, $vgpr0, 8"), "0x00000007"),
        (&format!("{address}; DS_WRITE_B32_gfx9 %1, $vgpr0, 0, 0; %0:vreg_64 = DS_READ2_B32_gfx9 %1, 1, 3, 0"), "0x00000006 0x00000008"),
        ("SCRATCH_STORE_DWORD_ST $vgpr0, 16, 0; %0:vgpr_32 = SCRATCH_LOAD_DWORD_ST 16, 0", "0x00000005"),
        (&descriptor(28), "0x00000006"),
        (&descriptor(24), "0x00000000"),
        (&format!("{global}; %4:vgpr_32 = V_MOV_B32_e32 33023; GLOBAL_STORE_DWORD_SADDR %3, %4, %2, 3, 0
                   %0:vgpr_32 = GLOBAL_LOAD_SSHORT_SADDR %2, %3, 3, 0"), "0xffff80ff"),
        (&format!("{global}; GLOBAL_STORE_DWORD_SADDR %3, %3, %2, 0, 0; GLOBAL_ATOMIC_ADD_SADDR %3, $vgpr0, %2, 0, 0
                   %0:sreg_32 = S_LOAD_DWORD_IMM %2, 0, 0"), "0x000007e0"),
        // The lanes race, and the hardware promises no winner.
        (&format!("{global}; GLOBAL_STORE_DWORD_SADDR %3, $vgpr0, %2, 0, 0; %0:sreg_32 = S_LOAD_DWORD_IMM %2, 0, 0"), "undefined"),
    ]);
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
