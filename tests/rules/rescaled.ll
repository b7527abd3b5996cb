; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; The VALU scales an accumulator on every trip. The second kernel is there for --function to leave out.
define amdgpu_kernel void @rescaled(ptr addrspace(1) %out, float %a, <4 x float> %scale, i32 %trips) {
entry:
  br label %loop

loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi <4 x float> [ zeroinitializer, %entry ], [ %added, %loop ]
  %scaled = fmul <4 x float> %sum, %scale
  %added = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %a, float %a, <4 x float> %scaled, i32 0, i32 0, i32 0)
  %next = add i32 %trip, 1
  %again = icmp ult i32 %next, %trips
  br i1 %again, label %loop, label %exit

exit:
  store <4 x float> %added, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @other() {
  ret void
}
