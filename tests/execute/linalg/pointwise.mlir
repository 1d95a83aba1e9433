!unary = tensor<2xf32>
// CALL: unary --input="2xf32=-2.5 0.75" --expected_output="2xf32=2.5 0.75" --expected_output="2xf32=-2 1" --expected_output="2xf32=-3 0" --expected_output="2xf32=-3 1" --expected_output="2xf32=2.5 -0.75" --expected_output="2xf32=6.25 0.5625" --expected_output="2xf32=-0.4 1.333333" --expected_output="2xf32=0.082085 2.117" --expected_output="2xf32=-0.9866143 0.635149" --expected_output="2xf32=-0.999593 0.7111556"
func.func @unary(%a: !unary) -> (!unary, !unary, !unary, !unary, !unary, !unary, !unary, !unary, !unary, !unary) {
  %0 = linalg.abs ins(%a : !unary) outs(%a : !unary) -> !unary
  %1 = linalg.ceil ins(%a : !unary) outs(%a : !unary) -> !unary
  %2 = linalg.floor ins(%a : !unary) outs(%a : !unary) -> !unary
  %3 = linalg.round ins(%a : !unary) outs(%a : !unary) -> !unary
  %4 = linalg.negf ins(%a : !unary) outs(%a : !unary) -> !unary
  %5 = linalg.square ins(%a : !unary) outs(%a : !unary) -> !unary
  %6 = linalg.reciprocal ins(%a : !unary) outs(%a : !unary) -> !unary
  %7 = linalg.exp ins(%a : !unary) outs(%a : !unary) -> !unary
  %8 = linalg.tanh ins(%a : !unary) outs(%a : !unary) -> !unary
  %9 = linalg.erf ins(%a : !unary) outs(%a : !unary) -> !unary
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 : !unary, !unary, !unary, !unary, !unary, !unary, !unary, !unary, !unary, !unary
}

!above_one = tensor<2xf32>
// CALL: above_one --input="2xf32=1.5 4" --expected_output="2xf32=0.4054651 1.386294" --expected_output="2xf32=1.224745 2" --expected_output="2xf32=0.8164966 0.5" --expected_output="2xf32=0.9624237 2.063437"
func.func @above_one(%a: !above_one) -> (!above_one, !above_one, !above_one, !above_one) {
  %0 = linalg.log ins(%a : !above_one) outs(%a : !above_one) -> !above_one
  %1 = linalg.sqrt ins(%a : !above_one) outs(%a : !above_one) -> !above_one
  %2 = linalg.rsqrt ins(%a : !above_one) outs(%a : !above_one) -> !above_one
  %3 = linalg.elementwise <acosh> ins(%a : !above_one) outs(%a : !above_one) -> !above_one
  return %0, %1, %2, %3 : !above_one, !above_one, !above_one, !above_one
}

!below_one = tensor<2xf32>
// CALL: below_one --input="2xf32=0.25 0.5" --expected_output="2xf32=0.247404 0.4794255" --expected_output="2xf32=0.9689124 0.8775826" --expected_output="2xf32=0.2553419 0.5463025" --expected_output="2xf32=0.2526803 0.5235988" --expected_output="2xf32=1.318116 1.047198" --expected_output="2xf32=0.2449787 0.4636476" --expected_output="2xf32=0.2474665 0.4812118" --expected_output="2xf32=0.2554128 0.5493061" --expected_output="2xf32=-2 -1" --expected_output="2xf32=-0.60206 -0.30103" --expected_output="2xf32=0.2231436 0.4054651"
func.func @below_one(%a: !below_one) -> (!below_one, !below_one, !below_one, !below_one, !below_one, !below_one, !below_one, !below_one, !below_one, !below_one, !below_one) {
  %0 = linalg.elementwise <sin> ins(%a : !below_one) outs(%a : !below_one) -> !below_one
  %1 = linalg.elementwise <cos> ins(%a : !below_one) outs(%a : !below_one) -> !below_one
  %2 = linalg.elementwise <tan> ins(%a : !below_one) outs(%a : !below_one) -> !below_one
  %3 = linalg.elementwise <asin> ins(%a : !below_one) outs(%a : !below_one) -> !below_one
  %4 = linalg.elementwise <acos> ins(%a : !below_one) outs(%a : !below_one) -> !below_one
  %5 = linalg.elementwise <atan> ins(%a : !below_one) outs(%a : !below_one) -> !below_one
  %6 = linalg.elementwise <asinh> ins(%a : !below_one) outs(%a : !below_one) -> !below_one
  %7 = linalg.elementwise <atanh> ins(%a : !below_one) outs(%a : !below_one) -> !below_one
  %8 = linalg.elementwise <log2> ins(%a : !below_one) outs(%a : !below_one) -> !below_one
  %9 = linalg.elementwise <log10> ins(%a : !below_one) outs(%a : !below_one) -> !below_one
  %10 = linalg.elementwise <log1p> ins(%a : !below_one) outs(%a : !below_one) -> !below_one
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10 : !below_one, !below_one, !below_one, !below_one, !below_one, !below_one, !below_one, !below_one, !below_one, !below_one, !below_one
}

!floats = tensor<2xf32>
// CALL: floats --input="2xf32=1.5 4" --input="2xf32=-2.5 0.75" --expected_output="2xf32=-1 4.75" --expected_output="2xf32=4 3.25" --expected_output="2xf32=-3.75 3" --expected_output="2xf32=-0.6 5.333333" --expected_output="2xf32=1.5 4" --expected_output="2xf32=-2.5 0.75" --expected_output="2xf32=0.3628874 2.828427"
func.func @floats(%a: !floats, %b: !floats) -> (!floats, !floats, !floats, !floats, !floats, !floats, !floats) {
  %0 = linalg.add ins(%a, %b : !floats, !floats) outs(%a : !floats) -> !floats
  %1 = linalg.sub ins(%a, %b : !floats, !floats) outs(%a : !floats) -> !floats
  %2 = linalg.mul ins(%a, %b : !floats, !floats) outs(%a : !floats) -> !floats
  %3 = linalg.div ins(%a, %b : !floats, !floats) outs(%a : !floats) -> !floats
  %4 = linalg.max ins(%a, %b : !floats, !floats) outs(%a : !floats) -> !floats
  %5 = linalg.min ins(%a, %b : !floats, !floats) outs(%a : !floats) -> !floats
  %6 = linalg.powf ins(%a, %b : !floats, !floats) outs(%a : !floats) -> !floats
  return %0, %1, %2, %3, %4, %5, %6 : !floats, !floats, !floats, !floats, !floats, !floats, !floats
}

!integers = tensor<2xi32>
// CALL: integers --input="2xi32=-7 9" --input="2xi32=2 -4" --expected_output="2xi32=-5 5" --expected_output="2xi32=-9 13" --expected_output="2xi32=-14 -36" --expected_output="2xi32=-3 -2" --expected_output="2xi32=2147483644 0" --expected_output="2xi32=2 9" --expected_output="2xi32=-7 -4" --expected_output="2xi32=-7 -4" --expected_output="2xi32=2 9"
func.func @integers(%a: !integers, %b: !integers) -> (!integers, !integers, !integers, !integers, !integers, !integers, !integers, !integers, !integers) {
  %0 = linalg.add ins(%a, %b : !integers, !integers) outs(%a : !integers) -> !integers
  %1 = linalg.sub ins(%a, %b : !integers, !integers) outs(%a : !integers) -> !integers
  %2 = linalg.mul ins(%a, %b : !integers, !integers) outs(%a : !integers) -> !integers
  %3 = linalg.div ins(%a, %b : !integers, !integers) outs(%a : !integers) -> !integers
  %4 = linalg.div_unsigned ins(%a, %b : !integers, !integers) outs(%a : !integers) -> !integers
  %5 = linalg.max ins(%a, %b : !integers, !integers) outs(%a : !integers) -> !integers
  %6 = linalg.min ins(%a, %b : !integers, !integers) outs(%a : !integers) -> !integers
  %7 = linalg.elementwise <max_unsigned> ins(%a, %b : !integers, !integers) outs(%a : !integers) -> !integers
  %8 = linalg.elementwise <min_unsigned> ins(%a, %b : !integers, !integers) outs(%a : !integers) -> !integers
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : !integers, !integers, !integers, !integers, !integers, !integers, !integers, !integers, !integers
}

// CALL: booleans --input="4xi1=0 0 1 1" --input="4xi1=0 1 0 1" --expected_output="4xi1=0 1 1 1" --expected_output="4xi1=0 0 0 1" --expected_output="4xi1=0 0 0 1"
!booleans = tensor<4xi1>
func.func @booleans(%a: !booleans, %b: !booleans) -> (!booleans, !booleans, !booleans) {
  %0 = linalg.add ins(%a, %b : !booleans, !booleans) outs(%a : !booleans) -> !booleans
  %1 = linalg.mul ins(%a, %b : !booleans, !booleans) outs(%a : !booleans) -> !booleans
  %2 = linalg.select ins(%a, %b, %a : !booleans, !booleans, !booleans) outs(%a : !booleans) -> !booleans
  return %0, %1, %2 : !booleans, !booleans, !booleans
}

// CALL: conversions --input="2xi8=-1 5" --expected_output="2xf32=-1 5" --expected_output="2xf32=255 5" --expected_output="2xi64=255 5"
func.func @conversions(%a: tensor<2xi8>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xi64>) {
  %floats = tensor.empty() : tensor<2xf32>
  %wide = tensor.empty() : tensor<2xi64>
  %0 = linalg.copy ins(%a : tensor<2xi8>) outs(%floats : tensor<2xf32>) -> tensor<2xf32>
  %1 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%a : tensor<2xi8>) outs(%floats : tensor<2xf32>) -> tensor<2xf32>
  %2 = linalg.copy ins(%1 : tensor<2xf32>) outs(%wide : tensor<2xi64>) -> tensor<2xi64>
  return %0, %1, %2 : tensor<2xf32>, tensor<2xf32>, tensor<2xi64>
}

// CALL: arith_on_tensors --input="3xf32=1 -4 9" --input="3xf32=2 -5 9" --expected_output="3xf32=1 25 81"
// FAILS: "does not fit the other operands" arith_on_tensors --input="3xf32=1 2 3" --input="2xf32=1 2"
func.func @arith_on_tensors(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %less = arith.cmpf olt, %a, %b : tensor<?xf32>
  %least = arith.select %less, %a, %b : tensor<?xi1>, tensor<?xf32>
  %size = math.absf %least : tensor<?xf32>
  %0 = arith.mulf %size, %size : tensor<?xf32>
  return %0 : tensor<?xf32>
}
