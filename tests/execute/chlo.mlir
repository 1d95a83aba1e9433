// The expected values are SciPy's.
// CALL: special --input="7xf64=1e-30 0.3 1.25 2 7.5 40 -2.5" --expected_output="7xf64=69.07755278982137 1.0957979948180756 -0.09827183642181311 0 7.534364236758734 106.63176026064345 -0.05624371649767401" --expected_output="7xf64=-9.999999999999999e+29 -3.502524222200133 -0.2274535333762654 0.42278433509846713 1.9467574842460866 3.6763273740348428 1.1031566406452433" --expected_output="7xf64=5.000000000000001e-31 0.11237756063983881 0.21639174933399202 0.2152692892489377 0.13804121154855414 0.06248222907444206 -0.20658464953126654" --rtol=1e-13 --atol=0
func.func @special(%x: tensor<?xf64>) -> (tensor<?xf64>, tensor<?xf64>, tensor<?xf64>) {
  %0 = chlo.lgamma %x : tensor<?xf64> -> tensor<?xf64>
  %1 = chlo.digamma %x : tensor<?xf64> -> tensor<?xf64>
  %2 = chlo.bessel_i1e %x : tensor<?xf64> -> tensor<?xf64>
  return %0, %1, %2 : tensor<?xf64>, tensor<?xf64>, tensor<?xf64>
}

// CALL: erf_inv_f32 --input="7xf32=0 1e-09 -0.4 0.97 0.9999999 1 2" --expected_output="7xf32=0 8.862269e-10 -0.37080717 1.5344859 3.7439213 inf nan" --rtol=1e-6 --atol=0
func.func @erf_inv_f32(%x: tensor<7xf32>) -> tensor<7xf32> {
  %0 = chlo.erf_inv %x : tensor<7xf32> -> tensor<7xf32>
  return %0 : tensor<7xf32>
}

// CALL: erf_inv_f64 --input="7xf64=0 1e-09 -0.4 0.97 0.9999999 1 2" --expected_output="7xf64=0 8.86226925452758e-10 -0.37080715859355795 1.5344856217777176 3.766562581638471 inf nan" --rtol=2e-15 --atol=0
func.func @erf_inv_f64(%x: tensor<7xf64>) -> tensor<7xf64> {
  %0 = chlo.erf_inv %x : tensor<7xf64> -> tensor<7xf64>
  return %0 : tensor<7xf64>
}

// CALL: zeta --input="5xf64=2 3 1.5 4 1" --input="5xf64=1 0.25 30 -2.5 1" --expected_output="5xf64=1.6449340668482266 64.66386996876844 0.3682166281870004 32.457979369864596 inf" --rtol=1e-13 --atol=0
func.func @zeta(%s: tensor<5xf64>, %q: tensor<5xf64>) -> tensor<5xf64> {
  %0 = chlo.zeta %s, %q : tensor<5xf64>, tensor<5xf64> -> tensor<5xf64>
  return %0 : tensor<5xf64>
}

// CALL: polygamma --input="5xf32=0 1 2 5 0.5" --input="5xf32=1 0.5 -1.5 12 1" --expected_output="5xf32=-0.5772157 4.934802 -0.23620406 0.00011820829 nan" --rtol=1e-6 --atol=0
func.func @polygamma(%n: tensor<5xf32>, %x: tensor<5xf32>) -> tensor<5xf32> {
  %0 = chlo.polygamma %n, %x : tensor<5xf32>, tensor<5xf32> -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// CALL: neighbours --input="6xf32=1 1 0 -0 inf nan" --input="6xf32=2 -2 -1 0 0 1" --expected_output="6xf32=1.0000001 0.99999994 -1e-45 0 3.4028235e38 nan" --expected_output="6xi1=0 0 0 0 1 0" --rtol=0 --atol=0
func.func @neighbours(%from: tensor<6xf32>, %to: tensor<6xf32>) -> (tensor<6xf32>, tensor<6xi1>) {
  %0 = chlo.next_after %from, %to : tensor<6xf32>, tensor<6xf32> -> tensor<6xf32>
  %1 = chlo.is_pos_inf %from : tensor<6xf32> -> tensor<6xi1>
  return %0, %1 : tensor<6xf32>, tensor<6xi1>
}

// CALL: high_halves --input="2xi64=-3 9223372036854775807" --input="2xi64=5 9223372036854775807" --input="1xui32=4294967295" --expected_output="2xi64=-1 4611686018427387903" --expected_output="1xui32=4294967294"
func.func @high_halves(%a: tensor<2xi64>, %b: tensor<2xi64>, %c: tensor<1xui32>) -> (tensor<2xi64>, tensor<1xui32>) {
  %0 = chlo.mulhi %a, %b : tensor<2xi64>, tensor<2xi64> -> tensor<2xi64>
  %1 = chlo.mulhi %c, %c : tensor<1xui32>, tensor<1xui32> -> tensor<1xui32>
  return %0, %1 : tensor<2xi64>, tensor<1xui32>
}

// CALL: stretched --input="2x1xi32=10 20" --input="3xi32=1 2 3" --expected_output="2x3xi32=9 8 7 19 18 17"
// CALL: stretched --input="1x2xi32=10 20" --input="1xi32=1" --expected_output="1x2xi32=9 19"
// CALL: stretched --input="1x0xi32=" --input="1xi32=1" --expected_output="1x0xi32="
// FAILS: "cannot be stretched to one shape" stretched --input="1x2xi32=1 2" --input="3xi32=1 2 3"
func.func @stretched(%a: tensor<?x?xi32>, %b: tensor<?xi32>) -> tensor<?x?xi32> {
  %0 = chlo.broadcast_subtract %a, %b : (tensor<?x?xi32>, tensor<?xi32>) -> tensor<?x?xi32>
  return %0 : tensor<?x?xi32>
}

// CALL: above_the_limit_of_the_row --input="2x2xf32=1 5 3 9" --input="2xf32=2 8" --expected_output="2x2xf32=-1 5 -1 9"
func.func @above_the_limit_of_the_row(%a: tensor<2x2xf32>, %limits: tensor<2xf32>) -> tensor<2x2xf32> {
  %above = chlo.broadcast_compare %a, %limits {broadcast_dimensions = array<i64: 0>, comparison_direction = #chlo<comparison_direction GT>} : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xi1>
  %none = "chlo.constant_like"(%limits) <{value = -1.0 : f32}> : (tensor<2xf32>) -> tensor<2xf32>
  %0 = chlo.broadcast_select %above, %a, %none : (tensor<2x2xi1>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CALL: top_two --input="2x4xf32=1 7 7 3 0 nan -1 2" --expected_output="2x2xf32=7 7 nan 2" --expected_output="2x2xi32=1 2 1 3"
// FAILS: "k is out of range" top_two --input="2x1xf32=1 2"
func.func @top_two(%x: tensor<2x?xf32>) -> (tensor<2x2xf32>, tensor<2x2xi32>) {
  %values, %indices = chlo.top_k(%x, k = 2) : tensor<2x?xf32> -> (tensor<2x2xf32>, tensor<2x2xi32>)
  return %values, %indices : tensor<2x2xf32>, tensor<2x2xi32>
}

// The last row is in no group.
// CALL: ragged --input="4x1xf32=1 2 3 4" --input="2x1x1xf32=10 100" --input="2xi32=1 2" --expected_output="4x1xf32=10 200 300 0" --expected_output="2x1x1xf32=1 13"
func.func @ragged(%x: tensor<4x1xf32>, %w: tensor<2x1x1xf32>, %sizes: tensor<2xi32>) -> (tensor<4x1xf32>, tensor<2x1x1xf32>) {
  %0 = "chlo.ragged_dot"(%x, %w, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>}> : (tensor<4x1xf32>, tensor<2x1x1xf32>, tensor<2xi32>) -> tensor<4x1xf32>
  %1 = "chlo.ragged_dot"(%x, %x, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [0]>}> : (tensor<4x1xf32>, tensor<4x1xf32>, tensor<2xi32>) -> tensor<2x1x1xf32>
  return %0, %1 : tensor<4x1xf32>, tensor<2x1x1xf32>
}
