; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s -o -
define i32 @whole_part(float %x) {
  %bit = fptoui float %x to i1
  %r = zext i1 %bit to i32
  ret i32 %r
}
