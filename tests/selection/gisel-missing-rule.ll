; RUN: llc -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o -
define i32 @block_cost(i32 %a, i32 %b, i32 %acc) {
  %r = call i32 @llvm.amdgcn.sad.u8(i32 %a, i32 %b, i32 %acc)
  ret i32 %r
}
