; RUN: llc -mtriple=amdgcn -mcpu=gfx900
define zeroext i16 @first_set(i16 zeroext %bits) {
  %is_empty = icmp eq i16 %bits, 0
  %zeros = call i16 @llvm.ctlz.i16(i16 %bits, i1 false)
  %place = select i1 %is_empty, i16 -1, i16 %zeros
  ret i16 %place
}
