; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 %s -o -
define i32 @saturate(i32 %x) {
  %r = call i32 @llvm.usub.sat.i32(i32 %x, i32 1000)
  ret i32 %r
}
