use super::*;

const NESTED: &str = "\t.globl\tnested ; -- Begin function nested
nested: ; @nested
; %bb.0:
\t.file\t1 \"/src\" \"k.hip\"
\tv_accvgpr_write_b32 a0, 0
.LBB0_1: ; %outer
\tscratch_load_dword v0, off, off ; 4-byte Folded Reload
.LBB0_2:
\t.loc\t1 2 3
\tv_accvgpr_read_b32 v1, a0
; %bb.3:
\ts_cbranch_scc1 .LBB0_2
; %bb.4:
\ts_cbranch_scc1 .LBB0_1
; %bb.5:
\ts_endpgm
.Lfunc_end0:
; NumVgprs: 2
; NumAgprs: 1
; Occupancy: 8
\t.globl\tnext ; -- Begin function next
next:
\ts_endpgm
.Lfunc_end1:
; Occupancy: 4
";

fn measures(body: &str) -> Measures {
    let text = format!("_f:\n{body}");
    Assembly::of_function(&text, "f").unwrap().measures
}

#[test]
fn only_the_loops_of_the_named_function_count() {
    let assembly = Assembly::of_function(NESTED, "nested").unwrap();
    let expected = Measures {
        loop_instructions: 4,
        bank_moves: 1,
        scratch_accesses: 1,
        vgprs: Some(2),
        agprs: Some(1),
        occupancy: Some(8),
        ..Measures::default()
    };
    assert_eq!(assembly.measures, expected);
    assert_eq!(
        assembly.hot_loop,
        [
            ".LBB0_2:",
            "  v_accvgpr_read_b32 v1, a0",
            "%bb.3:",
            "  s_cbranch_scc1 .LBB0_2"
        ]
    );
    assert_eq!(assembly.instructions[2].source.as_deref(), Some("k.hip:2"));
    assert_eq!(Assembly::of_function(NESTED, "nest"), None);
}

#[test]
fn a_backward_branch_alone_is_no_loop() {
    let body =
        "\ts_branch .LBB0_2\n.LBB0_1:\n\ts_endpgm\n.LBB0_2:\n\ts_nop 0\n\ts_branch .LBB0_1\n";
    assert_eq!(measures(body).loop_instructions, 0);
}

#[test]
fn inline_assembly_counts_however_it_is_indented() {
    let body = ".LBB0_1:\n\t;;#ASMSTART\n\tv_accvgpr_write_b32 a0, v0\nv_accvgpr_write_b32 a1, v0\n\t;;#ASMEND\n\ts_cbranch_scc1 .LBB0_1\n";
    assert_eq!(measures(body).bank_moves, 2);
}

#[test]
fn on_aarch64_a_move_counts_if_it_joins_a_gpr_and_an_fpr() {
    let body = "LBB0_1:\n\tfmov\tw8, s0\n\tmov.s\tv0[2], w8\n\tfmov\ts1, #1.0\n\tmov\tx0, x1\n\tldr\tx1, [sp] ; 8-byte Reload\n\tb.lt\tLBB0_1\n\tret\n";
    let expected = Measures {
        loop_instructions: 6,
        bank_moves: 2,
        scratch_accesses: 1,
        ..Measures::default()
    };
    assert_eq!(measures(body), expected);
}

#[test]
fn a_buffer_access_is_scratch_only_through_the_stacks_descriptor() {
    let body = "\ts_add_u32 s0, s0, s17\n.LBB0_1:\n\tbuffer_store_dword v1, v0, s[0:3], 0 offen\n\tbuffer_load_dword v1, v0, s[4:7], 0 offen\n\ts_cbranch_scc1 .LBB0_1\n.Lfunc_end0:\n; Kernel info:\n";
    let with_stack = format!("{body}; ScratchSize: 16\n");
    assert_eq!(measures(&with_stack).scratch_accesses, 1);
    assert_eq!(measures(body).scratch_accesses, 0);
}

#[test]
fn the_head_of_a_clause_of_spills_is_no_access() {
    let store = "\tscratch_store_b32 off, v1, off ; 4-byte Folded Spill\n";
    let body = format!(
        ".LBB0_1:\n\ts_clause 0x1 ; 8-byte Folded Spill\n{store}{store}\ts_cbranch_scc1 .LBB0_1\n"
    );
    assert_eq!(measures(&body).scratch_accesses, 2);
}

#[test]
fn a_trip_takes_the_longer_side_of_a_branch() {
    let text = "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx950\"\nf:\n.LBB0_1:\n\ts_cbranch_scc1 .LBB0_2\n\ts_nop 0\n\ts_branch .LBB0_3\n\
        .LBB0_2:\n\ts_nop 1\n\ts_nop 2\n\ts_nop 3\n.LBB0_3:\n\ts_cbranch_scc0 .LBB0_1\n\ts_endpgm\n";
    let assembly = Assembly::of_function(text, "f").unwrap();
    let exposed = Vec::from_iter(assembly.instructions.iter().map(|inst| inst.exposed_cycles));
    assert_eq!(
        exposed,
        [
            Some(4),
            None,
            None,
            Some(8),
            Some(12),
            Some(16),
            Some(4),
            None
        ]
    );
}
