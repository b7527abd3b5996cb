; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s -o -
define amdgpu_kernel void @clip_rows(ptr addrspace(1) %out, i64 %len, i64 %other) {
top:
  br label %row
row:
  %i = phi i64 [ 1, %top ], [ %i1, %rowend ]
  %past = icmp sgt i64 %i, %len
  %last = select i1 %past, i64 %other, i64 %len
  br i1 %past, label %rowend, label %inner
inner:
  %j = phi i64 [ 0, %row ], [ %j1, %inner ]
  %p = getelementptr i64, ptr addrspace(1) %out, i64 %i
  store volatile i64 %last, ptr addrspace(1) %p
  %j1 = add i64 %j, 1
  %e = icmp eq i64 %j1, 2
  br i1 %e, label %rowend, label %inner
rowend:
  %i1 = add i64 %i, 1
  %stop = icmp eq i64 %i1, 6
  br i1 %stop, label %end, label %row
end:
  ret void
}
