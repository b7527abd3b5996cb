; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a %s -o -
define i64 @bytes_dot(i32 %x, i32 %y, i64 %acc) {
  %xv = bitcast i32 %x to <4 x i8>
  %yv = bitcast i32 %y to <4 x i8>
  %x0 = extractelement <4 x i8> %xv, i32 0
  %x1 = extractelement <4 x i8> %xv, i32 1
  %x2 = extractelement <4 x i8> %xv, i32 2
  %x3 = extractelement <4 x i8> %xv, i32 3
  %y0 = extractelement <4 x i8> %yv, i32 0
  %y1 = extractelement <4 x i8> %yv, i32 1
  %y2 = extractelement <4 x i8> %yv, i32 2
  %y3 = extractelement <4 x i8> %yv, i32 3
  %a0 = zext i8 %x0 to i64
  %a1 = zext i8 %x1 to i64
  %a2 = zext i8 %x2 to i64
  %a3 = zext i8 %x3 to i64
  %b0 = zext i8 %y0 to i64
  %b1 = zext i8 %y1 to i64
  %b2 = zext i8 %y2 to i64
  %b3 = zext i8 %y3 to i64
  %m0 = mul i64 %a0, %b0
  %m1 = mul i64 %a1, %b1
  %m2 = mul i64 %a2, %b2
  %m3 = mul i64 %a3, %b3
  %s0 = add i64 %m0, %acc
  %s1 = add i64 %s0, %m1
  %s2 = add i64 %s1, %m2
  %s3 = add i64 %s2, %m3
  ret i64 %s3
}
