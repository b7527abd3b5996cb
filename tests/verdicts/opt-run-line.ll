; RUN: opt -S -mtriple=amdgcn-amd-amdhsa -passes=instcombine %s
define float @f(float %x) {
  ret float %x
}
