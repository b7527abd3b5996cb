; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 -O3
define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %o) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %w = lshr i32 %t, 6
  %q = getelementptr [4096 x i8], ptr addrspace(1) %p, i32 %w
  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %q, i16 0, i64 4096, i32 131072)
  %a0 = add i32 %t, 0
  %v0 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %r, i32 %a0, i32 0, i32 0)
  %a1 = add i32 %t, 32
  %v1 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %r, i32 %a1, i32 0, i32 0)
  %a2 = add i32 %t, 64
  %v2 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %r, i32 %a2, i32 0, i32 0)
  %a3 = add i32 %t, 96
  %v3 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %r, i32 %a3, i32 0, i32 0)
  %a4 = add i32 %t, 128
  %v4 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %r, i32 %a4, i32 0, i32 0)
  %a5 = add i32 %t, 160
  %v5 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %r, i32 %a5, i32 0, i32 0)
  %a6 = add i32 %t, 192
  %v6 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %r, i32 %a6, i32 0, i32 0)
  %a7 = add i32 %t, 224
  %v7 = call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %r, i32 %a7, i32 0, i32 0)
  %b0 = add i32 %t, 1024
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %v0, ptr addrspace(8) %r, i32 %b0, i32 0, i32 0)
  %b1 = add i32 %t, 1056
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %v1, ptr addrspace(8) %r, i32 %b1, i32 0, i32 0)
  %b2 = add i32 %t, 1088
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %v2, ptr addrspace(8) %r, i32 %b2, i32 0, i32 0)
  %b3 = add i32 %t, 1120
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %v3, ptr addrspace(8) %r, i32 %b3, i32 0, i32 0)
  %b4 = add i32 %t, 1152
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %v4, ptr addrspace(8) %r, i32 %b4, i32 0, i32 0)
  %b5 = add i32 %t, 1184
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %v5, ptr addrspace(8) %r, i32 %b5, i32 0, i32 0)
  %b6 = add i32 %t, 1216
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %v6, ptr addrspace(8) %r, i32 %b6, i32 0, i32 0)
  %b7 = add i32 %t, 1248
  call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %v7, ptr addrspace(8) %r, i32 %b7, i32 0, i32 0)
  ret void
}
