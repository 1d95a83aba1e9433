// Floats of eight bits and fewer. The expected values are those of Python's ml_dtypes.

// Ties go to even. What is too large becomes infinity, or else NaN, or else the largest number.
// CALL: round --input="8xf32=0.25 2.5 -0.0001 464 465 -1e6 inf 0.75" --rtol=0 --atol=0 --expected_output="8xf8E5M2=0.25 2.5 -0.0001068115234375 448 448 -inf inf 0.75" --expected_output="8xf8E4M3FN=0.25 2.5 -0 448 nan nan nan 0.75" --expected_output="8xf8E4M3FNUZ=0.25 2.5 0 nan nan nan nan 0.75" --expected_output="8xf8E8M0FNU=0.25 2 nan 512 512 nan nan 1" --expected_output="8xf6E3M2FN=0.25 2.5 -0 28 28 -28 28 0.75" --expected_output="8xf32=0 2 -0 6 6 -6 6 1"
func.func @round(%x: tensor<?xf32>) -> (tensor<?xf8E5M2>, tensor<?xf8E4M3FN>, tensor<?xf8E4M3FNUZ>, tensor<?xf8E8M0FNU>, tensor<?xf6E3M2FN>, tensor<?xf32>) {
  %a = arith.truncf %x : tensor<?xf32> to tensor<?xf8E5M2>
  %b = arith.truncf %x : tensor<?xf32> to tensor<?xf8E4M3FN>
  %c = arith.truncf %x : tensor<?xf32> to tensor<?xf8E4M3FNUZ>
  %d = arith.truncf %x : tensor<?xf32> to tensor<?xf8E8M0FNU>
  %e = arith.truncf %x : tensor<?xf32> to tensor<?xf6E3M2FN>
  %f = arith.truncf %x : tensor<?xf32> to tensor<?xf4E2M1FN>
  %g = arith.extf %f : tensor<?xf4E2M1FN> to tensor<?xf32>
  return %a, %b, %c, %d, %e, %g : tensor<?xf8E5M2>, tensor<?xf8E4M3FN>, tensor<?xf8E4M3FNUZ>, tensor<?xf8E8M0FNU>, tensor<?xf6E3M2FN>, tensor<?xf32>
}

// Each op rounds: 4 + 1 is 4, and only then is it negated.
// CALL: each_step --input="3xf4E2M1FN=4 0.5 -6" --expected_output="3xf4E2M1FN=-4 -1.5 4" --expected_output="3xi1=1 0 0" --expected_output="3xi32=4 0 -6"
func.func @each_step(%x: tensor<3xf4E2M1FN>) -> (tensor<3xf4E2M1FN>, tensor<3xi1>, tensor<3xi32>) {
  %one = arith.constant dense<1.0> : tensor<3xf4E2M1FN>
  %sum = arith.addf %x, %one : tensor<3xf4E2M1FN>
  %negated = arith.negf %sum : tensor<3xf4E2M1FN>
  %above = arith.cmpf ogt, %x, %one : tensor<3xf4E2M1FN>
  %whole = arith.fptosi %x : tensor<3xf4E2M1FN> to tensor<3xi32>
  return %negated, %above, %whole : tensor<3xf4E2M1FN>, tensor<3xi1>, tensor<3xi32>
}

// The host computes with them too, and callers pass scalars as f32.
// CALL: on_the_host --input=1.3 --input="2xf8E4M3FN=7 3" --expected_output=f32=3.75 --expected_output="2xf8E4M3FN=3.75 1.25"
func.func @on_the_host(%x: f8E4M3FN, %table: tensor<2xf8E4M3FN>) -> (f8E4M3FN, tensor<2xf8E4M3FN>) {
  %c1 = arith.constant 1 : index
  %factor = tensor.extract %table[%c1] : tensor<2xf8E4M3FN>
  %product = arith.mulf %x, %factor : f8E4M3FN
  %both = tensor.from_elements %product, %x : tensor<2xf8E4M3FN>
  return %product, %both : f8E4M3FN, tensor<2xf8E4M3FN>
}

// A product sums in f32 and rounds once: step by step, 16 + 1 + 1 would stay 16.
// CALL: product --input="1x3xf8E4M3FN=16 1 1" --expected_output="1x2xf8E4M3FN=18 7.5" --expected_output="1x2xf32=18 7.625"
func.func @product(%x: tensor<1x3xf8E4M3FN>) -> (tensor<1x2xf8E4M3FN>, tensor<1x2xf32>) {
  %weights = arith.constant dense<[[1.0, 0.5], [1.0, -0.5], [1.0, 0.125]]> : tensor<3x2xf8E4M3FN>
  %small = arith.constant dense<0.0> : tensor<1x2xf8E4M3FN>
  %wide = arith.constant dense<0.0> : tensor<1x2xf32>
  %a = linalg.matmul ins(%x, %weights : tensor<1x3xf8E4M3FN>, tensor<3x2xf8E4M3FN>) outs(%small : tensor<1x2xf8E4M3FN>) -> tensor<1x2xf8E4M3FN>
  %b = linalg.matmul ins(%x, %weights : tensor<1x3xf8E4M3FN>, tensor<3x2xf8E4M3FN>) outs(%wide : tensor<1x2xf32>) -> tensor<1x2xf32>
  return %a, %b : tensor<1x2xf8E4M3FN>, tensor<1x2xf32>
}

// A block of zeros has the lowest scale, which is a denormal f32.
// CALL: scaled --input="4xf32=0 13 1 3e38" --input="4xf8E8M0FNU=5.9e-39 4 nan 1.7e38" --rtol=1e-6 --atol=0 --expected_output="4xf8E4M3FN=0 3.25 nan 1.75" --expected_output="4xf32=0 13 nan 2.9774707e38"
func.func @scaled(%x: tensor<4xf32>, %scales: tensor<4xf8E8M0FNU>) -> (tensor<4xf8E4M3FN>, tensor<4xf32>) {
  %small = arith.scaling_truncf %x, %scales : tensor<4xf32>, tensor<4xf8E8M0FNU> to tensor<4xf8E4M3FN>
  %wide = arith.scaling_extf %small, %scales : tensor<4xf8E4M3FN>, tensor<4xf8E8M0FNU> to tensor<4xf32>
  return %small, %wide : tensor<4xf8E4M3FN>, tensor<4xf32>
}

// CALL: count --expected_output=f8E5M2=2
util.global private mutable @total = dense<1.0> : tensor<f8E5M2>
func.func @count() -> tensor<f8E5M2> {
  %old = util.global.load @total : tensor<f8E5M2>
  %new = arith.addf %old, %old : tensor<f8E5M2>
  util.global.store %new, @total : tensor<f8E5M2>
  return %new : tensor<f8E5M2>
}
