; RUN: llc -O0 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s -o -
define i64 @swap(i64 %x) {
  %r = call i64 @llvm.bswap.i64(i64 %x)
  ret i64 %r
}
