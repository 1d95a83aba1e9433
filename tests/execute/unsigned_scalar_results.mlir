// CALL: main --input=200 --input=60000 --input=1099511627775 --input=-56 --expected_output=i32=200 --expected_output=i32=60000 --expected_output=i64=1099511627775 --expected_output=i32=-56
func.func @main(%a: ui8, %b: ui16, %c: ui40, %d: si8) -> (ui8, ui16, ui40, si8) {
  return %a, %b, %c, %d : ui8, ui16, ui40, si8
}
