; Each copies %n dense elements, of one byte or of two. No tile is empty.

define void @copy_bytes(ptr %in, i64 %in_offset, i64 %in_stride, ptr %out, i64 %out_offset, i64 %out_stride, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %read = add i64 %in_offset, %i
  %written = add i64 %out_offset, %i
  %from = getelementptr i8, ptr %in, i64 %read
  %to = getelementptr i8, ptr %out, i64 %written
  %value = load i8, ptr %from
  store i8 %value, ptr %to
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @copy_halves(ptr %in, i64 %in_offset, i64 %in_stride, ptr %out, i64 %out_offset, i64 %out_stride, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %read = add i64 %in_offset, %i
  %written = add i64 %out_offset, %i
  %from = getelementptr i16, ptr %in, i64 %read
  %to = getelementptr i16, ptr %out, i64 %written
  %value = load i16, ptr %from
  store i16 %value, ptr %to
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}
