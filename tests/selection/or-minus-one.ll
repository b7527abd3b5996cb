; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 < %s
define amdgpu_kernel void @f(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %a = load volatile i64, ptr addrspace(1) %in
  %b = load volatile i64, ptr addrspace(1) %in
  %n = call i64 @llvm.ctpop.i64(i64 %a)
  %x = xor i64 %n, -1
  %r = or i64 %x, %b
  store i64 %r, ptr addrspace(1) %out
  ret void
}
