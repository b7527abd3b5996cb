; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s -o -
define float @unless_marker(float %x, float %y) {
  %is_other = fcmp one float %x, 9.750000e+01
  %r = select i1 %is_other, float %y, float 9.750000e+01
  ret float %r
}
