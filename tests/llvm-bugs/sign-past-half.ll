; RUN: llc -mtriple=amdgcn -mcpu=gfx803
define i32 @high_bytes(i32 %word) {
  %pair = bitcast i32 %word to <2 x i16>
  %bytes = ashr <2 x i16> %pair, splat (i16 8)
  %result = bitcast <2 x i16> %bytes to i32
  ret i32 %result
}
