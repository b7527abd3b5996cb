; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a %s -o -
define i32 @limb_carry(i32 %a, i32 %b, i32 %p, i32 %q) {
  %sum = add i32 %a, %b
  %low = call {i32, i1} @llvm.uadd.with.overflow.i32(i32 %p, i32 %q)
  %c = extractvalue {i32, i1} %low, 1
  %in = zext i1 %c to i32
  %r = call {i32, i1} @llvm.uadd.with.overflow.i32(i32 %sum, i32 %in)
  %v = extractvalue {i32, i1} %r, 0
  %o = extractvalue {i32, i1} %r, 1
  %m = select i1 %o, i32 77, i32 %v
  ret i32 %m
}
