; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
define i32 @innocent(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}
define i32 @guilty(i32 %x) {
  %r = call i32 @llvm.amdgcn.permlane64.i32(i32 %x)
  ret i32 %r
}
