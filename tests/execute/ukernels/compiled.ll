define internal ptr @element(ptr %memory, i64 %offset, i64 %row_stride, i64 %column_stride, i64 %row, i64 %column) {
  %down = mul i64 %row, %row_stride
  %across = mul i64 %column, %column_stride
  %within = add i64 %down, %across
  %index = add i64 %offset, %within
  %address = getelementptr float, ptr %memory, i64 %index
  ret ptr %address
}

define void @matmul(ptr %a, i64 %a0, i64 %a1, i64 %a2, ptr %b, i64 %b0, i64 %b1, i64 %b2,
                    ptr %c, i64 %c0, i64 %c1, i64 %c2, i64 %m, i64 %n, i64 %k) {
entry:
  %sums = mul i64 %m, %n
  %points = mul i64 %sums, %k
  br label %test
test:
  %point = phi i64 [0, %entry], [%next, %body]
  %goes_on = icmp ult i64 %point, %points
  br i1 %goes_on, label %body, label %end
body:
  %step = urem i64 %point, %k
  %sum = udiv i64 %point, %k
  %j = urem i64 %sum, %n
  %i = udiv i64 %sum, %n
  %left = call ptr @element(ptr %a, i64 %a0, i64 %a1, i64 %a2, i64 %i, i64 %step)
  %right = call ptr @element(ptr %b, i64 %b0, i64 %b1, i64 %b2, i64 %step, i64 %j)
  %result = call ptr @element(ptr %c, i64 %c0, i64 %c1, i64 %c2, i64 %i, i64 %j)
  %x = load float, ptr %left
  %y = load float, ptr %right
  %old = load float, ptr %result
  %product = fmul float %x, %y
  %new = fadd float %old, %product
  store float %new, ptr %result
  %next = add i64 %point, 1
  br label %test
end:
  ret void
}

; Adds `terms` to `sums`, or `otherwise` if there are none. Returns the total of the new sums.
define float @add(ptr %terms, i64 %terms_at, ptr %sums, i64 %sums_at, i64 %count, float %otherwise) {
entry:
  %is_absent = icmp eq ptr %terms, null
  br label %test
test:
  %i = phi i64 [0, %entry], [%next, %update]
  %total = phi float [0.0, %entry], [%new_total, %update]
  %goes_on = icmp ult i64 %i, %count
  br i1 %goes_on, label %choose, label %end
choose:
  br i1 %is_absent, label %update, label %read
read:
  %source = call ptr @element(ptr %terms, i64 %terms_at, i64 0, i64 1, i64 0, i64 %i)
  %given = load float, ptr %source
  br label %update
update:
  %term = phi float [%otherwise, %choose], [%given, %read]
  %place = call ptr @element(ptr %sums, i64 %sums_at, i64 0, i64 1, i64 0, i64 %i)
  %old = load float, ptr %place
  %new = fadd float %old, %term
  store float %new, ptr %place
  %new_total = fadd float %total, %new
  %next = add i64 %i, 1
  br label %test
end:
  ret float %total
}
