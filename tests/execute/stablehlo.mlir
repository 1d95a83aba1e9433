// CALL: grouped --input="1x4x5xf32=2 4 -4 4 0 1 2 -2 5 -4 -2 -1 1 0 -3 -4 -4 -4 -3 5" --input="6x2x2xf32=-3 2 3 -2 -2 0 -2 5 -3 4 3 4 -3 -1 2 0 2 2 2 -4 5 1 5 -2" --expected_output="1x6x3xf32=4 -8 3 10 13 -18 24 30 3 1 -5 -6 14 2 -6 7 -19 -15"
func.func @grouped(%a: tensor<1x4x5xf32>, %b: tensor<6x2x2xf32>) -> tensor<1x6x3xf32> {
  %r0 = stablehlo.convolution(%a, %b) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0], window = {stride = [2], pad = [[1, 1]], rhs_dilate = [2]}
      {batch_group_count = 1 : i64, feature_group_count = 2 : i64} : (tensor<1x4x5xf32>, tensor<6x2x2xf32>) -> tensor<1x6x3xf32>
  return %r0 : tensor<1x6x3xf32>
}

// CALL: transposed --input="2x3x1x2xf32=-1 4 -3 -4 -1 2 -3 4 -1 -2 1 4" --input="2x2x2x3xf32=4 4 -1 -4 3 3 3 -4 -4 1 -1 0 5 -2 1 -1 -2 4 -3 -1 -3 -3 -2 2" --expected_output="3x1x3x4xf32=15 8 -5 6 -3 -24 -11 2 7 2 -13 0 14 -5 -2 -5 10 4 0 -12 6 -1 -10 -1 -20 -9 0 -3 9 19 -7 -7 -8 -3 12 3"
func.func @transposed(%a: tensor<2x3x1x2xf32>, %b: tensor<2x2x2x3xf32>) -> tensor<3x1x3x4xf32> {
  %r0 = stablehlo.convolution(%a, %b) dim_numbers = [0, 1, b, f]x[1, i, 0, o]->[f, b, 0, 1], window = {pad = [[1, 0], [-1, 1]], lhs_dilate = [2, 2], reverse = [false, false]}
      {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x3x1x2xf32>, tensor<2x2x2x3xf32>) -> tensor<3x1x3x4xf32>
  return %r0 : tensor<3x1x3x4xf32>
}

// CALL: depthwise_twice --input="1x4x2xi8=1 0 -3 3 3 -2 -4 -1" --input="2x1x4xi8=-3 3 1 1 -2 1 5 -2" --expected_output="1x3x4xi32=3 0 15 -6 3 -6 -7 7 -1 5 -7 0"
func.func @depthwise_twice(%a: tensor<1x4x2xi8>, %b: tensor<2x1x4xi8>) -> tensor<1x3x4xi32> {
  %r0 = stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {}
      {batch_group_count = 1 : i64, feature_group_count = 2 : i64} : (tensor<1x4x2xi8>, tensor<2x1x4xi8>) -> tensor<1x3x4xi32>
  return %r0 : tensor<1x3x4xi32>
}

// CALL: dot --input="3x2x2x2xf32=3 -4 -1 5 4 -4 4 4 0 -1 5 5 2 -1 -2 5 -2 1 2 -2 -1 3 -3 2" --input="2x3x2x3xf32=5 2 2 0 5 -2 -1 2 2 -3 -3 2 4 2 5 -1 -1 3 -4 -3 -3 -1 -3 3 4 -1 -4 3 -3 2 -3 5 2 5 2 3" --expected_output="2x2x3xf32=9 -16 5 14 -10 22 18 -26 6 6 -48 18"
func.func @dot(%a: tensor<3x2x2x2xf32>, %b: tensor<2x3x2x3xf32>) -> tensor<2x2x3xf32> {
  %r0 = stablehlo.dot_general %a, %b, batching_dims = [2] x [0], contracting_dims = [3, 0] x [2, 1], precision = [DEFAULT, HIGHEST]
      : (tensor<3x2x2x2xf32>, tensor<2x3x2x3xf32>) -> tensor<2x2x3xf32>
  return %r0 : tensor<2x2x3xf32>
}

// CALL: gather_clamps --input="4x3xi32=0 1 2 3 4 5 6 7 8 9 10 11" --input="2x3xi32=0 9 -3 1 2000000000 0" --expected_output="2x3x2xi32=3 4 7 8 0 1 6 7 10 11 3 4"
func.func @gather_clamps(%a: tensor<4x3xi32>, %i: tensor<2x3xi32>) -> tensor<2x3x2xi32> {
  %r0 = "stablehlo.gather"(%a, %i) <{dimension_numbers = #stablehlo.gather<offset_dims = [0, 2], start_index_map = [1, 0]>,
      slice_sizes = array<i64: 2, 2>}> : (tensor<4x3xi32>, tensor<2x3xi32>) -> tensor<2x3x2xi32>
  return %r0 : tensor<2x3x2xi32>
}

// CALL: gather_in_batches --input="2x3xf32=0 1 2 3 4 5" --input="2x2xi64=2 0 1 2" --expected_output="2x2xf32=2 3 1 5"
func.func @gather_in_batches(%a: tensor<2x3xf32>, %i: tensor<2x2xi64>) -> tensor<2x2xf32> {
  %r0 = "stablehlo.gather"(%a, %i) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [1], operand_batching_dims = [0],
      start_indices_batching_dims = [1], start_index_map = [1], index_vector_dim = 2>, slice_sizes = array<i64: 1, 1>}> : (tensor<2x3xf32>, tensor<2x2xi64>) -> tensor<2x2xf32>
  return %r0 : tensor<2x2xf32>
}

// CALL: layout --input="1x2xi32=3 -5" --expected_output="3x2x2xi32=0 3 0 -5 0 6 0 -10 3 6 -5 -10"
func.func @layout(%a: tensor<1x2xi32>) -> tensor<3x2x2xi32> {
  %0 = stablehlo.broadcast_in_dim %a, dims = [2, 0] : (tensor<1x2xi32>) -> tensor<2x3x2xi32>
  %1 = stablehlo.iota dim = 1 : tensor<2x3x2xi32>
  %2 = stablehlo.multiply %0, %1 : tensor<2x3x2xi32>
  %3 = stablehlo.reshape %2 : (tensor<2x3x2xi32>) -> tensor<2x2x3xi32>
  %r0 = stablehlo.transpose %3, dims = [2, 0, 1] : (tensor<2x2x3xi32>) -> tensor<3x2x2xi32>
  return %r0 : tensor<3x2x2xi32>
}

// CALL: float_unary --input="2xf32=-2.5 0.75" --expected_output="2xf32=2.5 0.75" --expected_output="2xf32=-1.357209 0.9085603" --expected_output="2xf32=-2 1" --expected_output="2xf32=-0.8011436 0.7316889" --expected_output="2xf32=0.082085 2.117" --expected_output="2xf32=-0.917915 1.117" --expected_output="2xf32=-3 0" --expected_output="2xf32=0.07585818 0.6791787" --expected_output="2xf32=2.5 -0.75" --expected_output="2xf32=-3 1" --expected_output="2xf32=-2 1" --expected_output="2xf32=-0.5984722 0.6816388" --expected_output="2xf32=0.7470224 0.9315965" --expected_output="2xf32=-0.9866143 0.635149"
func.func @float_unary(%a: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %r0 = stablehlo.abs %a : tensor<2xf32>
  %r1 = stablehlo.cbrt %a : tensor<2xf32>
  %r2 = stablehlo.ceil %a : tensor<2xf32>
  %r3 = stablehlo.cosine %a : tensor<2xf32>
  %r4 = stablehlo.exponential %a : tensor<2xf32>
  %r5 = stablehlo.exponential_minus_one %a : tensor<2xf32>
  %r6 = stablehlo.floor %a : tensor<2xf32>
  %r7 = stablehlo.logistic %a : tensor<2xf32>
  %r8 = stablehlo.negate %a : tensor<2xf32>
  %r9 = stablehlo.round_nearest_afz %a : tensor<2xf32>
  %r10 = stablehlo.round_nearest_even %a : tensor<2xf32>
  %r11 = stablehlo.sine %a : tensor<2xf32>
  %r12 = stablehlo.tan %a : tensor<2xf32>
  %r13 = stablehlo.tanh %a : tensor<2xf32>
  return %r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7, %r8, %r9, %r10, %r11, %r12, %r13 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// CALL: positive_unary --input="2xf32=2.5 0.75" --expected_output="2xf32=0.9162908 -0.2876821" --expected_output="2xf32=1.252763 0.5596158" --expected_output="2xf32=0.6324555 1.154701" --expected_output="2xf32=1.581139 0.8660254"
func.func @positive_unary(%a: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %r0 = stablehlo.log %a : tensor<2xf32>
  %r1 = stablehlo.log_plus_one %a : tensor<2xf32>
  %r2 = stablehlo.rsqrt %a : tensor<2xf32>
  %r3 = stablehlo.sqrt %a : tensor<2xf32>
  return %r0, %r1, %r2, %r3 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// CALL: float_binary --input="2xf32=7.5 0.75" --input="2xf32=-2 3" --expected_output="2xf32=5.5 3.75" --expected_output="2xf32=1.831399 0.2449787" --expected_output="2xf32=-3.75 0.25" --expected_output="2xf32=7.5 3" --expected_output="2xf32=-2 0.75" --expected_output="2xf32=-15 2.25" --expected_output="2xf32=0.01777778 0.421875" --expected_output="2xf32=1.5 0.75" --expected_output="2xf32=9.5 -2.25"
func.func @float_binary(%a: tensor<2xf32>, %b: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %r0 = stablehlo.add %a, %b : tensor<2xf32>
  %r1 = stablehlo.atan2 %a, %b : tensor<2xf32>
  %r2 = stablehlo.divide %a, %b : tensor<2xf32>
  %r3 = stablehlo.maximum %a, %b : tensor<2xf32>
  %r4 = stablehlo.minimum %a, %b : tensor<2xf32>
  %r5 = stablehlo.multiply %a, %b : tensor<2xf32>
  %r6 = stablehlo.power %a, %b : tensor<2xf32>
  %r7 = stablehlo.remainder %a, %b : tensor<2xf32>
  %r8 = stablehlo.subtract %a, %b : tensor<2xf32>
  return %r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7, %r8 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// CALL: integer_unary --input="2xi32=-7 12" --expected_output="2xi32=7 12" --expected_output="2xi32=0 28" --expected_output="2xi32=7 -12" --expected_output="2xi32=6 -13" --expected_output="2xi32=30 2"
func.func @integer_unary(%a: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) {
  %r0 = stablehlo.abs %a : tensor<2xi32>
  %r1 = stablehlo.count_leading_zeros %a : tensor<2xi32>
  %r2 = stablehlo.negate %a : tensor<2xi32>
  %r3 = stablehlo.not %a : tensor<2xi32>
  %r4 = stablehlo.popcnt %a : tensor<2xi32>
  return %r0, %r1, %r2, %r3, %r4 : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>
}

// CALL: integer_binary --input="3xi32=-7 12 -9" --input="3xi32=2 5 40" --expected_output="3xi32=-5 17 31" --expected_output="3xi32=0 4 32" --expected_output="3xi32=-3 2 0" --expected_output="3xi32=2 12 40" --expected_output="3xi32=-7 5 -9" --expected_output="3xi32=-14 60 -360" --expected_output="3xi32=-5 13 -1" --expected_output="3xi32=-1 2 -9" --expected_output="3xi32=-28 384 0" --expected_output="3xi32=-2 0 -1" --expected_output="3xi32=1073741822 0 0" --expected_output="3xi32=-9 7 -49" --expected_output="3xi32=-5 9 -33"
func.func @integer_binary(%a: tensor<3xi32>, %b: tensor<3xi32>) -> (tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) {
  %r0 = stablehlo.add %a, %b : tensor<3xi32>
  %r1 = stablehlo.and %a, %b : tensor<3xi32>
  %r2 = stablehlo.divide %a, %b : tensor<3xi32>
  %r3 = stablehlo.maximum %a, %b : tensor<3xi32>
  %r4 = stablehlo.minimum %a, %b : tensor<3xi32>
  %r5 = stablehlo.multiply %a, %b : tensor<3xi32>
  %r6 = stablehlo.or %a, %b : tensor<3xi32>
  %r7 = stablehlo.remainder %a, %b : tensor<3xi32>
  %r8 = stablehlo.shift_left %a, %b : tensor<3xi32>
  %r9 = stablehlo.shift_right_arithmetic %a, %b : tensor<3xi32>
  %r10 = stablehlo.shift_right_logical %a, %b : tensor<3xi32>
  %r11 = stablehlo.subtract %a, %b : tensor<3xi32>
  %r12 = stablehlo.xor %a, %b : tensor<3xi32>
  return %r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7, %r8, %r9, %r10, %r11, %r12 : tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>
}

// CALL: unsigned --input="2xi32=-256 3" --input="2xi32=5 -1" --expected_output="2xi32=1431655680 0" --expected_output="2xi1=1 0" --expected_output="2xf32=4.294967e+09 3" --expected_output="2xi64=4294967040 4294967295"
func.func @unsigned(%a: tensor<2xi32>, %b: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi1>, tensor<2xf32>, tensor<2xi64>) {
  %x = stablehlo.bitcast_convert %a : (tensor<2xi32>) -> tensor<2xui32>
  %y = stablehlo.convert %b : (tensor<2xi32>) -> tensor<2xui32>
  %three = stablehlo.constant dense<[3, 4294967295]> : tensor<2xui32>
  %0 = stablehlo.divide %x, %three : tensor<2xui32>
  %r0 = stablehlo.convert %0 : (tensor<2xui32>) -> tensor<2xi32>
  %r1 = stablehlo.compare GT, %x, %y, UNSIGNED : (tensor<2xui32>, tensor<2xui32>) -> tensor<2xi1>
  %r2 = stablehlo.convert %x : (tensor<2xui32>) -> tensor<2xf32>
  %1 = stablehlo.maximum %x, %y : tensor<2xui32>
  %r3 = stablehlo.convert %1 : (tensor<2xui32>) -> tensor<2xi64>
  return %r0, %r1, %r2, %r3 : tensor<2xi32>, tensor<2xi1>, tensor<2xf32>, tensor<2xi64>
}

// CALL: choices --input="4xf32=-0 -3 0.5 -1" --input="4xf32=0 -0.5 0.25 -2" --expected_output="4xf32=-0 -1 0.25 -2" --expected_output="4xi1=1 1 0 0" --expected_output="4xi1=0 1 1 1" --expected_output="4xi32=0 1 1 1"
func.func @choices(%a: tensor<4xf32>, %b: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xi1>, tensor<4xi1>, tensor<4xi32>) {
  %low = stablehlo.constant dense<-1.0> : tensor<f32>
  %0 = stablehlo.clamp %low, %a, %b : (tensor<f32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %r1 = stablehlo.compare LT, %a, %b, TOTALORDER : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  %r0 = stablehlo.select %r1, %0, %b : tensor<4xi1>, tensor<4xf32>
  %1 = stablehlo.divide %b, %a : tensor<4xf32>
  %r2 = stablehlo.is_finite %1 : (tensor<4xf32>) -> tensor<4xi1>
  %2 = stablehlo.convert %a : (tensor<4xf32>) -> tensor<4xi1>
  %r3 = stablehlo.convert %2 : (tensor<4xi1>) -> tensor<4xi32>
  return %r0, %r1, %r2, %r3 : tensor<4xf32>, tensor<4xi1>, tensor<4xi1>, tensor<4xi32>
}

// CALL: reduce --input="2x2x3xi32=-1 4 -3 -3 -1 3 2 4 5 2 -2 1" --expected_output="2xi32=480 -36" --expected_output="2x3xi32=1 4 3 2 4 5"
func.func @reduce(%a: tensor<2x2x3xi32>) -> (tensor<2xi32>, tensor<2x3xi32>) {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %r0 = stablehlo.reduce(%a init: %one) applies stablehlo.multiply across dimensions = [0, 2] : (tensor<2x2x3xi32>, tensor<i32>) -> tensor<2xi32>
  %r1 = stablehlo.reduce(%a init: %one) across dimensions = [1] : (tensor<2x2x3xi32>, tensor<i32>) -> tensor<2x3xi32>
    reducer(%x: tensor<i32>, %y: tensor<i32>) {
      %0 = stablehlo.compare GE, %x, %y : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %1 = stablehlo.select %0, %x, %y : tensor<i1>, tensor<i32>
      %2 = stablehlo.maximum %1, %one : tensor<i32>
      stablehlo.return %2 : tensor<i32>
    }
  return %r0, %r1 : tensor<2xi32>, tensor<2x3xi32>
}

// CALL: any_length --input="1x5x1xf32=1 2 3 4 5" --input="2x1x1xf32=10 1" --expected_output="1x3x1xf32=1 23 45"
// CALL: any_length --input="1x2x1xf32=1 2" --input="2x1x1xf32=10 1" --expected_output="1x1x1xf32=1"
// FAILS: "at least ? samples" any_length --input="1x1x1xf32=1" --input="2x1x1xf32=1"
func.func @any_length(%a: tensor<1x?x1xf32>, %b: tensor<2x1x1xf32>) -> tensor<1x?x1xf32> {
  %two = stablehlo.constant dense<2> : tensor<i32>
  %length = stablehlo.get_dimension_size %a, dim = 1 : (tensor<1x?x1xf32>) -> tensor<i32>
  %enough = stablehlo.compare GE, %length, %two, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%enough, %two) {error_message = "at least {0} samples"} : (tensor<i1>, tensor<i32>) -> ()
  %0 = stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [2], pad = [[1, 0]]}
      {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x?x1xf32>, tensor<2x1x1xf32>) -> tensor<1x?x1xf32>
  return %0 : tensor<1x?x1xf32>
}

// Summed in f16, each 1 would be lost.
// CALL: narrow_sum --input="3xf16=2048 1 1" --input="3xf16=1" --expected_output="f32=2"
func.func @narrow_sum(%a: tensor<3xf16>, %b: tensor<3xf16>) -> tensor<f32> {
  %first = stablehlo.constant dense<2048.0> : tensor<f32>
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0] : (tensor<3xf16>, tensor<3xf16>) -> tensor<f16>
  %1 = stablehlo.convert %0 : (tensor<f16>) -> tensor<f32>
  %2 = stablehlo.subtract %1, %first : tensor<f32>
  return %2 : tensor<f32>
}
