; RUN: llc -mtriple=aarch64 -global-isel -global-isel-abort=1 %s -o -
define void @k(ptr %p, ptr %q, i64 %n) {
e:
  br label %l
l:
  %i = phi i64 [0, %e], [%j, %l]
  %a = getelementptr float, ptr %p, i64 %i
  %x = load float, ptr %a
  %y = call i32 @llvm.aarch64.neon.vcvtfp2fxs.i32.f32(float %x, i32 4)
  %b = getelementptr i32, ptr %q, i64 %i
  store i32 %y, ptr %b
  %j = add i64 %i, 1
  %c = icmp ult i64 %j, %n
  br i1 %c, label %l, label %o
o:
  ret void
}
