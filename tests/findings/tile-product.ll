; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s -o -
; Two waves swap tiles through LDS, multiply them, and add up neighbouring lanes' exponentials.
@tile = internal addrspace(3) global [128 x <4 x half>] poison

define amdgpu_kernel void @tile_product(ptr addrspace(1) %out, ptr addrspace(1) %a, ptr addrspace(1) %b, float %scale) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %a.at = getelementptr <4 x half>, ptr addrspace(1) %a, i32 %id
  %b.at = getelementptr <4 x half>, ptr addrspace(1) %b, i32 %id
  %own = load <4 x half>, ptr addrspace(1) %a.at
  %right = load <4 x half>, ptr addrspace(1) %b.at
  %own.at = getelementptr <4 x half>, ptr addrspace(3) @tile, i32 %id
  store <4 x half> %own, ptr addrspace(3) %own.at
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = xor i32 %id, 64
  %other.at = getelementptr <4 x half>, ptr addrspace(3) @tile, i32 %other
  %left = load <4 x half>, ptr addrspace(3) %other.at
  %product = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %left, <4 x half> %right, <4 x float> zeroinitializer, i32 0, i32 0, i32 0)
  %first = extractelement <4 x float> %product, i32 0
  %second = extractelement <4 x float> %product, i32 1
  %third = extractelement <4 x float> %product, i32 2
  %scaled = fmul contract float %first, %second
  %shifted = fsub contract float %scaled, %third
  %small = fmul float %shifted, %scale
  %power = call float @llvm.amdgcn.exp2.f32(float %small)
  %beside = call float @llvm.amdgcn.update.dpp.f32(float 0.0, float %power, i32 177, i32 15, i32 15, i1 true)
  %sum = fadd float %power, %beside
  %out.at = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %sum, ptr addrspace(1) %out.at
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="128,128" }
