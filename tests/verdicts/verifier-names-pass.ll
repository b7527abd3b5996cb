; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -verify-machineinstrs %s -o -
define i32 @swap_if(ptr addrspace(3) %slot) {
  %want = call i32 asm "; first $0", "=a"()
  %next = call i32 asm "; second $0", "=a"()
  %pair = cmpxchg ptr addrspace(3) %slot, i32 %want, i32 %next monotonic monotonic
  %old = extractvalue { i32, i1 } %pair, 0
  ret i32 %old
}
