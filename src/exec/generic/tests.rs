use super::{GenericProgram, Liberty};
use crate::exec::{Argument, End, Keep, Launch, Role, Run, Stop, Word};
use crate::mir::target::Llvm;
use crate::mir::{self, TargetRequest};

/// `%0` is the lane's number. Lines are parted by `;`, and `%9` is returned.
fn run_with(liberty: Liberty, flags: &[String], lines: &str) -> Run {
    let lines = lines.replace("; bb", "\n  bb").replace("; ", "\n    ");
    let text = format!(
        "---\nname: f\nstack:\n  - {{ id: 0, size: 16 }}\nbody: |\n  bb.0:\n    liveins: $vgpr0\n    %0:_(s32) = COPY $vgpr0
    %1:_(s32) = G_CONSTANT i32 1\n    %2:_(s32) = G_CONSTANT i32 2\n    {lines}\n    $vgpr0 = COPY %9\n    SI_RETURN implicit $vgpr0\n"
    );
    let target = TargetRequest {
        triple: Some("amdgcn-amd-amdhsa".to_owned()),
        cpu: Some(("gfx900".to_owned(), Default::default())),
        llvm: Some(Llvm::V22),
        ..TargetRequest::default()
    };
    let module = mir::parse(&text, &target).unwrap().module;
    let launch = Launch {
        arguments: vec![Argument::PerLane((0..64).collect())],
        ..Launch::seeded(0, 10_000)
    };
    let program = GenericProgram::new(&module.functions[0], &module, flags);
    program.run(&launch, Keep::Outcome, liberty).unwrap().0
}

fn run(lines: &str) -> Run {
    run_with(Liberty::Plain, &[], lines)
}

fn word(run: &Run, lane: usize) -> Word {
    let [(Role::Operand(_), channels)] = &run.returned().unwrap().values[..] else {
        panic!("one register is returned")
    };
    channels[0].lane(lane)
}

fn first_lanes(lines: &str) -> [Option<u32>; 4] {
    let run = run(lines);
    [0, 1, 2, 3].map(|lane| word(&run, lane).as_known())
}

#[test]
fn a_broken_flag_gives_poison_in_that_lane_alone() {
    for (lines, expected) in [
        (
            "%9:_(s32) = nuw G_SUB %0, %2",
            [None, None, Some(0), Some(1)],
        ),
        (
            "%9:_(s32) = exact G_LSHR %0, %1",
            [Some(0), None, Some(1), None],
        ),
        (
            "%9:_(s32) = disjoint G_OR %0, %2",
            [Some(2), Some(3), None, None],
        ),
        (
            "%3:_(s32) = G_CONSTANT i32 30; %9:_(s32) = nsw G_SHL %0, %3",
            [Some(0), Some(1 << 30), None, None],
        ),
        (
            "%3:_(s32) = G_CONSTANT i32 30; %4:_(s32) = G_ADD %3, %0; %9:_(s32) = G_SHL %1, %4",
            [Some(1 << 30), Some(1 << 31), None, None],
        ),
        (
            "%9:_(s32) = G_CTTZ_ZERO_UNDEF %0",
            [None, Some(0), Some(1), Some(0)],
        ),
        (
            "%3:_(s32) = G_IMPLICIT_DEF; %4:_(s1) = G_ICMP intpred(ult), %0, %2; %9:_(s32) = G_SELECT %4, %0, %3",
            [Some(0), Some(1), None, None],
        ),
    ] {
        assert_eq!(first_lanes(lines), expected, "{lines}");
    }
}

#[test]
fn undefined_behaviour_stops_the_run() {
    for lines in [
        "%9:_(s32) = G_UDIV %1, %0",
        "%9:_(s32) = COPY %0; %3:_(s1) = G_IMPLICIT_DEF; G_BRCOND %3, %bb.1; bb.1:",
        "%3:_(p1) = G_IMPLICIT_DEF; %9:_(s32) = G_LOAD %3 :: (load (s32), addrspace 1)",
        "%3:_(p1) = G_INTTOPTR %0; %9:_(s32) = G_LOAD %3 :: (load (s32), addrspace 1)",
        "%3:_(p5) = G_FRAME_INDEX %stack.0; %9:_(s32) = G_SHL %0, %2; %4:_(p5) = G_PTR_ADD %3, %9; G_STORE %0, %4 :: (store (s32), addrspace 5)",
        "%9:_(s32) = COPY %0; %3:_(s1) = G_TRUNC %0; G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.kill), %3",
    ] {
        assert!(
            matches!(run(lines).end, End::Stopped(Stop::UndefinedBehaviour, _)),
            "{lines}"
        );
    }
}

#[test]
fn each_lane_leaves_a_loop_with_its_own_value() {
    let lines = "G_BR %bb.1; bb.1:; %3:_(s32) = G_PHI %1, %bb.0, %9, %bb.1; %9:_(s32) = G_ADD %3, %3; \
        %4:_(s1) = G_ICMP intpred(ule), %9, %0; G_BRCOND %4, %bb.1; bb.2:";
    let run = run(lines);
    assert_eq!(
        [0, 2, 7, 8, 63].map(|lane| word(&run, lane).as_known()),
        [2, 4, 8, 16, 64].map(Some)
    );
}

/// Odd lanes go round by a second back edge. A ballot in the header shows who starts the second trip.
#[test]
fn lanes_meet_again_at_the_start_of_each_trip() {
    let lines = "%5:_(s1) = G_TRUNC %0; %6:_(s1) = G_CONSTANT i1 true; G_BR %bb.1; \
        bb.1:; %3:_(s32) = G_PHI %1, %bb.0, %2, %bb.2, %2, %bb.3; \
        %7:_(s64) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.ballot), %6; \
        %4:_(s1) = G_ICMP intpred(eq), %3, %2; G_BRCOND %4, %bb.4; \
        bb.2:; G_BRCOND %5, %bb.1; bb.3:; G_BR %bb.1; bb.4:; %9:_(s32) = G_TRUNC %7";
    assert_eq!(first_lanes(lines), [Some(u32::MAX); 4]);
}

#[test]
fn only_what_a_compiler_may_choose_is_marked() {
    let square = |flag: &str, number: &str| {
        format!("%3:_(s32) = G_FCONSTANT float {number}; %9:_(s32) = {flag}G_FMUL %3, %3")
    };
    let inexact = "0x3FF19999A0000000";
    let fast = ["-fp-contract=fast".to_owned()];
    for (lines, flags, is_marked) in [
        (square("", inexact), &[][..], false),
        (square("contract ", inexact), &[], true),
        (square("", inexact), &fast, true),
        (square("contract ", "1.5"), &[], false),
        (
            "%3:_(p5) = G_FRAME_INDEX %stack.0; %9:_(s32) = G_PTRTOINT %3".to_owned(),
            &[],
            true,
        ),
    ] {
        assert!(
            word(&run_with(Liberty::Plain, flags, &lines), 0)
                .as_known()
                .is_some(),
            "{lines}"
        );
        assert_eq!(
            word(&run_with(Liberty::Marked, flags, &lines), 0)
                .as_known()
                .is_none(),
            is_marked,
            "{lines}"
        );
    }
}
