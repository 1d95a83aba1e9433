define void @twice(ptr %memory, i64 %offset) {
  %at = getelementptr i16, ptr %memory, i64 %offset
  %old = load <5 x i16>, ptr %at, align 2
  %new = add <5 x i16> %old, %old
  store <5 x i16> %new, ptr %at, align 2
  ret void
}
