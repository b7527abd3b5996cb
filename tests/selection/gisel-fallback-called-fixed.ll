; RUN: llc -global-isel -new-reg-bank-select -global-isel-abort=2 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 %s -o -
define i32 @first_square_above(i32 %limit) {
top:
  %cap = and i32 %limit, 255
  br label %loop
loop:
  %i = phi i32 [ 0, %top ], [ %n, %loop ]
  %n = add i32 %i, 1
  %sq = mul i32 %n, %n
  %done = icmp ugt i32 %sq, %cap
  br i1 %done, label %out, label %loop
out:
  %r = xor i32 %sq, %cap
  ret i32 %r
}
