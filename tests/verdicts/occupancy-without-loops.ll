; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s -o -
define amdgpu_kernel void @blend(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %src = getelementptr <4 x float>, ptr addrspace(1) %in, i32 %id
  %dst = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %id
  %p0 = getelementptr <4 x float>, ptr addrspace(1) %src, i32 0
  %v0 = load <4 x float>, ptr addrspace(1) %p0
  %p1 = getelementptr <4 x float>, ptr addrspace(1) %src, i32 64
  %v1 = load <4 x float>, ptr addrspace(1) %p1
  %p2 = getelementptr <4 x float>, ptr addrspace(1) %src, i32 128
  %v2 = load <4 x float>, ptr addrspace(1) %p2
  %p3 = getelementptr <4 x float>, ptr addrspace(1) %src, i32 192
  %v3 = load <4 x float>, ptr addrspace(1) %p3
  %p4 = getelementptr <4 x float>, ptr addrspace(1) %src, i32 256
  %v4 = load <4 x float>, ptr addrspace(1) %p4
  %p5 = getelementptr <4 x float>, ptr addrspace(1) %src, i32 320
  %v5 = load <4 x float>, ptr addrspace(1) %p5
  %p6 = getelementptr <4 x float>, ptr addrspace(1) %src, i32 384
  %v6 = load <4 x float>, ptr addrspace(1) %p6
  %p7 = getelementptr <4 x float>, ptr addrspace(1) %src, i32 448
  %v7 = load <4 x float>, ptr addrspace(1) %p7
  %p8 = getelementptr <4 x float>, ptr addrspace(1) %src, i32 512
  %v8 = load <4 x float>, ptr addrspace(1) %p8
  %p9 = getelementptr <4 x float>, ptr addrspace(1) %src, i32 576
  %v9 = load <4 x float>, ptr addrspace(1) %p9
  %p10 = getelementptr <4 x float>, ptr addrspace(1) %src, i32 640
  %v10 = load <4 x float>, ptr addrspace(1) %p10
  %p11 = getelementptr <4 x float>, ptr addrspace(1) %src, i32 704
  %v11 = load <4 x float>, ptr addrspace(1) %p11
  %p12 = getelementptr <4 x float>, ptr addrspace(1) %src, i32 768
  %v12 = load <4 x float>, ptr addrspace(1) %p12
  %p13 = getelementptr <4 x float>, ptr addrspace(1) %src, i32 832
  %v13 = load <4 x float>, ptr addrspace(1) %p13
  %p14 = getelementptr <4 x float>, ptr addrspace(1) %src, i32 896
  %v14 = load <4 x float>, ptr addrspace(1) %p14
  %p15 = getelementptr <4 x float>, ptr addrspace(1) %src, i32 960
  %v15 = load <4 x float>, ptr addrspace(1) %p15
  %m0 = fdiv <4 x float> %v0, %v3
  %q0 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 0
  store <4 x float> %m0, ptr addrspace(1) %q0
  %m1 = fdiv <4 x float> %v1, %v10
  %q1 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 64
  store <4 x float> %m1, ptr addrspace(1) %q1
  %m2 = fdiv <4 x float> %v2, %v1
  %q2 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 128
  store <4 x float> %m2, ptr addrspace(1) %q2
  %m3 = fdiv <4 x float> %v3, %v8
  %q3 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 192
  store <4 x float> %m3, ptr addrspace(1) %q3
  %m4 = fdiv <4 x float> %v4, %v15
  %q4 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 256
  store <4 x float> %m4, ptr addrspace(1) %q4
  %m5 = fdiv <4 x float> %v5, %v6
  %q5 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 320
  store <4 x float> %m5, ptr addrspace(1) %q5
  %m6 = fdiv <4 x float> %v6, %v13
  %q6 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 384
  store <4 x float> %m6, ptr addrspace(1) %q6
  %m7 = fdiv <4 x float> %v7, %v4
  %q7 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 448
  store <4 x float> %m7, ptr addrspace(1) %q7
  %m8 = fdiv <4 x float> %v8, %v11
  %q8 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 512
  store <4 x float> %m8, ptr addrspace(1) %q8
  %m9 = fdiv <4 x float> %v9, %v2
  %q9 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 576
  store <4 x float> %m9, ptr addrspace(1) %q9
  %m10 = fdiv <4 x float> %v10, %v9
  %q10 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 640
  store <4 x float> %m10, ptr addrspace(1) %q10
  %m11 = fdiv <4 x float> %v11, %v0
  %q11 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 704
  store <4 x float> %m11, ptr addrspace(1) %q11
  %m12 = fdiv <4 x float> %v12, %v7
  %q12 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 768
  store <4 x float> %m12, ptr addrspace(1) %q12
  %m13 = fdiv <4 x float> %v13, %v14
  %q13 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 832
  store <4 x float> %m13, ptr addrspace(1) %q13
  %m14 = fdiv <4 x float> %v14, %v5
  %q14 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 896
  store <4 x float> %m14, ptr addrspace(1) %q14
  %m15 = fdiv <4 x float> %v15, %v12
  %q15 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 960
  store <4 x float> %m15, ptr addrspace(1) %q15
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="1,256" }
