; An accumulator that the VALU scales on each trip.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @rescale(ptr addrspace(1) %out, i32 %n, <4 x half> %a, <4 x float> %scale) #0 {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi <4 x float> [ zeroinitializer, %entry ], [ %more, %loop ]
  %scaled = fmul <4 x float> %sum, %scale
  %more = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %a, <4 x half> %a, <4 x float> %scaled, i32 0, i32 0, i32 0)
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop

exit:
  store <4 x float> %more, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }
