; A descriptor whose base is uniform, but computed on the VALU.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @offset(ptr addrspace(1) %p, ptr addrspace(1) %out, i32 %n, float %f) #0 !dbg !3 {
entry:
  %index = fptosi float %f to i32, !dbg !4
  %wide = sext i32 %index to i64, !dbg !5
  %base = getelementptr float, ptr addrspace(1) %p, i64 %wide, !dbg !5
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %base, i16 0, i64 1024, i32 131072), !dbg !6
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %value = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %buffer, i32 0, i32 %i, i32 0), !dbg !7
  %more = fadd float %sum, %value
  %next = add i32 %i, 4
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop

exit:
  store float %more, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx942" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "offset.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "offset", file: !1, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 2, column: 20, scope: !3)
!5 = !DILocation(line: 2, column: 14, scope: !3)
!6 = !DILocation(line: 2, column: 3, scope: !3)
!7 = !DILocation(line: 4, column: 10, scope: !3)
