; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 -O3 -amdgpu-use-amdgpu-trackers=1 %s -o -
define amdgpu_kernel void @tile(ptr addrspace(1) %out, ptr addrspace(3) %lds, i32 %n) #0 {
top:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %k = phi i32 [ 0, %top ], [ %k1, %loop ]
  %c0_0 = phi <4 x float> [ zeroinitializer, %top ], [ %e0_0, %loop ]
  %c0_1 = phi <4 x float> [ zeroinitializer, %top ], [ %e0_1, %loop ]
  %c0_2 = phi <4 x float> [ zeroinitializer, %top ], [ %e0_2, %loop ]
  %c0_3 = phi <4 x float> [ zeroinitializer, %top ], [ %e0_3, %loop ]
  %c0_4 = phi <4 x float> [ zeroinitializer, %top ], [ %e0_4, %loop ]
  %c0_5 = phi <4 x float> [ zeroinitializer, %top ], [ %e0_5, %loop ]
  %c0_6 = phi <4 x float> [ zeroinitializer, %top ], [ %e0_6, %loop ]
  %c0_7 = phi <4 x float> [ zeroinitializer, %top ], [ %e0_7, %loop ]
  %c1_0 = phi <4 x float> [ zeroinitializer, %top ], [ %e1_0, %loop ]
  %c1_1 = phi <4 x float> [ zeroinitializer, %top ], [ %e1_1, %loop ]
  %c1_2 = phi <4 x float> [ zeroinitializer, %top ], [ %e1_2, %loop ]
  %c1_3 = phi <4 x float> [ zeroinitializer, %top ], [ %e1_3, %loop ]
  %c1_4 = phi <4 x float> [ zeroinitializer, %top ], [ %e1_4, %loop ]
  %c1_5 = phi <4 x float> [ zeroinitializer, %top ], [ %e1_5, %loop ]
  %c1_6 = phi <4 x float> [ zeroinitializer, %top ], [ %e1_6, %loop ]
  %c1_7 = phi <4 x float> [ zeroinitializer, %top ], [ %e1_7, %loop ]
  %c2_0 = phi <4 x float> [ zeroinitializer, %top ], [ %e2_0, %loop ]
  %c2_1 = phi <4 x float> [ zeroinitializer, %top ], [ %e2_1, %loop ]
  %c2_2 = phi <4 x float> [ zeroinitializer, %top ], [ %e2_2, %loop ]
  %c2_3 = phi <4 x float> [ zeroinitializer, %top ], [ %e2_3, %loop ]
  %c2_4 = phi <4 x float> [ zeroinitializer, %top ], [ %e2_4, %loop ]
  %c2_5 = phi <4 x float> [ zeroinitializer, %top ], [ %e2_5, %loop ]
  %c2_6 = phi <4 x float> [ zeroinitializer, %top ], [ %e2_6, %loop ]
  %c2_7 = phi <4 x float> [ zeroinitializer, %top ], [ %e2_7, %loop ]
  %c3_0 = phi <4 x float> [ zeroinitializer, %top ], [ %e3_0, %loop ]
  %c3_1 = phi <4 x float> [ zeroinitializer, %top ], [ %e3_1, %loop ]
  %c3_2 = phi <4 x float> [ zeroinitializer, %top ], [ %e3_2, %loop ]
  %c3_3 = phi <4 x float> [ zeroinitializer, %top ], [ %e3_3, %loop ]
  %c3_4 = phi <4 x float> [ zeroinitializer, %top ], [ %e3_4, %loop ]
  %c3_5 = phi <4 x float> [ zeroinitializer, %top ], [ %e3_5, %loop ]
  %c3_6 = phi <4 x float> [ zeroinitializer, %top ], [ %e3_6, %loop ]
  %c3_7 = phi <4 x float> [ zeroinitializer, %top ], [ %e3_7, %loop ]
  %c4_0 = phi <4 x float> [ zeroinitializer, %top ], [ %e4_0, %loop ]
  %c4_1 = phi <4 x float> [ zeroinitializer, %top ], [ %e4_1, %loop ]
  %c4_2 = phi <4 x float> [ zeroinitializer, %top ], [ %e4_2, %loop ]
  %c4_3 = phi <4 x float> [ zeroinitializer, %top ], [ %e4_3, %loop ]
  %c4_4 = phi <4 x float> [ zeroinitializer, %top ], [ %e4_4, %loop ]
  %c4_5 = phi <4 x float> [ zeroinitializer, %top ], [ %e4_5, %loop ]
  %c4_6 = phi <4 x float> [ zeroinitializer, %top ], [ %e4_6, %loop ]
  %c4_7 = phi <4 x float> [ zeroinitializer, %top ], [ %e4_7, %loop ]
  %c5_0 = phi <4 x float> [ zeroinitializer, %top ], [ %e5_0, %loop ]
  %c5_1 = phi <4 x float> [ zeroinitializer, %top ], [ %e5_1, %loop ]
  %c5_2 = phi <4 x float> [ zeroinitializer, %top ], [ %e5_2, %loop ]
  %c5_3 = phi <4 x float> [ zeroinitializer, %top ], [ %e5_3, %loop ]
  %c5_4 = phi <4 x float> [ zeroinitializer, %top ], [ %e5_4, %loop ]
  %c5_5 = phi <4 x float> [ zeroinitializer, %top ], [ %e5_5, %loop ]
  %c5_6 = phi <4 x float> [ zeroinitializer, %top ], [ %e5_6, %loop ]
  %c5_7 = phi <4 x float> [ zeroinitializer, %top ], [ %e5_7, %loop ]
  %c6_0 = phi <4 x float> [ zeroinitializer, %top ], [ %e6_0, %loop ]
  %c6_1 = phi <4 x float> [ zeroinitializer, %top ], [ %e6_1, %loop ]
  %c6_2 = phi <4 x float> [ zeroinitializer, %top ], [ %e6_2, %loop ]
  %c6_3 = phi <4 x float> [ zeroinitializer, %top ], [ %e6_3, %loop ]
  %c6_4 = phi <4 x float> [ zeroinitializer, %top ], [ %e6_4, %loop ]
  %c6_5 = phi <4 x float> [ zeroinitializer, %top ], [ %e6_5, %loop ]
  %c6_6 = phi <4 x float> [ zeroinitializer, %top ], [ %e6_6, %loop ]
  %c6_7 = phi <4 x float> [ zeroinitializer, %top ], [ %e6_7, %loop ]
  %c7_0 = phi <4 x float> [ zeroinitializer, %top ], [ %e7_0, %loop ]
  %c7_1 = phi <4 x float> [ zeroinitializer, %top ], [ %e7_1, %loop ]
  %c7_2 = phi <4 x float> [ zeroinitializer, %top ], [ %e7_2, %loop ]
  %c7_3 = phi <4 x float> [ zeroinitializer, %top ], [ %e7_3, %loop ]
  %c7_4 = phi <4 x float> [ zeroinitializer, %top ], [ %e7_4, %loop ]
  %c7_5 = phi <4 x float> [ zeroinitializer, %top ], [ %e7_5, %loop ]
  %c7_6 = phi <4 x float> [ zeroinitializer, %top ], [ %e7_6, %loop ]
  %c7_7 = phi <4 x float> [ zeroinitializer, %top ], [ %e7_7, %loop ]
  %o = add i32 %k, %id
  %base = getelementptr <4 x half>, ptr addrspace(3) %lds, i32 %o
  %p0_0 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 0
  %v0_0 = load <4 x half>, ptr addrspace(3) %p0_0
  %p0_1 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 64
  %v0_1 = load <4 x half>, ptr addrspace(3) %p0_1
  %p0_2 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 128
  %v0_2 = load <4 x half>, ptr addrspace(3) %p0_2
  %p0_3 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 192
  %v0_3 = load <4 x half>, ptr addrspace(3) %p0_3
  %p0_4 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 256
  %v0_4 = load <4 x half>, ptr addrspace(3) %p0_4
  %p0_5 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 320
  %v0_5 = load <4 x half>, ptr addrspace(3) %p0_5
  %p0_6 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 384
  %v0_6 = load <4 x half>, ptr addrspace(3) %p0_6
  %p0_7 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 448
  %v0_7 = load <4 x half>, ptr addrspace(3) %p0_7
  %p0_8 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 512
  %v0_8 = load <4 x half>, ptr addrspace(3) %p0_8
  %p0_9 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 576
  %v0_9 = load <4 x half>, ptr addrspace(3) %p0_9
  %p0_10 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 640
  %v0_10 = load <4 x half>, ptr addrspace(3) %p0_10
  %p0_11 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 704
  %v0_11 = load <4 x half>, ptr addrspace(3) %p0_11
  %p0_12 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 768
  %v0_12 = load <4 x half>, ptr addrspace(3) %p0_12
  %p0_13 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 832
  %v0_13 = load <4 x half>, ptr addrspace(3) %p0_13
  %p0_14 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 896
  %v0_14 = load <4 x half>, ptr addrspace(3) %p0_14
  %p0_15 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 960
  %v0_15 = load <4 x half>, ptr addrspace(3) %p0_15
  %d0_0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_0, <4 x half> %v0_8, <4 x float> %c0_0, i32 0, i32 0, i32 0)
  %d0_1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_0, <4 x half> %v0_9, <4 x float> %c0_1, i32 0, i32 0, i32 0)
  %d0_2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_0, <4 x half> %v0_10, <4 x float> %c0_2, i32 0, i32 0, i32 0)
  %d0_3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_0, <4 x half> %v0_11, <4 x float> %c0_3, i32 0, i32 0, i32 0)
  %d0_4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_0, <4 x half> %v0_12, <4 x float> %c0_4, i32 0, i32 0, i32 0)
  %d0_5 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_0, <4 x half> %v0_13, <4 x float> %c0_5, i32 0, i32 0, i32 0)
  %d0_6 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_0, <4 x half> %v0_14, <4 x float> %c0_6, i32 0, i32 0, i32 0)
  %d0_7 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_0, <4 x half> %v0_15, <4 x float> %c0_7, i32 0, i32 0, i32 0)
  %d1_0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_1, <4 x half> %v0_8, <4 x float> %c1_0, i32 0, i32 0, i32 0)
  %d1_1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_1, <4 x half> %v0_9, <4 x float> %c1_1, i32 0, i32 0, i32 0)
  %d1_2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_1, <4 x half> %v0_10, <4 x float> %c1_2, i32 0, i32 0, i32 0)
  %d1_3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_1, <4 x half> %v0_11, <4 x float> %c1_3, i32 0, i32 0, i32 0)
  %d1_4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_1, <4 x half> %v0_12, <4 x float> %c1_4, i32 0, i32 0, i32 0)
  %d1_5 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_1, <4 x half> %v0_13, <4 x float> %c1_5, i32 0, i32 0, i32 0)
  %d1_6 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_1, <4 x half> %v0_14, <4 x float> %c1_6, i32 0, i32 0, i32 0)
  %d1_7 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_1, <4 x half> %v0_15, <4 x float> %c1_7, i32 0, i32 0, i32 0)
  %d2_0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_2, <4 x half> %v0_8, <4 x float> %c2_0, i32 0, i32 0, i32 0)
  %d2_1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_2, <4 x half> %v0_9, <4 x float> %c2_1, i32 0, i32 0, i32 0)
  %d2_2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_2, <4 x half> %v0_10, <4 x float> %c2_2, i32 0, i32 0, i32 0)
  %d2_3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_2, <4 x half> %v0_11, <4 x float> %c2_3, i32 0, i32 0, i32 0)
  %d2_4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_2, <4 x half> %v0_12, <4 x float> %c2_4, i32 0, i32 0, i32 0)
  %d2_5 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_2, <4 x half> %v0_13, <4 x float> %c2_5, i32 0, i32 0, i32 0)
  %d2_6 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_2, <4 x half> %v0_14, <4 x float> %c2_6, i32 0, i32 0, i32 0)
  %d2_7 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_2, <4 x half> %v0_15, <4 x float> %c2_7, i32 0, i32 0, i32 0)
  %d3_0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_3, <4 x half> %v0_8, <4 x float> %c3_0, i32 0, i32 0, i32 0)
  %d3_1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_3, <4 x half> %v0_9, <4 x float> %c3_1, i32 0, i32 0, i32 0)
  %d3_2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_3, <4 x half> %v0_10, <4 x float> %c3_2, i32 0, i32 0, i32 0)
  %d3_3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_3, <4 x half> %v0_11, <4 x float> %c3_3, i32 0, i32 0, i32 0)
  %d3_4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_3, <4 x half> %v0_12, <4 x float> %c3_4, i32 0, i32 0, i32 0)
  %d3_5 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_3, <4 x half> %v0_13, <4 x float> %c3_5, i32 0, i32 0, i32 0)
  %d3_6 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_3, <4 x half> %v0_14, <4 x float> %c3_6, i32 0, i32 0, i32 0)
  %d3_7 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_3, <4 x half> %v0_15, <4 x float> %c3_7, i32 0, i32 0, i32 0)
  %d4_0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_4, <4 x half> %v0_8, <4 x float> %c4_0, i32 0, i32 0, i32 0)
  %d4_1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_4, <4 x half> %v0_9, <4 x float> %c4_1, i32 0, i32 0, i32 0)
  %d4_2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_4, <4 x half> %v0_10, <4 x float> %c4_2, i32 0, i32 0, i32 0)
  %d4_3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_4, <4 x half> %v0_11, <4 x float> %c4_3, i32 0, i32 0, i32 0)
  %d4_4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_4, <4 x half> %v0_12, <4 x float> %c4_4, i32 0, i32 0, i32 0)
  %d4_5 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_4, <4 x half> %v0_13, <4 x float> %c4_5, i32 0, i32 0, i32 0)
  %d4_6 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_4, <4 x half> %v0_14, <4 x float> %c4_6, i32 0, i32 0, i32 0)
  %d4_7 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_4, <4 x half> %v0_15, <4 x float> %c4_7, i32 0, i32 0, i32 0)
  %d5_0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_5, <4 x half> %v0_8, <4 x float> %c5_0, i32 0, i32 0, i32 0)
  %d5_1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_5, <4 x half> %v0_9, <4 x float> %c5_1, i32 0, i32 0, i32 0)
  %d5_2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_5, <4 x half> %v0_10, <4 x float> %c5_2, i32 0, i32 0, i32 0)
  %d5_3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_5, <4 x half> %v0_11, <4 x float> %c5_3, i32 0, i32 0, i32 0)
  %d5_4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_5, <4 x half> %v0_12, <4 x float> %c5_4, i32 0, i32 0, i32 0)
  %d5_5 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_5, <4 x half> %v0_13, <4 x float> %c5_5, i32 0, i32 0, i32 0)
  %d5_6 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_5, <4 x half> %v0_14, <4 x float> %c5_6, i32 0, i32 0, i32 0)
  %d5_7 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_5, <4 x half> %v0_15, <4 x float> %c5_7, i32 0, i32 0, i32 0)
  %d6_0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_6, <4 x half> %v0_8, <4 x float> %c6_0, i32 0, i32 0, i32 0)
  %d6_1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_6, <4 x half> %v0_9, <4 x float> %c6_1, i32 0, i32 0, i32 0)
  %d6_2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_6, <4 x half> %v0_10, <4 x float> %c6_2, i32 0, i32 0, i32 0)
  %d6_3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_6, <4 x half> %v0_11, <4 x float> %c6_3, i32 0, i32 0, i32 0)
  %d6_4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_6, <4 x half> %v0_12, <4 x float> %c6_4, i32 0, i32 0, i32 0)
  %d6_5 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_6, <4 x half> %v0_13, <4 x float> %c6_5, i32 0, i32 0, i32 0)
  %d6_6 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_6, <4 x half> %v0_14, <4 x float> %c6_6, i32 0, i32 0, i32 0)
  %d6_7 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_6, <4 x half> %v0_15, <4 x float> %c6_7, i32 0, i32 0, i32 0)
  %d7_0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_7, <4 x half> %v0_8, <4 x float> %c7_0, i32 0, i32 0, i32 0)
  %d7_1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_7, <4 x half> %v0_9, <4 x float> %c7_1, i32 0, i32 0, i32 0)
  %d7_2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_7, <4 x half> %v0_10, <4 x float> %c7_2, i32 0, i32 0, i32 0)
  %d7_3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_7, <4 x half> %v0_11, <4 x float> %c7_3, i32 0, i32 0, i32 0)
  %d7_4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_7, <4 x half> %v0_12, <4 x float> %c7_4, i32 0, i32 0, i32 0)
  %d7_5 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_7, <4 x half> %v0_13, <4 x float> %c7_5, i32 0, i32 0, i32 0)
  %d7_6 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_7, <4 x half> %v0_14, <4 x float> %c7_6, i32 0, i32 0, i32 0)
  %d7_7 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v0_7, <4 x half> %v0_15, <4 x float> %c7_7, i32 0, i32 0, i32 0)
  %p1_0 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 1024
  %v1_0 = load <4 x half>, ptr addrspace(3) %p1_0
  %p1_1 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 1088
  %v1_1 = load <4 x half>, ptr addrspace(3) %p1_1
  %p1_2 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 1152
  %v1_2 = load <4 x half>, ptr addrspace(3) %p1_2
  %p1_3 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 1216
  %v1_3 = load <4 x half>, ptr addrspace(3) %p1_3
  %p1_4 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 1280
  %v1_4 = load <4 x half>, ptr addrspace(3) %p1_4
  %p1_5 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 1344
  %v1_5 = load <4 x half>, ptr addrspace(3) %p1_5
  %p1_6 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 1408
  %v1_6 = load <4 x half>, ptr addrspace(3) %p1_6
  %p1_7 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 1472
  %v1_7 = load <4 x half>, ptr addrspace(3) %p1_7
  %p1_8 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 1536
  %v1_8 = load <4 x half>, ptr addrspace(3) %p1_8
  %p1_9 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 1600
  %v1_9 = load <4 x half>, ptr addrspace(3) %p1_9
  %p1_10 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 1664
  %v1_10 = load <4 x half>, ptr addrspace(3) %p1_10
  %p1_11 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 1728
  %v1_11 = load <4 x half>, ptr addrspace(3) %p1_11
  %p1_12 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 1792
  %v1_12 = load <4 x half>, ptr addrspace(3) %p1_12
  %p1_13 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 1856
  %v1_13 = load <4 x half>, ptr addrspace(3) %p1_13
  %p1_14 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 1920
  %v1_14 = load <4 x half>, ptr addrspace(3) %p1_14
  %p1_15 = getelementptr <4 x half>, ptr addrspace(3) %base, i32 1984
  %v1_15 = load <4 x half>, ptr addrspace(3) %p1_15
  %e0_0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_0, <4 x half> %v1_8, <4 x float> %d0_0, i32 0, i32 0, i32 0)
  %e0_1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_0, <4 x half> %v1_9, <4 x float> %d0_1, i32 0, i32 0, i32 0)
  %e0_2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_0, <4 x half> %v1_10, <4 x float> %d0_2, i32 0, i32 0, i32 0)
  %e0_3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_0, <4 x half> %v1_11, <4 x float> %d0_3, i32 0, i32 0, i32 0)
  %e0_4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_0, <4 x half> %v1_12, <4 x float> %d0_4, i32 0, i32 0, i32 0)
  %e0_5 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_0, <4 x half> %v1_13, <4 x float> %d0_5, i32 0, i32 0, i32 0)
  %e0_6 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_0, <4 x half> %v1_14, <4 x float> %d0_6, i32 0, i32 0, i32 0)
  %e0_7 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_0, <4 x half> %v1_15, <4 x float> %d0_7, i32 0, i32 0, i32 0)
  %e1_0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_1, <4 x half> %v1_8, <4 x float> %d1_0, i32 0, i32 0, i32 0)
  %e1_1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_1, <4 x half> %v1_9, <4 x float> %d1_1, i32 0, i32 0, i32 0)
  %e1_2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_1, <4 x half> %v1_10, <4 x float> %d1_2, i32 0, i32 0, i32 0)
  %e1_3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_1, <4 x half> %v1_11, <4 x float> %d1_3, i32 0, i32 0, i32 0)
  %e1_4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_1, <4 x half> %v1_12, <4 x float> %d1_4, i32 0, i32 0, i32 0)
  %e1_5 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_1, <4 x half> %v1_13, <4 x float> %d1_5, i32 0, i32 0, i32 0)
  %e1_6 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_1, <4 x half> %v1_14, <4 x float> %d1_6, i32 0, i32 0, i32 0)
  %e1_7 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_1, <4 x half> %v1_15, <4 x float> %d1_7, i32 0, i32 0, i32 0)
  %e2_0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_2, <4 x half> %v1_8, <4 x float> %d2_0, i32 0, i32 0, i32 0)
  %e2_1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_2, <4 x half> %v1_9, <4 x float> %d2_1, i32 0, i32 0, i32 0)
  %e2_2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_2, <4 x half> %v1_10, <4 x float> %d2_2, i32 0, i32 0, i32 0)
  %e2_3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_2, <4 x half> %v1_11, <4 x float> %d2_3, i32 0, i32 0, i32 0)
  %e2_4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_2, <4 x half> %v1_12, <4 x float> %d2_4, i32 0, i32 0, i32 0)
  %e2_5 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_2, <4 x half> %v1_13, <4 x float> %d2_5, i32 0, i32 0, i32 0)
  %e2_6 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_2, <4 x half> %v1_14, <4 x float> %d2_6, i32 0, i32 0, i32 0)
  %e2_7 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_2, <4 x half> %v1_15, <4 x float> %d2_7, i32 0, i32 0, i32 0)
  %e3_0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_3, <4 x half> %v1_8, <4 x float> %d3_0, i32 0, i32 0, i32 0)
  %e3_1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_3, <4 x half> %v1_9, <4 x float> %d3_1, i32 0, i32 0, i32 0)
  %e3_2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_3, <4 x half> %v1_10, <4 x float> %d3_2, i32 0, i32 0, i32 0)
  %e3_3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_3, <4 x half> %v1_11, <4 x float> %d3_3, i32 0, i32 0, i32 0)
  %e3_4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_3, <4 x half> %v1_12, <4 x float> %d3_4, i32 0, i32 0, i32 0)
  %e3_5 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_3, <4 x half> %v1_13, <4 x float> %d3_5, i32 0, i32 0, i32 0)
  %e3_6 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_3, <4 x half> %v1_14, <4 x float> %d3_6, i32 0, i32 0, i32 0)
  %e3_7 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_3, <4 x half> %v1_15, <4 x float> %d3_7, i32 0, i32 0, i32 0)
  %e4_0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_4, <4 x half> %v1_8, <4 x float> %d4_0, i32 0, i32 0, i32 0)
  %e4_1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_4, <4 x half> %v1_9, <4 x float> %d4_1, i32 0, i32 0, i32 0)
  %e4_2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_4, <4 x half> %v1_10, <4 x float> %d4_2, i32 0, i32 0, i32 0)
  %e4_3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_4, <4 x half> %v1_11, <4 x float> %d4_3, i32 0, i32 0, i32 0)
  %e4_4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_4, <4 x half> %v1_12, <4 x float> %d4_4, i32 0, i32 0, i32 0)
  %e4_5 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_4, <4 x half> %v1_13, <4 x float> %d4_5, i32 0, i32 0, i32 0)
  %e4_6 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_4, <4 x half> %v1_14, <4 x float> %d4_6, i32 0, i32 0, i32 0)
  %e4_7 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_4, <4 x half> %v1_15, <4 x float> %d4_7, i32 0, i32 0, i32 0)
  %e5_0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_5, <4 x half> %v1_8, <4 x float> %d5_0, i32 0, i32 0, i32 0)
  %e5_1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_5, <4 x half> %v1_9, <4 x float> %d5_1, i32 0, i32 0, i32 0)
  %e5_2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_5, <4 x half> %v1_10, <4 x float> %d5_2, i32 0, i32 0, i32 0)
  %e5_3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_5, <4 x half> %v1_11, <4 x float> %d5_3, i32 0, i32 0, i32 0)
  %e5_4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_5, <4 x half> %v1_12, <4 x float> %d5_4, i32 0, i32 0, i32 0)
  %e5_5 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_5, <4 x half> %v1_13, <4 x float> %d5_5, i32 0, i32 0, i32 0)
  %e5_6 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_5, <4 x half> %v1_14, <4 x float> %d5_6, i32 0, i32 0, i32 0)
  %e5_7 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_5, <4 x half> %v1_15, <4 x float> %d5_7, i32 0, i32 0, i32 0)
  %e6_0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_6, <4 x half> %v1_8, <4 x float> %d6_0, i32 0, i32 0, i32 0)
  %e6_1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_6, <4 x half> %v1_9, <4 x float> %d6_1, i32 0, i32 0, i32 0)
  %e6_2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_6, <4 x half> %v1_10, <4 x float> %d6_2, i32 0, i32 0, i32 0)
  %e6_3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_6, <4 x half> %v1_11, <4 x float> %d6_3, i32 0, i32 0, i32 0)
  %e6_4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_6, <4 x half> %v1_12, <4 x float> %d6_4, i32 0, i32 0, i32 0)
  %e6_5 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_6, <4 x half> %v1_13, <4 x float> %d6_5, i32 0, i32 0, i32 0)
  %e6_6 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_6, <4 x half> %v1_14, <4 x float> %d6_6, i32 0, i32 0, i32 0)
  %e6_7 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_6, <4 x half> %v1_15, <4 x float> %d6_7, i32 0, i32 0, i32 0)
  %e7_0 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_7, <4 x half> %v1_8, <4 x float> %d7_0, i32 0, i32 0, i32 0)
  %e7_1 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_7, <4 x half> %v1_9, <4 x float> %d7_1, i32 0, i32 0, i32 0)
  %e7_2 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_7, <4 x half> %v1_10, <4 x float> %d7_2, i32 0, i32 0, i32 0)
  %e7_3 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_7, <4 x half> %v1_11, <4 x float> %d7_3, i32 0, i32 0, i32 0)
  %e7_4 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_7, <4 x half> %v1_12, <4 x float> %d7_4, i32 0, i32 0, i32 0)
  %e7_5 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_7, <4 x half> %v1_13, <4 x float> %d7_5, i32 0, i32 0, i32 0)
  %e7_6 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_7, <4 x half> %v1_14, <4 x float> %d7_6, i32 0, i32 0, i32 0)
  %e7_7 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %v1_7, <4 x half> %v1_15, <4 x float> %d7_7, i32 0, i32 0, i32 0)
  %k1 = add i32 %k, 1
  %more = icmp ult i32 %k1, %n
  br i1 %more, label %loop, label %end
end:
  %dst = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %id
  %q0_0 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 0
  store <4 x float> %e0_0, ptr addrspace(1) %q0_0
  %q0_1 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 256
  store <4 x float> %e0_1, ptr addrspace(1) %q0_1
  %q0_2 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 512
  store <4 x float> %e0_2, ptr addrspace(1) %q0_2
  %q0_3 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 768
  store <4 x float> %e0_3, ptr addrspace(1) %q0_3
  %q0_4 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 1024
  store <4 x float> %e0_4, ptr addrspace(1) %q0_4
  %q0_5 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 1280
  store <4 x float> %e0_5, ptr addrspace(1) %q0_5
  %q0_6 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 1536
  store <4 x float> %e0_6, ptr addrspace(1) %q0_6
  %q0_7 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 1792
  store <4 x float> %e0_7, ptr addrspace(1) %q0_7
  %q1_0 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 2048
  store <4 x float> %e1_0, ptr addrspace(1) %q1_0
  %q1_1 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 2304
  store <4 x float> %e1_1, ptr addrspace(1) %q1_1
  %q1_2 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 2560
  store <4 x float> %e1_2, ptr addrspace(1) %q1_2
  %q1_3 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 2816
  store <4 x float> %e1_3, ptr addrspace(1) %q1_3
  %q1_4 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 3072
  store <4 x float> %e1_4, ptr addrspace(1) %q1_4
  %q1_5 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 3328
  store <4 x float> %e1_5, ptr addrspace(1) %q1_5
  %q1_6 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 3584
  store <4 x float> %e1_6, ptr addrspace(1) %q1_6
  %q1_7 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 3840
  store <4 x float> %e1_7, ptr addrspace(1) %q1_7
  %q2_0 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 4096
  store <4 x float> %e2_0, ptr addrspace(1) %q2_0
  %q2_1 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 4352
  store <4 x float> %e2_1, ptr addrspace(1) %q2_1
  %q2_2 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 4608
  store <4 x float> %e2_2, ptr addrspace(1) %q2_2
  %q2_3 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 4864
  store <4 x float> %e2_3, ptr addrspace(1) %q2_3
  %q2_4 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 5120
  store <4 x float> %e2_4, ptr addrspace(1) %q2_4
  %q2_5 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 5376
  store <4 x float> %e2_5, ptr addrspace(1) %q2_5
  %q2_6 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 5632
  store <4 x float> %e2_6, ptr addrspace(1) %q2_6
  %q2_7 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 5888
  store <4 x float> %e2_7, ptr addrspace(1) %q2_7
  %q3_0 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 6144
  store <4 x float> %e3_0, ptr addrspace(1) %q3_0
  %q3_1 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 6400
  store <4 x float> %e3_1, ptr addrspace(1) %q3_1
  %q3_2 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 6656
  store <4 x float> %e3_2, ptr addrspace(1) %q3_2
  %q3_3 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 6912
  store <4 x float> %e3_3, ptr addrspace(1) %q3_3
  %q3_4 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 7168
  store <4 x float> %e3_4, ptr addrspace(1) %q3_4
  %q3_5 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 7424
  store <4 x float> %e3_5, ptr addrspace(1) %q3_5
  %q3_6 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 7680
  store <4 x float> %e3_6, ptr addrspace(1) %q3_6
  %q3_7 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 7936
  store <4 x float> %e3_7, ptr addrspace(1) %q3_7
  %q4_0 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 8192
  store <4 x float> %e4_0, ptr addrspace(1) %q4_0
  %q4_1 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 8448
  store <4 x float> %e4_1, ptr addrspace(1) %q4_1
  %q4_2 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 8704
  store <4 x float> %e4_2, ptr addrspace(1) %q4_2
  %q4_3 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 8960
  store <4 x float> %e4_3, ptr addrspace(1) %q4_3
  %q4_4 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 9216
  store <4 x float> %e4_4, ptr addrspace(1) %q4_4
  %q4_5 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 9472
  store <4 x float> %e4_5, ptr addrspace(1) %q4_5
  %q4_6 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 9728
  store <4 x float> %e4_6, ptr addrspace(1) %q4_6
  %q4_7 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 9984
  store <4 x float> %e4_7, ptr addrspace(1) %q4_7
  %q5_0 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 10240
  store <4 x float> %e5_0, ptr addrspace(1) %q5_0
  %q5_1 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 10496
  store <4 x float> %e5_1, ptr addrspace(1) %q5_1
  %q5_2 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 10752
  store <4 x float> %e5_2, ptr addrspace(1) %q5_2
  %q5_3 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 11008
  store <4 x float> %e5_3, ptr addrspace(1) %q5_3
  %q5_4 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 11264
  store <4 x float> %e5_4, ptr addrspace(1) %q5_4
  %q5_5 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 11520
  store <4 x float> %e5_5, ptr addrspace(1) %q5_5
  %q5_6 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 11776
  store <4 x float> %e5_6, ptr addrspace(1) %q5_6
  %q5_7 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 12032
  store <4 x float> %e5_7, ptr addrspace(1) %q5_7
  %q6_0 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 12288
  store <4 x float> %e6_0, ptr addrspace(1) %q6_0
  %q6_1 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 12544
  store <4 x float> %e6_1, ptr addrspace(1) %q6_1
  %q6_2 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 12800
  store <4 x float> %e6_2, ptr addrspace(1) %q6_2
  %q6_3 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 13056
  store <4 x float> %e6_3, ptr addrspace(1) %q6_3
  %q6_4 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 13312
  store <4 x float> %e6_4, ptr addrspace(1) %q6_4
  %q6_5 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 13568
  store <4 x float> %e6_5, ptr addrspace(1) %q6_5
  %q6_6 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 13824
  store <4 x float> %e6_6, ptr addrspace(1) %q6_6
  %q6_7 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 14080
  store <4 x float> %e6_7, ptr addrspace(1) %q6_7
  %q7_0 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 14336
  store <4 x float> %e7_0, ptr addrspace(1) %q7_0
  %q7_1 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 14592
  store <4 x float> %e7_1, ptr addrspace(1) %q7_1
  %q7_2 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 14848
  store <4 x float> %e7_2, ptr addrspace(1) %q7_2
  %q7_3 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 15104
  store <4 x float> %e7_3, ptr addrspace(1) %q7_3
  %q7_4 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 15360
  store <4 x float> %e7_4, ptr addrspace(1) %q7_4
  %q7_5 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 15616
  store <4 x float> %e7_5, ptr addrspace(1) %q7_5
  %q7_6 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 15872
  store <4 x float> %e7_6, ptr addrspace(1) %q7_6
  %q7_7 = getelementptr <4 x float>, ptr addrspace(1) %dst, i32 16128
  store <4 x float> %e7_7, ptr addrspace(1) %q7_7
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="1,256" }
