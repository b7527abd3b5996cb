; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
define i32 @fine(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}
define <4 x float> @cannot_select(float %a, <4 x float> %c) {
  %r = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %a, float %a, <4 x float> %c, i32 0, i32 0, i32 0)
  ret <4 x float> %r
}
