; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s -o -
define i64 @area_plus(i32 %width, i32 %height, i64 %total) {
  %w = and i32 %width, 16777215
  %h = and i32 %height, 16777215
  %w.wide = zext i32 %w to i64
  %h.wide = zext i32 %h to i64
  %area = mul i64 %w.wide, %h.wide
  %r = add i64 %area, %total
  ret i64 %r
}
