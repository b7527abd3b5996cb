; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s -o -
define float @scaled_opposite(float %x, float %scale) {
  %opposite = fsub float 0.0, %x
  %r = fmul float %scale, %opposite
  ret float %r
}
