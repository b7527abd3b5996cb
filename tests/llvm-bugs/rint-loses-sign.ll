; RUN: llc -mtriple=amdgcn -mcpu=gfx600
define double @nearest(double %x) {
  %whole = call double @llvm.rint.f64(double %x)
  ret double %whole
}
