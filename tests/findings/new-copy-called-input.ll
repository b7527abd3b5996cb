; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s -o -
define amdgpu_kernel void @one_cell(i32 %n, ptr addrspace(1) %out, float %a) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]
  %s = phi float [ 0.0, %entry ], [ %t, %loop ]
  %acc = insertelement <4 x float> zeroinitializer, float %s, i32 1
  %m = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %a, float %a, <4 x float> %acc, i32 0, i32 0, i32 0)
  %t = extractelement <4 x float> %m, i32 2
  store volatile float %s, ptr addrspace(1) %out
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  br i1 %c, label %loop, label %done
done:
  ret void
}
