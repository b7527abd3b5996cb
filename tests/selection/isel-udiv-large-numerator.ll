; RUN: llc -O0 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 %s -o -
define i32 @bucket(i32 %x) {
  %low = and i32 %x, 255
  %d = add i32 %low, 1
  %r = udiv i32 -7, %d
  ret i32 %r
}
