; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a %s -o -
declare hidden void @take(i32 inreg)
define void @last_one(<8 x i32> inreg %a, <8 x i32> inreg %b, <4 x i32> inreg %c, i32 inreg %d) {
  call void @take(i32 inreg %d)
  ret void
}
