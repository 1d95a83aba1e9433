// The operators of TOSA that are one scalar op each.
!floats = tensor<2xf32>
!ints = tensor<2xi8>
!flags = tensor<4xi1>

// CALL: floats --input="2xf32=0.25 1.5" --expected_output="26xf32=1 2 0 1 0.968912 0.0707372 0.247404 0.997495 0.276326 0.966105 1.28403 4.48169 -1.38629 0.405465 0.244919 0.905148 2 0.816497 4 0.666667 0.562177 0.817574 0.25 1.5 0.707107 1.83712"
func.func @floats(%x: !floats) -> tensor<26xf32> {
  %0 = tosa.ceil %x : (!floats) -> !floats
  %1 = tosa.floor %x : (!floats) -> !floats
  %2 = tosa.cos %x : (!floats) -> !floats
  %3 = tosa.sin %x : (!floats) -> !floats
  %4 = tosa.erf %x : (!floats) -> !floats
  %5 = tosa.exp %x : (!floats) -> !floats
  %6 = tosa.log %x : (!floats) -> !floats
  %7 = tosa.tanh %x : (!floats) -> !floats
  %8 = tosa.rsqrt %x : (!floats) -> !floats
  %9 = tosa.reciprocal %x : (!floats) -> !floats
  %10 = tosa.sigmoid %x : (!floats) -> !floats
  %11 = tosa.identity %x : (!floats) -> !floats
  %12 = tosa.pow %x, %x : (!floats, !floats) -> !floats
  %all = tosa.concat %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12 axis(0) : (!floats, !floats, !floats, !floats, !floats, !floats, !floats, !floats, !floats, !floats, !floats, !floats, !floats) -> tensor<26xf32>
  return %all : tensor<26xf32>
}

// CALL: integers --input="2xi8=-7 12" --input="2xi8=2 5" --expected_output="24xi8=7 12 6 -13 0 4 0 4 -5 13 -5 9 -3 2 -28 -128 62 0 2 12 -7 5 -9 7"
func.func @integers(%x: !ints, %y: !ints) -> tensor<24xi8> {
  %0 = tosa.abs %x : (!ints) -> !ints
  %1 = tosa.bitwise_not %x : (!ints) -> !ints
  %2 = tosa.clz %x : (!ints) -> !ints
  %3 = tosa.bitwise_and %x, %y : (!ints, !ints) -> !ints
  %4 = tosa.bitwise_or %x, %y : (!ints, !ints) -> !ints
  %5 = tosa.bitwise_xor %x, %y : (!ints, !ints) -> !ints
  %6 = tosa.intdiv %x, %y : (!ints, !ints) -> !ints
  %7 = tosa.logical_left_shift %x, %y : (!ints, !ints) -> !ints
  %8 = tosa.logical_right_shift %x, %y : (!ints, !ints) -> !ints
  %9 = tosa.maximum %x, %y : (!ints, !ints) -> !ints
  %10 = tosa.minimum %x, %y : (!ints, !ints) -> !ints
  %11 = tosa.sub %x, %y : (!ints, !ints) -> !ints
  %all = tosa.concat %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11 axis(0) : (!ints, !ints, !ints, !ints, !ints, !ints, !ints, !ints, !ints, !ints, !ints, !ints) -> tensor<24xi8>
  return %all : tensor<24xi8>
}

// CALL: logic --input="4xi1=0 0 1 1" --input="4xi1=0 1 0 1" --input="4xf32=1 2 3 nan" --input="4xf32=2" --expected_output="32xi1=1 1 0 0 0 0 0 1 0 1 1 1 0 1 1 0 0 0 0 1 0 1 0 0 0 0 1 0 0 1 1 0"
func.func @logic(%p: !flags, %q: !flags, %x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<32xi1> {
  %0 = tosa.logical_not %p : (!flags) -> !flags
  %1 = tosa.logical_and %p, %q : (!flags, !flags) -> !flags
  %2 = tosa.logical_or %p, %q : (!flags, !flags) -> !flags
  %3 = tosa.logical_xor %p, %q : (!flags, !flags) -> !flags
  %4 = tosa.select %q, %p, %q : (!flags, !flags, !flags) -> !flags
  %5 = tosa.equal %x, %y : (tensor<4xf32>, tensor<4xf32>) -> !flags
  %6 = tosa.greater %x, %y : (tensor<4xf32>, tensor<4xf32>) -> !flags
  %7 = tosa.greater_equal %x, %y : (tensor<4xf32>, tensor<4xf32>) -> !flags
  %all = tosa.concat %0, %1, %2, %3, %4, %5, %6, %7 axis(0) : (!flags, !flags, !flags, !flags, !flags, !flags, !flags, !flags) -> tensor<32xi1>
  return %all : tensor<32xi1>
}
