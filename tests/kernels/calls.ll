target triple = "amdgcn-amd-amdhsa"

define internal i32 @factorial(i32 %n) noinline {
  %is.last = icmp ult i32 %n, 2
  br i1 %is.last, label %last, label %more
last:
  ret i32 1
more:
  %less = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %less)
  %product = mul i32 %n, %rest
  ret i32 %product
}

define internal i32 @digits(i32 %x, i32 %y, i32 %z) noinline {
  %group = call i32 @llvm.amdgcn.workgroup.id.y()
  %thousands = mul i32 %group, 1000
  %hundreds = mul i32 %z, 100
  %tens = mul i32 %y, 10
  %high = add i32 %thousands, %hundreds
  %low = add i32 %tens, %x
  %all = add i32 %high, %low
  %extra = call i32 @factorial(i32 5)
  %sum = add i32 %all, %extra
  ret i32 %sum
}

define internal i32 @forward(i32 %z, i32 %y, i32 %x) noinline {
  %result = tail call i32 @digits(i32 %x, i32 %y, i32 %z)
  ret i32 %result
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %value = call i32 @forward(i32 %z, i32 %y, i32 %x)
  %at = getelementptr [8 x [4 x i32]], ptr addrspace(1) %out, i32 %z, i32 %y, i32 %x
  store i32 %value, ptr addrspace(1) %at
  ret void
}

!0 = !{i32 4, i32 8, i32 3}
