!size = !tosa.shape<1>

// With n = 7: ceil(n / 2) * (n mod 2 + 1) - min(floor(n / 2), 2) = 6.
// CALL: computed_length --input="7xi32=1 2 3 4 5 6 7" --expected_output="6xi32=2 3 4 5 6 7"
func.func @computed_length(%x: tensor<?xi32>) -> tensor<?xi32> {
  %both = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %at0 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %at1 = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %one = tosa.slice_shape %both, %at0, %at1 : (!tosa.shape<2>, tensor<1xi32>, tensor<1xi32>) -> !size
  %two = tosa.slice_shape %both, %at1, %at1 : (!tosa.shape<2>, tensor<1xi32>, tensor<1xi32>) -> !size
  %n = tosa.dim %x {axis = 0 : i32} : (tensor<?xi32>) -> !size
  %up = tosa.div_ceil_shape %n, %two : (!size, !size) -> !size
  %down = tosa.div_floor_shape %n, %two : (!size, !size) -> !size
  %rest = tosa.mod_shape %n, %two : (!size, !size) -> !size
  %factor = tosa.add_shape %rest, %one : (!size, !size) -> !size
  %product = tosa.mul_shape %up, %factor : (!size, !size) -> !size
  %least = tosa.min_shape %down, %two : (!size, !size) -> !size
  %difference = tosa.sub_shape %product, %least : (!size, !size) -> !size
  %length = tosa.max_shape %difference, %two : (!size, !size) -> !size
  %0 = tosa.slice %x, %one, %length : (tensor<?xi32>, !size, !size) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CALL: volumes --input="1x2x1x3x1xf32=1 2 3 4 5 6" --input="1x2x1x2x1xf32=1 0 0 2" --expected_output="1x1x1x1x1xf32=27" --expected_output="1x1x1x1x1xf32=180" --expected_output="1x1x1x1x1xi1=0" --expected_output="1x1x1x1x1xi1=1"
!single = tensor<1x1x1x1x1xf32>
!pair = tensor<1x1x1x2x1xf32>
!truth = tensor<1x1x1x1x1xi1>
func.func @volumes(%x: tensor<1x2x1x3x1xf32>, %w: tensor<1x2x1x2x1xf32>) -> (!single, !single, !truth, !truth) {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %bias = "tosa.const"() <{values = dense<1.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %limit = "tosa.const"() <{values = dense<13.0> : !pair}> : () -> !pair
  %y = tosa.conv3d %x, %w, %bias, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1, 1>, pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>} : (tensor<1x2x1x3x1xf32>, tensor<1x2x1x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> !pair
  %sum = tosa.reduce_sum %y {axis = 3 : i32} : (!pair) -> !single
  %product = tosa.reduce_product %y {axis = 3 : i32} : (!pair) -> !single
  %above = tosa.greater %y, %limit : (!pair, !pair) -> tensor<1x1x1x2x1xi1>
  %all = tosa.reduce_all %above {axis = 3 : i32} : (tensor<1x1x1x2x1xi1>) -> !truth
  %any = tosa.reduce_any %above {axis = 3 : i32} : (tensor<1x1x1x2x1xi1>) -> !truth
  return %sum, %product, %all, %any : !single, !single, !truth, !truth
}
