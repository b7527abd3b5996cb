; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a %s -o -
define amdgpu_kernel void @sized(<4 x i32> %base, float %size, ptr addrspace(1) %out) {
  %n = fptoui float %size to i32
  %d = insertelement <4 x i32> %base, i32 %n, i32 2
  %r = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %d, i32 0, i32 0, i32 0)
  store i32 %r, ptr addrspace(1) %out
  ret void
}
