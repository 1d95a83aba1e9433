// The expected values are NumPy's. A complex literal is two numbers.
!six = tensor<6xcomplex<f32>>
!matrix = tensor<2x2xcomplex<f32>>
!row = tensor<2xcomplex<f32>>
!one = tensor<complex<f32>>

// Both sides of the cuts, and numbers whose squares overflow.
// CALL: cuts --input="6xcomplex<f32>=-4 0 -4 -0 3e+37 3e+37 1e-06 -2e-06 0.3 2 2 0" --expected_output="6xcomplex<f32>=0 2 0 -2 6.017741e+18 2.49263e+18 0.0012720197 -0.0007861514 1.077584 0.9280018 1.4142135 0" --expected_output="6xcomplex<f32>=1.3862944 3.1415927 1.3862944 -3.1415927 86.64083 0.7853982 -13.010792 -1.1071488 0.7042725 1.4219064 0.6931472 0" --expected_output="6xcomplex<f32>=3.1415927 -2.063437 3.1415927 2.063437 0.7853982 -87.333984 1.5707953 2e-06 1.4371942 -1.4516491 0 -1.316958" --expected_output="6xcomplex<f32>=-0.25541282 1.5707964 -0.25541282 -1.5707964 1.6666666e-38 1.5707964 1e-06 -2e-06 0.059214387 1.1142713 0.54930615 1.5707964" --expected_output="6xcomplex<f32>=1 -0 1 0 0 1 -0.6 -0.8 -0.9559902 0.29339853 1 0" --expected_output="6xf32=4 4 4.2426407e+37 2.236068e-06 2.0223749 2" --rtol=1e-5 --atol=1e-37
func.func @cuts(%z: !six) -> (!six, !six, !six, !six, !six, tensor<6xf32>) {
  %0 = stablehlo.sqrt %z : !six
  %1 = stablehlo.log %z : !six
  %2 = chlo.acos %z : !six -> !six
  %3 = chlo.atanh %z : !six -> !six
  %conjugate = chlo.conj %z : !six -> !six
  %4 = stablehlo.divide %z, %conjugate : !six
  %5 = stablehlo.abs %z : (!six) -> tensor<6xf32>
  return %0, %1, %2, %3, %4, %5 : !six, !six, !six, !six, !six, tensor<6xf32>
}

// CALL: exponentials --input="6xcomplex<f32>=89 1.5 1e-06 1e-06 -1 -2 0 0 30 0.1 -100 3" --expected_output="6xcomplex<f32>=3.1758265e+37 inf 1e-06 1.000001e-06 -1.1530919 -0.33451182 0 0 1.0633087e+13 1.0668673e+12 -1 6e-45" --expected_output="6xcomplex<f32>=1 0 1e-06 1e-06 -1.1667362 0.2434582 0 0 1 3.4793003e-27 -1 -0" --expected_output="6xcomplex<f32>=1.5879133e+37 2.239183e+38 1 1e-12 -0.64214814 1.0686074 1 0 5.3165435e+12 5.3343365e+11 -inf -inf" --rtol=1e-5 --atol=1e-37
func.func @exponentials(%z: !six) -> (!six, !six, !six) {
  %0 = stablehlo.exponential_minus_one %z : !six
  %1 = stablehlo.tanh %z : !six
  %2 = chlo.cosh %z : !six -> !six
  return %0, %1, %2 : !six, !six, !six
}

// CALL: products --input="2x2xcomplex<f32>=1 2 3 -1 -0 -2 0.5 0" --expected_output="2x2xcomplex<f32>=5 -2 5.5 -2.5 5.5 -2.5 -3.75 0" --expected_output="2xcomplex<f32>=4 -2 1.5 -0.5" --expected_output="2x2xcomplex<f32>=-5 -2 6.5 4.5 4 -3 -1.75 -6"
func.func @products(%m: !matrix) -> (!matrix, !row, !matrix) {
  %0 = stablehlo.dot_general %m, %m, contracting_dims = [1] x [1] : (!matrix, !matrix) -> !matrix
  %one = stablehlo.constant dense<(1.0, 0.0)> : !one
  %1 = stablehlo.reduce(%m init: %one) applies stablehlo.multiply across dimensions = [0] : (!matrix, !one) -> !row
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %empty = tensor.empty() : !matrix
  %zeros = linalg.fill ins(%zero : complex<f32>) outs(%empty : !matrix) -> !matrix
  %2 = linalg.matmul ins(%m, %m : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  return %0, %1, %2 : !matrix, !row, !matrix
}

// CALL: sorted --input="3xcomplex<f64>=2 0 1 5 1 -5" --input="3xi32=0 1 2" --expected_output="3xcomplex<f64>=1 -5 1 5 2 0" --expected_output="3xi32=2 1 0"
// CALL: sorted --input="0xcomplex<f64>=" --input="0xi32=" --expected_output="0xcomplex<f64>=" --expected_output="0xi32="
func.func @sorted(%z: tensor<?xcomplex<f64>>, %places: tensor<?xi32>) -> (tensor<?xcomplex<f64>>, tensor<?xi32>) {
  %0:2 = "stablehlo.sort"(%z, %places) <{dimension = 0 : i64}> ({
  ^bb0(%a: tensor<complex<f64>>, %b: tensor<complex<f64>>, %i: tensor<i32>, %j: tensor<i32>):
    %less = stablehlo.compare LT, %a, %b : (tensor<complex<f64>>, tensor<complex<f64>>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<?xcomplex<f64>>, tensor<?xi32>) -> (tensor<?xcomplex<f64>>, tensor<?xi32>)
  return %0#0, %0#1 : tensor<?xcomplex<f64>>, tensor<?xi32>
}

// CALL: spiral --input="complex<f32>=1 1" --expected_output="complex<f32>=16 0"
func.func @spiral(%z: !one) -> !one {
  %0 = stablehlo.while(%w = %z) : !one
  cond {
    %size = stablehlo.abs %w : (!one) -> tensor<f32>
    %limit = stablehlo.constant dense<10.0> : tensor<f32>
    %small = stablehlo.compare LT, %size, %limit : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %small : tensor<i1>
  } do {
    %next = chlo.square %w : !one -> !one
    stablehlo.return %next : !one
  }
  return %0 : !one
}

util.global private mutable @total = dense<(1.0, -1.0)> : !row

// CALL: accumulate --input="2xcomplex<f32>=1 2 3 4" --repeat=2 --expected_output="3xcomplex<f32>=0 7 3 -5 7 -9"
func.func @accumulate(%z: !row) -> tensor<3xcomplex<f32>> {
  %before = util.global.load @total : !row
  %after = linalg.map ins(%z : !row) outs(%before : !row) (%new: complex<f32>, %old: complex<f32>) {
    %mirrored = complex.conj %new : complex<f32>
    %sum = complex.add %old, %mirrored : complex<f32>
    linalg.yield %sum : complex<f32>
  }
  util.global.store %after, @total : !row
  %border = complex.constant [0.0 : f32, 7.0 : f32] : complex<f32>
  %0 = tensor.pad %after low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %border : complex<f32>
  } : !row to tensor<3xcomplex<f32>>
  return %0 : tensor<3xcomplex<f32>>
}

// CALL: scalars --input="complex<f32>=1 2" --input=i32=0 --expected_output="complex<f32>=-3 4"
// CALL: scalars --input="complex<f32>=1 2" --input=i32=1 --expected_output="complex<f32>=1 2"
func.func @scalars(%z: complex<f32>, %skip: i32) -> complex<f32> {
  %skips = arith.trunci %skip : i32 to i1
  cf.cond_br %skips, ^end(%z : complex<f32>), ^square
^end(%result: complex<f32>):
  return %result : complex<f32>
^later:
  cf.br ^end(%squared : complex<f32>)
^square:
  %squared = complex.mul %z, %z : complex<f32>
  cf.br ^later
}

// CALL: expected
func.func @expected() {
  %z = util.unfoldable_constant dense<[(1.0, 2.0), (3.0, 4.0)]> : !row
  %0 = stablehlo.negate %z : !row
  check.expect_almost_eq_const(%0, dense<[(-1.0, -2.0), (-3.0, -4.0)]> : !row) : !row
  return
}
