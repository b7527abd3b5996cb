define i32 @hash(i32 %x, i32 inreg %salt) {
  %a = shl i32 %x, 3
  %b = add i32 %a, %salt
  %c = shl i32 %b, 1
  %d = add i32 %c, %salt
  %e = shl i32 %d, 4
  %f = add i32 %e, %salt
  %g = shl i32 %f, 2
  %h = add i32 %g, %salt
  %i = shl i32 %h, 3
  %j = add i32 %i, %salt
  ret i32 %j
}
!llvm.ident = !{!0}
!0 = !{!"clang version 22.1.8"}
