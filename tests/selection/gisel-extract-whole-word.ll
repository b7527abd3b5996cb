; RUN: llc -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o -
define i64 @middle_word(i64 %x) {
  %s = lshr i64 %x, 12
  %m = and i64 %s, 4294967295
  ret i64 %m
}
