; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250 %s -o -
define i8 @byte_at(ptr addrspace(1) inreg %bytes, i32 %index) {
  %wide = zext i32 %index to i64
  %at = getelementptr i8, ptr addrspace(1) %bytes, i64 %wide
  %r = load i8, ptr addrspace(1) %at
  ret i8 %r
}
