; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
define void @f() {
  %a = call i64 asm sideeffect "; $0", "=a"()
  %p = inttoptr i64 %a to ptr
  call void %p()
  ret void
}
