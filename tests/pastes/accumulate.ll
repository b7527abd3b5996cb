; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s | FileCheck %s

define void @other() {
; CHECK-LABEL: other:
  ret void
}

define float @accumulate(float %a, ptr addrspace(3) inreg %count, i32 inreg %step) {
; CHECK-LABEL: accumulate:
; CHECK: v_accvgpr_write_b32 a0, 0
; CHECK-NEXT: v_accvgpr_write_b32 a1, 0
; CHECK-NEXT: v_accvgpr_write_b32 a2, 0
; CHECK-NEXT: v_accvgpr_write_b32 a3, 0
; CHECK-NEXT: .LBB1_1:
; CHECK: s_nop 1
; CHECK-NEXT: v_mfma_f32_16x16x4_f32
; CHECK-NEXT: s_waitcnt lgkmcnt(0)
; CHECK-NEXT: s_sub_i32 s0, s0, s1
entry:
  %trips = load i32, ptr addrspace(3) %count
  br label %loop

loop:
  %left = phi i32 [ %trips, %entry ], [ %rest, %loop ]
  %acc = phi <4 x float> [ zeroinitializer, %entry ], [ %sum, %loop ]
  %sum = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(float %a, float %a, <4 x float> %acc, i32 0, i32 0, i32 0)
  %rest = sub i32 %left, %step
  %again = icmp sgt i32 %rest, 0
  br i1 %again, label %loop, label %exit

exit:
  %first = extractelement <4 x float> %sum, i32 0
  ret float %first
}
