; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 %s -o -
define amdgpu_kernel void @gather(ptr addrspace(1) %out, ptr addrspace(8) %buf) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %off = shl i32 %id, 2
  %r = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buf, i32 0, i32 %off, i32 0)
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %r, ptr addrspace(1) %p
  ret void
}
