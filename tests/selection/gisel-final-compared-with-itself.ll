; RUN: llc -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 %s -o -
define i32 @headroom(i32 %x) {
  %r = call i32 @llvm.usub.sat.i32(i32 %x, i32 5000)
  ret i32 %r
}
