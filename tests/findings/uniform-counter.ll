; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
; ModuleID = 'cnt.hip'
source_filename = "cnt.hip"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@__hip_cuid_76926fb85828a111 = addrspace(1) global i8 0
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @__hip_cuid_76926fb85828a111 to ptr)], section "llvm.metadata"

; Function Attrs: mustprogress nofree norecurse nosync nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @_Z3cntPKfPffi(ptr addrspace(1) noalias noundef readonly captures(none) %0, ptr addrspace(1) noalias noundef writeonly captures(none) %1, float noundef %2, i32 noundef %3) local_unnamed_addr #0 !dbg !13 {
  %5 = sitofp i32 %3 to float, !dbg !16
  %6 = fmul contract float %2, %5, !dbg !17
  %7 = fptosi float %6 to i32, !dbg !18
  %8 = icmp sgt i32 %3, %7, !dbg !19
  %9 = tail call i32 @llvm.amdgcn.workitem.id.x()
  br i1 %8, label %14, label %10, !dbg !20

10:                                               ; preds = %14, %4
  %11 = phi float [ 0.000000e+00, %4 ], [ %21, %14 ], !dbg !21
  %12 = zext nneg i32 %9 to i64, !dbg !22
  %13 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %12, !dbg !22
  store float %11, ptr addrspace(1) %13, align 4, !dbg !23, !tbaa !24
  ret void, !dbg !26

14:                                               ; preds = %4, %14
  %15 = phi i32 [ %22, %14 ], [ %7, %4 ]
  %16 = phi float [ %21, %14 ], [ 0.000000e+00, %4 ]
  %17 = add i32 %15, %9, !dbg !27
  %18 = zext i32 %17 to i64, !dbg !28
  %19 = getelementptr inbounds nuw float, ptr addrspace(1) %0, i64 %18, !dbg !28
  %20 = load float, ptr addrspace(1) %19, align 4, !dbg !28, !tbaa !24
  %21 = fadd contract float %16, %20, !dbg !29
  %22 = add nsw i32 %15, 64, !dbg !30
  %23 = icmp slt i32 %22, %3, !dbg !19
  br i1 %23, label %14, label %10, !dbg !20, !llvm.loop !31
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

attributes #0 = { mustprogress nofree norecurse nosync nounwind memory(argmem: readwrite) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7}
!llvm.ident = !{!8}
!llvm.errno.tbaa = !{!9}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "cnt.hip", directory: ".", checksumkind: CSK_MD5, checksum: "a0a77aa5a435d58524863a90c585302b")
!2 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!3 = !{i32 1, !"amdgpu_printf_kind", !"hostcall"}
!4 = !{i32 7, !"Dwarf Version", i32 5}
!5 = !{i32 2, !"Debug Info Version", i32 3}
!6 = !{i32 1, !"wchar_size", i32 4}
!7 = !{i32 8, !"PIC Level", i32 2}
!8 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!9 = !{!10, !10, i64 0}
!10 = !{!"int", !11, i64 0}
!11 = !{!"omnipotent char", !12, i64 0}
!12 = !{!"Simple C++ TBAA"}
!13 = distinct !DISubprogram(name: "cnt", scope: !1, file: !1, line: 8, type: !14, scopeLine: 8, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!14 = !DISubroutineType(types: !15)
!15 = !{}
!16 = !DILocation(line: 11, column: 24, scope: !13)
!17 = !DILocation(line: 11, column: 23, scope: !13)
!18 = !DILocation(line: 11, column: 18, scope: !13)
!19 = !DILocation(line: 11, column: 28, scope: !13)
!20 = !DILocation(line: 11, column: 3, scope: !13)
!21 = !DILocation(line: 0, scope: !13)
!22 = !DILocation(line: 12, column: 3, scope: !13)
!23 = !DILocation(line: 12, column: 11, scope: !13)
!24 = !{!25, !25, i64 0}
!25 = !{!"float", !11, i64 0}
!26 = !DILocation(line: 13, column: 1, scope: !13)
!27 = !DILocation(line: 11, column: 45, scope: !13)
!28 = !DILocation(line: 11, column: 41, scope: !13)
!29 = !DILocation(line: 11, column: 39, scope: !13)
!30 = !DILocation(line: 11, column: 32, scope: !13)
!31 = distinct !{!31, !20, !32, !33, !34}
!32 = !DILocation(line: 11, column: 49, scope: !13)
!33 = !{!"llvm.loop.mustprogress"}
!34 = !{!"llvm.loop.unroll.disable"}
