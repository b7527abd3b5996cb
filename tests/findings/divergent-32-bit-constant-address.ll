; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o -
define i32 @look_up(ptr addrspace(6) %table, i32 %index) {
  %p = getelementptr i32, ptr addrspace(6) %table, i32 %index
  %r = load i32, ptr addrspace(6) %p
  ret i32 %r
}
