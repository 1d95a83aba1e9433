; The position of the first maximum of one row, and the maximum if it is asked for. One wave calls it.
; An empty row leaves both outputs as they are.

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.wavefrontsize()
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32)
declare i64 @llvm.umin.i64(i64, i64)

define internal i32 @word_of_lane(i32 %word, i32 %lane) alwaysinline convergent {
  %address = shl i32 %lane, 2
  %other = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %word)
  ret i32 %other
}

define internal i64 @position_of_lane(i64 %position, i32 %lane) alwaysinline convergent {
  %words = bitcast i64 %position to <2 x i32>
  %low = extractelement <2 x i32> %words, i32 0
  %high = extractelement <2 x i32> %words, i32 1
  %other_low = call i32 @word_of_lane(i32 %low, i32 %lane)
  %other_high = call i32 @word_of_lane(i32 %high, i32 %lane)
  %half = insertelement <2 x i32> poison, i32 %other_low, i32 0
  %whole = insertelement <2 x i32> %half, i32 %other_high, i32 1
  %other = bitcast <2 x i32> %whole to i64
  ret i64 %other
}

; Gives every lane the greatest number before %end, its first position, and that of the first NaN or else %end.
define internal { float, i64, i64 } @search(ptr addrspace(1) %row, i64 %end) alwaysinline convergent {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %lanes = call i32 @llvm.amdgcn.wavefrontsize()
  %first = zext i32 %lane to i64
  %stride = zext i32 %lanes to i64
  br label %scan

scan:
  %at = phi i64 [ %first, %entry ], [ %next, %visit ]
  %best = phi float [ 0xFFF0000000000000, %entry ], [ %new_best, %visit ]
  %best_at = phi i64 [ 0, %entry ], [ %new_best_at, %visit ]
  %nan_at = phi i64 [ %end, %entry ], [ %new_nan_at, %visit ]
  %is_inside = icmp slt i64 %at, %end
  br i1 %is_inside, label %visit, label %combine

visit:
  %address = getelementptr $ELEMENT, ptr addrspace(1) %row, i64 %at
  %element = load $ELEMENT, ptr addrspace(1) %address
  %number = $WIDEN $ELEMENT %element to float
  %is_greater = fcmp ogt float %number, %best
  %new_best = select i1 %is_greater, float %number, float %best
  %new_best_at = select i1 %is_greater, i64 %at, i64 %best_at
  %is_nan = fcmp uno float %number, %number
  %offered_nan_at = select i1 %is_nan, i64 %at, i64 %end
  %new_nan_at = call i64 @llvm.umin.i64(i64 %nan_at, i64 %offered_nan_at)
  %next = add i64 %at, %stride
  br label %scan

combine:
  %distance = phi i32 [ 1, %scan ], [ %doubled, %combine ]
  %own = phi float [ %best, %scan ], [ %top, %combine ]
  %own_at = phi i64 [ %best_at, %scan ], [ %top_at, %combine ]
  %own_nan_at = phi i64 [ %nan_at, %scan ], [ %first_nan_at, %combine ]
  %partner = xor i32 %lane, %distance
  %own_bits = bitcast float %own to i32
  %other_bits = call i32 @word_of_lane(i32 %own_bits, i32 %partner)
  %other = bitcast i32 %other_bits to float
  %other_at = call i64 @position_of_lane(i64 %own_at, i32 %partner)
  %other_nan_at = call i64 @position_of_lane(i64 %own_nan_at, i32 %partner)
  %is_above = fcmp ogt float %other, %own
  %is_tie = fcmp oeq float %other, %own
  %is_earlier = icmp ult i64 %other_at, %own_at
  %wins_tie = and i1 %is_tie, %is_earlier
  %wins = or i1 %is_above, %wins_tie
  %top = select i1 %wins, float %other, float %own
  %top_at = select i1 %wins, i64 %other_at, i64 %own_at
  %first_nan_at = call i64 @llvm.umin.i64(i64 %own_nan_at, i64 %other_nan_at)
  %doubled = shl i32 %distance, 1
  %has_more = icmp ult i32 %doubled, %lanes
  br i1 %has_more, label %combine, label %done

done:
  %with_top = insertvalue { float, i64, i64 } poison, float %top, 0
  %with_position = insertvalue { float, i64, i64 } %with_top, i64 %top_at, 1
  %found = insertvalue { float, i64, i64 } %with_position, i64 %first_nan_at, 2
  ret { float, i64, i64 } %found
}

define void @$NAME(ptr addrspace(1) %input, i64 %input_offset, ptr addrspace(1) %maxima, i64 %maximum_offset,
    ptr addrspace(1) %positions, i64 %position_offset, i64 %length, i1 %gives_maximum) alwaysinline convergent {
entry:
  %row = getelementptr $ELEMENT, ptr addrspace(1) %input, i64 %input_offset
  %found = call { float, i64, i64 } @search(ptr addrspace(1) %row, i64 %length)
  %top = extractvalue { float, i64, i64 } %found, 0
  %top_at = extractvalue { float, i64, i64 } %found, 1
  %nan_at = extractvalue { float, i64, i64 } %found, 2
  %has_nan = icmp slt i64 %nan_at, %length
  %nan_counts = and i1 %has_nan, $NAN_IS_MAXIMUM
  %maximum = select i1 %nan_counts, float 0x7FF8000000000000, float %top
  %plain_at = select i1 %nan_counts, i64 %nan_at, i64 %top_at
  %ends_early = and i1 %has_nan, $NAN_ENDS_SEARCH
  br i1 %ends_early, label %again, label %finish

again:
  %before = call { float, i64, i64 } @search(ptr addrspace(1) %row, i64 %nan_at)
  %before_at = extractvalue { float, i64, i64 } %before, 1
  br label %finish

finish:
  %at = phi i64 [ %plain_at, %entry ], [ %before_at, %again ]
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %is_first = icmp eq i32 %lane, 0
  %has_elements = icmp sgt i64 %length, 0
  %writes = and i1 %is_first, %has_elements
  br i1 %writes, label %write_position, label %done

write_position:
  %position = $SHORTEN i64 %at to $POSITION
  %position_address = getelementptr $POSITION, ptr addrspace(1) %positions, i64 %position_offset
  store $POSITION %position, ptr addrspace(1) %position_address
  br i1 %gives_maximum, label %write_maximum, label %done

write_maximum:
  %element = $NARROW float %maximum to $ELEMENT
  %maximum_address = getelementptr $ELEMENT, ptr addrspace(1) %maxima, i64 %maximum_offset
  store $ELEMENT %element, ptr addrspace(1) %maximum_address
  br label %done

done:
  ret void
}
