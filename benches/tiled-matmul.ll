; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; c[64][64] = a[64][depth] times the transpose of b[64][depth], in halves, for a depth that is a multiple of 32.
; Four waves bring 32 columns of each into LDS at a time, and each wave computes a quarter of c with MFMAs.
@a.tile = internal addrspace(3) global [64 x [32 x half]] poison, align 16
@b.tile = internal addrspace(3) global [64 x [32 x half]] poison, align 16

define amdgpu_kernel void @matmul(ptr addrspace(1) %c, ptr addrspace(1) %a, ptr addrspace(1) %b, i32 %depth) "amdgpu-flat-work-group-size"="256,256" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %copied.row = lshr i32 %id, 2
  %quarter = and i32 %id, 3
  %copied.column = shl i32 %quarter, 3
  %row.start = mul i32 %copied.row, %depth
  %first = add i32 %row.start, %copied.column
  %a.to = getelementptr [32 x half], ptr addrspace(3) @a.tile, i32 %copied.row, i32 %copied.column
  %b.to = getelementptr [32 x half], ptr addrspace(3) @b.tile, i32 %copied.row, i32 %copied.column

  %line = and i32 %id, 31
  %id.8 = lshr i32 %id, 3
  %four = and i32 %id.8, 4
  %id.4 = lshr i32 %id, 2
  %top = and i32 %id.4, 32
  %id.2 = lshr i32 %id, 1
  %left = and i32 %id.2, 32
  %a.row = add i32 %top, %line
  %column = add i32 %left, %line
  %a.own = getelementptr [32 x half], ptr addrspace(3) @a.tile, i32 %a.row, i32 %four
  %b.own = getelementptr [32 x half], ptr addrspace(3) @b.tile, i32 %column, i32 %four
  br label %loop

loop:
  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
  %sum0 = phi <16 x float> [ zeroinitializer, %entry ], [ %sum4, %loop ]
  %index = add i32 %first, %k
  %a.from = getelementptr half, ptr addrspace(1) %a, i32 %index
  %a.copied = load <8 x half>, ptr addrspace(1) %a.from
  store <8 x half> %a.copied, ptr addrspace(3) %a.to
  %b.from = getelementptr half, ptr addrspace(1) %b, i32 %index
  %b.copied = load <8 x half>, ptr addrspace(1) %b.from
  store <8 x half> %b.copied, ptr addrspace(3) %b.to
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a.at0 = getelementptr half, ptr addrspace(3) %a.own, i32 0
  %a0 = load <4 x half>, ptr addrspace(3) %a.at0
  %b.at0 = getelementptr half, ptr addrspace(3) %b.own, i32 0
  %b0 = load <4 x half>, ptr addrspace(3) %b.at0
  %sum1 = call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %a0, <4 x half> %b0, <16 x float> %sum0, i32 0, i32 0, i32 0)
  %a.at1 = getelementptr half, ptr addrspace(3) %a.own, i32 8
  %a1 = load <4 x half>, ptr addrspace(3) %a.at1
  %b.at1 = getelementptr half, ptr addrspace(3) %b.own, i32 8
  %b1 = load <4 x half>, ptr addrspace(3) %b.at1
  %sum2 = call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %a1, <4 x half> %b1, <16 x float> %sum1, i32 0, i32 0, i32 0)
  %a.at2 = getelementptr half, ptr addrspace(3) %a.own, i32 16
  %a2 = load <4 x half>, ptr addrspace(3) %a.at2
  %b.at2 = getelementptr half, ptr addrspace(3) %b.own, i32 16
  %b2 = load <4 x half>, ptr addrspace(3) %b.at2
  %sum3 = call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %a2, <4 x half> %b2, <16 x float> %sum2, i32 0, i32 0, i32 0)
  %a.at3 = getelementptr half, ptr addrspace(3) %a.own, i32 24
  %a3 = load <4 x half>, ptr addrspace(3) %a.at3
  %b.at3 = getelementptr half, ptr addrspace(3) %b.own, i32 24
  %b3 = load <4 x half>, ptr addrspace(3) %b.at3
  %sum4 = call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %a3, <4 x half> %b3, <16 x float> %sum3, i32 0, i32 0, i32 0)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %k.next = add i32 %k, 32
  %more = icmp ult i32 %k.next, %depth
  br i1 %more, label %loop, label %exit

exit:
  %row = add i32 %top, %four
  %c.own = getelementptr [64 x float], ptr addrspace(1) %c, i32 %row, i32 %column
  %c0 = extractelement <16 x float> %sum4, i32 0
  %c.at0 = getelementptr [64 x float], ptr addrspace(1) %c.own, i32 0
  store float %c0, ptr addrspace(1) %c.at0
  %c1 = extractelement <16 x float> %sum4, i32 1
  %c.at1 = getelementptr [64 x float], ptr addrspace(1) %c.own, i32 1
  store float %c1, ptr addrspace(1) %c.at1
  %c2 = extractelement <16 x float> %sum4, i32 2
  %c.at2 = getelementptr [64 x float], ptr addrspace(1) %c.own, i32 2
  store float %c2, ptr addrspace(1) %c.at2
  %c3 = extractelement <16 x float> %sum4, i32 3
  %c.at3 = getelementptr [64 x float], ptr addrspace(1) %c.own, i32 3
  store float %c3, ptr addrspace(1) %c.at3
  %c4 = extractelement <16 x float> %sum4, i32 4
  %c.at4 = getelementptr [64 x float], ptr addrspace(1) %c.own, i32 8
  store float %c4, ptr addrspace(1) %c.at4
  %c5 = extractelement <16 x float> %sum4, i32 5
  %c.at5 = getelementptr [64 x float], ptr addrspace(1) %c.own, i32 9
  store float %c5, ptr addrspace(1) %c.at5
  %c6 = extractelement <16 x float> %sum4, i32 6
  %c.at6 = getelementptr [64 x float], ptr addrspace(1) %c.own, i32 10
  store float %c6, ptr addrspace(1) %c.at6
  %c7 = extractelement <16 x float> %sum4, i32 7
  %c.at7 = getelementptr [64 x float], ptr addrspace(1) %c.own, i32 11
  store float %c7, ptr addrspace(1) %c.at7
  %c8 = extractelement <16 x float> %sum4, i32 8
  %c.at8 = getelementptr [64 x float], ptr addrspace(1) %c.own, i32 16
  store float %c8, ptr addrspace(1) %c.at8
  %c9 = extractelement <16 x float> %sum4, i32 9
  %c.at9 = getelementptr [64 x float], ptr addrspace(1) %c.own, i32 17
  store float %c9, ptr addrspace(1) %c.at9
  %c10 = extractelement <16 x float> %sum4, i32 10
  %c.at10 = getelementptr [64 x float], ptr addrspace(1) %c.own, i32 18
  store float %c10, ptr addrspace(1) %c.at10
  %c11 = extractelement <16 x float> %sum4, i32 11
  %c.at11 = getelementptr [64 x float], ptr addrspace(1) %c.own, i32 19
  store float %c11, ptr addrspace(1) %c.at11
  %c12 = extractelement <16 x float> %sum4, i32 12
  %c.at12 = getelementptr [64 x float], ptr addrspace(1) %c.own, i32 24
  store float %c12, ptr addrspace(1) %c.at12
  %c13 = extractelement <16 x float> %sum4, i32 13
  %c.at13 = getelementptr [64 x float], ptr addrspace(1) %c.own, i32 25
  store float %c13, ptr addrspace(1) %c.at13
  %c14 = extractelement <16 x float> %sum4, i32 14
  %c.at14 = getelementptr [64 x float], ptr addrspace(1) %c.own, i32 26
  store float %c14, ptr addrspace(1) %c.at14
  %c15 = extractelement <16 x float> %sum4, i32 15
  %c.at15 = getelementptr [64 x float], ptr addrspace(1) %c.own, i32 27
  store float %c15, ptr addrspace(1) %c.at15
  ret void
}
