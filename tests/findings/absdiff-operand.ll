; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -verify-machineinstrs %s -o -
define amdgpu_kernel void @distance(float %x, i32 %y, ptr addrspace(1) %out) {
  %n = fptosi float %x to i32
  %d = sub i32 %n, %y
  %a = call i32 @llvm.abs.i32(i32 %d, i1 false)
  store i32 %a, ptr addrspace(1) %out
  ret void
}
