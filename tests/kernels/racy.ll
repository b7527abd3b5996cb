; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
@shared = internal addrspace(3) global [128 x i32] poison

define amdgpu_kernel void @reverse(ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="128,128" !dbg !3 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store volatile i32 %id, ptr addrspace(3) %own, !dbg !5
  %mirror = sub i32 127, %id
  %other = getelementptr i32, ptr addrspace(3) @shared, i32 %mirror
  %value = load volatile i32, ptr addrspace(3) %other, !dbg !6
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %at, !dbg !7
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "reverse.hip", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "reverse", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 3, scope: !3)
!6 = !DILocation(line: 4, scope: !3)
!7 = !DILocation(line: 5, scope: !3)
