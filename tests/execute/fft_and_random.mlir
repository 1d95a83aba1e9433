// The spectra are NumPy's, and the random bits are XLA's.
// CALL: real_planes --input="3x6xf32=1 2 0 -1 3 5 0 1 4 2 -2 1 7 0 0 1 1 -3" --expected_output="3x4xcomplex<f32>=22 0 6 -1.7320508 4 1.7320507 6 0 4 0 1.5708297e-07 13.856406 -2.0000002 6.928203 -6 10.392304 4 0 6 3.4641013 -17 -8.660254 -6 -10.392304"
func.func @real_planes(%x: tensor<3x6xf32>) -> tensor<3x4xcomplex<f32>> {
  %0 = stablehlo.fft %x, type = RFFT, length = [3, 6] : (tensor<3x6xf32>) -> tensor<3x4xcomplex<f32>>
  return %0 : tensor<3x4xcomplex<f32>>
}

// CALL: backwards --input="2x3xcomplex<f32>=1 1 2 -1 0 3 -1 0 4 2 1 -1" --expected_output="2x4xf32=1.25 0.75 -0.75 -0.25 2 -1.5 -2 0.5" --expected_output="2x5xf32=1 0.12229393 0.92916834 -1.8235956 0.7721333 1.8000001 -0.5549108 -2.2214713 -0.5201697 0.4965515" --expected_output="2x3xcomplex<f32>=1 1 1.1547005 0.57735026 -1.1547005 -0.57735026 1.3333334 0.33333334 -2.032692 0.6993587 -0.3006413 -1.0326921"
func.func @backwards(%z: tensor<?x3xcomplex<f32>>) -> (tensor<?x4xf32>, tensor<?x5xf32>, tensor<?x3xcomplex<f32>>) {
  %0 = stablehlo.fft %z, type = IRFFT, length = [4] : (tensor<?x3xcomplex<f32>>) -> tensor<?x4xf32>
  %1 = stablehlo.fft %z, type = IRFFT, length = [5] : (tensor<?x3xcomplex<f32>>) -> tensor<?x5xf32>
  %2 = stablehlo.fft %z, type = IFFT, length = [3] : (tensor<?x3xcomplex<f32>>) -> tensor<?x3xcomplex<f32>>
  return %0, %1, %2 : tensor<?x4xf32>, tensor<?x5xf32>, tensor<?x3xcomplex<f32>>
}

// CALL: threefry --input="2xui64=7 18446744073709551615" --expected_output="2xui64=7 5" --expected_output="3x3xui32=3493762567 3901892970 2964889903 1599218323 3158004665 1334547408 407867057 730828980 639261804"
func.func @threefry(%state: tensor<2xui64>) -> (tensor<2xui64>, tensor<3x3xui32>) {
  %0:2 = stablehlo.rng_bit_generator %state, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3x3xui32>)
  return %0#0, %0#1 : tensor<2xui64>, tensor<3x3xui32>
}

// The counter's low half wraps around.
// CALL: philox --input="2xui64=7 18446744073709551615" --expected_output="2xui64=7 1" --expected_output="3xui64=12582623120030231089 3721964000698584067 2113786144769580494"
func.func @philox(%state: tensor<2xui64>) -> (tensor<2xui64>, tensor<3xui64>) {
  %0:2 = stablehlo.rng_bit_generator %state, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3xui64>)
  return %0#0, %0#1 : tensor<2xui64>, tensor<3xui64>
}

func.func private @mean_product(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<f32> {
  %count = stablehlo.constant dense<1.0e5> : tensor<f32>
  %sum = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0] : (tensor<?xf32>, tensor<?xf32>) -> tensor<f32>
  %0 = stablehlo.divide %sum, %count : tensor<f32>
  return %0 : tensor<f32>
}

// Two draws are independent, so the mean of their product is not that of a square.
// CALL: moments --input=1xi64=100000 --expected_output=f32=5 --expected_output=f32=1 --expected_output=f32=2.333 --expected_output=f32=1.667 --rtol=0 --atol=0.06
func.func @moments(%shape: tensor<1xi64>) -> (tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) {
  %one = stablehlo.constant dense<1.0> : tensor<f32>
  %two = stablehlo.constant dense<2.0> : tensor<f32>
  %low = stablehlo.constant dense<-2> : tensor<i8>
  %high = stablehlo.constant dense<1> : tensor<i8>
  %a = stablehlo.rng %one, %two, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<?xf32>
  %b = stablehlo.rng %one, %two, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<?xf32>
  %c = stablehlo.rng %one, %two, %shape, distribution = UNIFORM : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<?xf32>
  %whole = stablehlo.rng %low, %high, %shape, distribution = UNIFORM : (tensor<i8>, tensor<i8>, tensor<1xi64>) -> tensor<?xi8>
  %d = stablehlo.convert %whole : (tensor<?xi8>) -> tensor<?xf32>
  %0 = call @mean_product(%a, %a) : (tensor<?xf32>, tensor<?xf32>) -> tensor<f32>
  %1 = call @mean_product(%a, %b) : (tensor<?xf32>, tensor<?xf32>) -> tensor<f32>
  %2 = call @mean_product(%c, %c) : (tensor<?xf32>, tensor<?xf32>) -> tensor<f32>
  %3 = call @mean_product(%d, %d) : (tensor<?xf32>, tensor<?xf32>) -> tensor<f32>
  return %0, %1, %2, %3 : tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>
}
