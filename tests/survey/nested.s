	.amdgcn_target "amdgcn-amd-amdhsa--gfx950"
	.text
	.globl	nested
	.type	nested,@function
nested:
	s_mov_b32 s4, 0
.LBB0_1:
	v_accvgpr_write_b32 a8, v1
	v_accvgpr_write_b32 a9, v1
	v_accvgpr_write_b32 a10, v1
	ds_read_b128 v[4:7], v2
.LBB0_2:
	v_mfma_f32_16x16x32_f16 a[0:3], v[4:7], v[8:11], a[0:3]
	v_accvgpr_read_b32 v3, a8
	s_cmp_lg_u32 s4, 0
	s_cbranch_scc1 .LBB0_2
	s_cmp_lg_u32 s5, 0
	s_cbranch_scc1 .LBB0_1
	s_endpgm
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel nested
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_next_free_vgpr 96
		.amdhsa_next_free_sgpr 16
		.amdhsa_accum_offset 64
	.end_amdhsa_kernel
	.text
.Lfunc_end0:
	.size	nested, .Lfunc_end0-nested
	.amdgpu_metadata
---
amdhsa.kernels:
  - .agpr_count:     32
    .args:
      - .name:           out
        .offset:         0
        .size:           4
        .value_kind:     by_value
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 4
    .max_flat_workgroup_size: 1024
    .name:           nested
    .private_segment_fixed_size: 0
    .sgpr_count:     22
    .symbol:         nested.kd
    .vgpr_count:     96
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx950
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
