use super::*;

fn parents(old: &str, new: &str) -> Vec<Option<usize>> {
    let pipeline = pipeline(old, new);
    let steps = pipeline.stages[1].steps.iter();
    steps.map(|step| step.parent.map(InstId::index)).collect()
}

fn pipeline(old: &str, new: &str) -> Pipeline {
    let input = crate::testing::input("# RUN: llc -mcpu=gfx942\nname: f\nbody: |\n  bb.0:\n");
    let dumps = [Dump::new("old", old), Dump::new("new", new)];
    Pipeline::of(&dumps, &input.module.functions[0]).unwrap()
}

#[test]
fn of_like_copies_the_one_whose_registers_agree_survives_assignment() {
    let old = "bb.0:
        %0:areg_64 = LOAD_A
        %1.sub0:vreg_64 = COPY %0.sub0:areg_64
        %1.sub1:vreg_64 = COPY %0.sub1:areg_64
        %2:vgpr_32 = COPY %1.sub0:vreg_64
        STORE %1:vreg_64, %2:vgpr_32";
    let new = "bb.0:
        $agpr4_agpr5 = LOAD_A
        $vgpr3 = COPY $agpr5
        STORE $vgpr2_vgpr3, $vgpr2";
    assert_eq!(parents(old, new), [Some(0), Some(2), Some(4)]);
}

#[test]
fn an_expansion_has_one_parent_and_an_insertion_none() {
    let old = "bb.0:\n  $vgpr0_vgpr1 = COPY $agpr0_agpr1\n  S_ENDPGM 0";
    let new = "bb.0:
        $vgpr0 = V_ACCVGPR_READ_B32_e64 $agpr0, implicit $exec
        $vgpr1 = V_ACCVGPR_READ_B32_e64 $agpr1, implicit $exec
        S_NOP 0
        S_ENDPGM 0";
    assert_eq!(parents(old, new), [Some(0), Some(0), None, Some(1)]);
}

#[test]
fn equal_lines_stay_in_their_blocks_when_those_are_renumbered() {
    let old = "bb.0:\n A 1\n $vgpr0 = COPY $agpr0\nbb.1:\n B 1\n $vgpr0 = COPY $agpr0";
    let new = "bb.0:\n B 1\n $vgpr0 = COPY $agpr0\nbb.1:\n A 1\n $vgpr0 = COPY $agpr0";
    assert_eq!(parents(old, new), [Some(2), Some(3), Some(0), Some(1)]);
}

#[test]
fn renumbering_and_slot_indexes_change_no_code() {
    let old = "bb.0:\n %0:vgpr_32 = COPY $vgpr0\n USE %0";
    let renumbered = "0B\tbb.0:\n16B\t %7:vgpr_32 = COPY $vgpr0\n32B\t USE killed %7";
    assert!(!pipeline(old, renumbered).stages[1].changes_code);
    assert!(pipeline(old, &old.replace("vgpr_32", "av_32")).stages[1].changes_code);
}
