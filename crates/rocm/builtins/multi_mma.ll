; Adds to one tile of sums the products of %depth pairs of tiles of bytes. All subgroups of the workgroup call it.
;
;   lhs  [depth][subgroups_m][intrinsics_m][64 lanes][intrinsics_k] words of 8 bytes
;   rhs  [depth][subgroups_n][intrinsics_n][64 lanes][intrinsics_k] words of 8 bytes
;   sums [subgroups_m][subgroups_n][intrinsics_m][intrinsics_n][64 lanes] groups of 4 sums
;
; Once it is inlined its counts are constants, so its inner loops unroll and %held becomes registers.

declare i32 @llvm.amdgcn.workitem.id.x()
declare <4 x i32> @llvm.amdgcn.mfma.i32.16x16x32.i8(i64, i64, <4 x i32>, i32, i32, i32)

; A lane's word of a factor for one instruction.
define internal i64 @word(ptr addrspace(1) %tile, i32 %part, i32 %lane, i32 %steps, i32 %step) alwaysinline {
  %lanes_before = shl i32 %part, 6
  %slot = add i32 %lanes_before, %lane
  %first = mul i32 %slot, %steps
  %start = getelementptr i64, ptr addrspace(1) %tile, i32 %first
  %address = getelementptr i64, ptr addrspace(1) %start, i32 %step
  %word = load i64, ptr addrspace(1) %address, align 1
  ret i64 %word
}

define void @$NAME(ptr addrspace(1) %lhs, i64 %lhs_offset, ptr addrspace(1) %rhs, i64 %rhs_offset,
    ptr addrspace(1) %sums, i64 %sums_offset, i32 %depth, i32 %intrinsics_m, i32 %subgroups_m, i32 %intrinsics_n,
    i32 %subgroups_n, i32 %intrinsics_k) alwaysinline convergent {
entry:
  %held = alloca [$MOST_SUMS x <4 x i32>], align 16, addrspace(5)
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = and i32 %thread, 63
  %subgroup = lshr i32 %thread, 6
  %subgroup_m = udiv i32 %subgroup, %subgroups_n
  %subgroup_n = urem i32 %subgroup, %subgroups_n
  %first_m = mul i32 %subgroup_m, %intrinsics_m
  %first_n = mul i32 %subgroup_n, %intrinsics_n
  %count = mul i32 %intrinsics_m, %intrinsics_n
  %instructions = mul i32 %count, %intrinsics_k
  %part_bytes = shl i32 %intrinsics_k, 9
  %parts_m = mul i32 %subgroups_m, %intrinsics_m
  %parts_n = mul i32 %subgroups_n, %intrinsics_n
  %lhs_bytes = mul i32 %parts_m, %part_bytes
  %rhs_bytes = mul i32 %parts_n, %part_bytes
  %lhs_start = getelementptr i8, ptr addrspace(1) %lhs, i64 %lhs_offset
  %rhs_start = getelementptr i8, ptr addrspace(1) %rhs, i64 %rhs_offset
  %tile = getelementptr i32, ptr addrspace(1) %sums, i64 %sums_offset
  %parts_before = mul i32 %subgroup, %count
  %lanes_before = shl i32 %parts_before, 6
  %slot = add i32 %lanes_before, %lane
  %own = getelementptr <4 x i32>, ptr addrspace(1) %tile, i32 %slot
  br label %read

read:
  %r = phi i32 [ 0, %entry ], [ %next_r, %read ]
  %source = getelementptr [64 x <4 x i32>], ptr addrspace(1) %own, i32 %r
  %first_sum = load <4 x i32>, ptr addrspace(1) %source, align 4
  %read_place = getelementptr <4 x i32>, ptr addrspace(5) %held, i32 %r
  store <4 x i32> %first_sum, ptr addrspace(5) %read_place
  %next_r = add i32 %r, 1
  %reads_more = icmp ult i32 %next_r, %count
  br i1 %reads_more, label %read, label %reduce, !llvm.loop !1

reduce:
  %k = phi i32 [ 0, %read ], [ %next_k, %advance ]
  %lhs_tile = phi ptr addrspace(1) [ %lhs_start, %read ], [ %next_lhs_tile, %advance ]
  %rhs_tile = phi ptr addrspace(1) [ %rhs_start, %read ], [ %next_rhs_tile, %advance ]
  %has_tile = icmp slt i32 %k, %depth
  br i1 %has_tile, label %multiply, label %write

multiply:
  %number = phi i32 [ 0, %reduce ], [ %next_number, %multiply ]
  %step = udiv i32 %number, %count
  %which = urem i32 %number, %count
  %m = udiv i32 %which, %intrinsics_n
  %n = urem i32 %which, %intrinsics_n
  %part_m = add i32 %first_m, %m
  %part_n = add i32 %first_n, %n
  %a = call i64 @word(ptr addrspace(1) %lhs_tile, i32 %part_m, i32 %lane, i32 %intrinsics_k, i32 %step)
  %b = call i64 @word(ptr addrspace(1) %rhs_tile, i32 %part_n, i32 %lane, i32 %intrinsics_k, i32 %step)
  %place = getelementptr <4 x i32>, ptr addrspace(5) %held, i32 %which
  %old = load <4 x i32>, ptr addrspace(5) %place
  %new = call <4 x i32> @llvm.amdgcn.mfma.i32.16x16x32.i8(i64 %a, i64 %b, <4 x i32> %old, i32 0, i32 0, i32 0)
  store <4 x i32> %new, ptr addrspace(5) %place
  %next_number = add i32 %number, 1
  %multiplies_more = icmp ult i32 %next_number, %instructions
  br i1 %multiplies_more, label %multiply, label %advance, !llvm.loop !2

advance:
  %next_k = add i32 %k, 1
  %next_lhs_tile = getelementptr i8, ptr addrspace(1) %lhs_tile, i32 %lhs_bytes
  %next_rhs_tile = getelementptr i8, ptr addrspace(1) %rhs_tile, i32 %rhs_bytes
  br label %reduce

write:
  %w = phi i32 [ 0, %reduce ], [ %next_w, %write ]
  %written_place = getelementptr <4 x i32>, ptr addrspace(5) %held, i32 %w
  %last_sum = load <4 x i32>, ptr addrspace(5) %written_place
  %destination = getelementptr [64 x <4 x i32>], ptr addrspace(1) %own, i32 %w
  store <4 x i32> %last_sum, ptr addrspace(1) %destination, align 4
  %next_w = add i32 %w, 1
  %writes_more = icmp ult i32 %next_w, %count
  br i1 %writes_more, label %write, label %done, !llvm.loop !3

done:
  ret void
}

!0 = !{!"llvm.loop.unroll.full"}
!1 = distinct !{!1, !0}
!2 = distinct !{!2, !0}
!3 = distinct !{!3, !0}
