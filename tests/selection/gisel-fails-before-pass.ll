; RUN: llc -O0 -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a %s -o -
define amdgpu_kernel void @flag(ptr addrspace(1) %out, float %t) {
top:
  %big = fcmp ogt float %t, 2.0
  br label %next
next:
  %same = phi i1 [ %big, %top ]
  %v = select i1 %same, i32 5, i32 9
  store i32 %v, ptr addrspace(1) %out
  ret void
}
