; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj %s -o /dev/null
define amdgpu_kernel void @count_bits(float %x, ptr addrspace(1) %out) {
  %y = fmul float %x, %x
  %n = call i32 asm "s_bcnt1_i32_b32 $0, $1", "=s,s,~{scc}"(float %y)
  store i32 %n, ptr addrspace(1) %out
  ret void
}
