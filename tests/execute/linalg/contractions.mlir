// CALL: batch_matmul --input="2x2x3xf32=4 -4 -3 -2 -3 4 4 1 -4 -4 -1 0" --input="2x3x3xf32=2 0 -2 -3 2 3 -4 -3 0 -1 4 1 0 0 2 1 -3 3" --input="2x2x3xf32=3 5 3 -2 -1 2 2 2 4 -2 5 -4" --expected_output="2x2x3xf32=35 6 -17 -13 -19 -3 -6 30 -2 2 -11 -10"
func.func @batch_matmul(%a: tensor<2x2x3xf32>, %b: tensor<2x3x3xf32>, %c: tensor<2x2x3xf32>) -> tensor<2x2x3xf32> {
  %0 = linalg.batch_matmul ins(%a, %b : tensor<2x2x3xf32>, tensor<2x3x3xf32>) outs(%c : tensor<2x2x3xf32>) -> tensor<2x2x3xf32>
  return %0 : tensor<2x2x3xf32>
}

// CALL: batch_matmul_transpose_a --input="2x3x2xf32=-4 5 5 -2 -3 -1 -4 4 2 1 -2 0" --input="2x3x3xf32=-3 3 0 -4 -2 3 1 -1 -2 -4 2 2 1 5 5 -2 2 2" --input="2x2x3xf32=-2 -2 0 3 -2 3 2 -2 -1 4 4 2" --expected_output="2x2x3xf32=-13 -21 21 -5 18 -1 24 -4 -3 -11 17 15"
func.func @batch_matmul_transpose_a(%a: tensor<2x3x2xf32>, %b: tensor<2x3x3xf32>, %c: tensor<2x2x3xf32>) -> tensor<2x2x3xf32> {
  %0 = linalg.batch_matmul_transpose_a ins(%a, %b : tensor<2x3x2xf32>, tensor<2x3x3xf32>) outs(%c : tensor<2x2x3xf32>) -> tensor<2x2x3xf32>
  return %0 : tensor<2x2x3xf32>
}

// CALL: batch_matmul_transpose_b --input="2x2x3xf32=-4 2 -2 4 5 0 5 3 -1 4 -1 -3" --input="2x3x3xf32=1 4 2 -1 5 0 -1 -3 -2 2 3 -2 2 4 -3 -2 1 1" --input="2x2x3xf32=-1 -1 -3 2 5 -3 3 -3 -4 3 -3 3" --expected_output="2x2x3xf32=-1 13 -1 26 26 -22 24 22 -12 14 10 -9"
func.func @batch_matmul_transpose_b(%a: tensor<2x2x3xf32>, %b: tensor<2x3x3xf32>, %c: tensor<2x2x3xf32>) -> tensor<2x2x3xf32> {
  %0 = linalg.batch_matmul_transpose_b ins(%a, %b : tensor<2x2x3xf32>, tensor<2x3x3xf32>) outs(%c : tensor<2x2x3xf32>) -> tensor<2x2x3xf32>
  return %0 : tensor<2x2x3xf32>
}

// CALL: batch_matvec --input="2x2x3xf32=-1 1 5 5 0 -2 -2 4 1 -3 4 5" --input="2x3xf32=5 2 5 2 1 5" --input="2x2xf32=2 3 -1 3" --expected_output="2x2xf32=24 18 4 26"
func.func @batch_matvec(%a: tensor<2x2x3xf32>, %b: tensor<2x3xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.batch_matvec ins(%a, %b : tensor<2x2x3xf32>, tensor<2x3xf32>) outs(%c : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CALL: batch_mmt4d --input="2x2x2x2x2xf32=5 -4 1 -1 -4 -4 -2 -3 3 -2 2 4 0 -3 -4 -2 0 0 -1 4 1 5 5 3 -4 -2 3 1 5 3 4 -4" --input="2x2x2x2x2xf32=-2 2 2 -1 -3 1 -4 2 4 2 -4 1 -1 1 2 -3 -4 0 2 -3 5 0 5 1 3 3 0 -1 2 -4 2 1" --input="2x2x2x2x2xf32=-3 -2 -4 3 2 -1 5 -1 -1 5 -4 -1 -4 -1 3 -1 0 0 -4 -4 -2 1 -4 5 4 1 3 3 -4 5 -4 4" --expected_output="2x2x2x2x2xf32=-13 20 -5 8 14 -21 6 -1 -14 7 10 11 1 -6 21 -7 5 10 25 10 -20 8 3 14 45 27 11 22 -24 20 32 7"
func.func @batch_mmt4d(%a: tensor<2x2x2x2x2xf32>, %b: tensor<2x2x2x2x2xf32>, %c: tensor<2x2x2x2x2xf32>) -> tensor<2x2x2x2x2xf32> {
  %0 = linalg.batch_mmt4d ins(%a, %b : tensor<2x2x2x2x2xf32>, tensor<2x2x2x2x2xf32>) outs(%c : tensor<2x2x2x2x2xf32>) -> tensor<2x2x2x2x2xf32>
  return %0 : tensor<2x2x2x2x2xf32>
}

// CALL: batch_reduce_matmul --input="2x2x3xf32=4 3 -3 4 5 4 2 -2 1 0 4 -1" --input="2x3x3xf32=0 -2 0 1 0 -1 1 2 -3 1 3 -3 2 0 5 -1 -1 3" --input="2x3xf32=4 -4 -3 -3 -1 1" --expected_output="2x3xf32=1 -13 -10 15 0 1"
func.func @batch_reduce_matmul(%a: tensor<2x2x3xf32>, %b: tensor<2x3x3xf32>, %c: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = linalg.batch_reduce_matmul ins(%a, %b : tensor<2x2x3xf32>, tensor<2x3x3xf32>) outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CALL: batch_vecmat --input="2x3xf32=1 0 4 2 -3 -1" --input="2x3x3xf32=-3 -3 4 5 0 -2 4 -3 -3 -2 -1 -1 -2 -2 2 1 2 5" --input="2x3xf32=5 -3 3 0 4 2" --expected_output="2x3xf32=18 -18 -5 1 6 -11"
func.func @batch_vecmat(%a: tensor<2x3xf32>, %b: tensor<2x3x3xf32>, %c: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = linalg.batch_vecmat ins(%a, %b : tensor<2x3xf32>, tensor<2x3x3xf32>) outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CALL: dot --input="3xf32=-4 4 5" --input="3xf32=5 -4 -3" --input="f32=2" --expected_output="f32=-49"
func.func @dot(%a: tensor<3xf32>, %b: tensor<3xf32>, %c: tensor<f32>) -> tensor<f32> {
  %0 = linalg.dot ins(%a, %b : tensor<3xf32>, tensor<3xf32>) outs(%c : tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CALL: matmul --input="2x3xf32=1 -4 4 -2 -4 4" --input="3x3xf32=1 -4 -3 4 3 4 5 -1 1" --input="2x3xf32=-1 -4 -2 -4 -3 0" --expected_output="2x3xf32=4 -24 -17 -2 -11 -6"
func.func @matmul(%a: tensor<2x3xf32>, %b: tensor<3x3xf32>, %c: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x3xf32>) outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CALL: matmul_transpose_a --input="3x2xf32=5 4 2 -2 -3 2" --input="3x3xf32=3 0 -3 -2 5 3 1 -1 4" --input="2x3xf32=-1 0 3 0 0 -4" --expected_output="2x3xf32=7 13 -18 18 -12 -14"
func.func @matmul_transpose_a(%a: tensor<3x2xf32>, %b: tensor<3x3xf32>, %c: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = linalg.matmul_transpose_a ins(%a, %b : tensor<3x2xf32>, tensor<3x3xf32>) outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CALL: matmul_transpose_b --input="2x3xf32=3 -2 1 1 -3 -2" --input="3x3xf32=0 -3 4 -1 1 -3 5 0 -4" --input="2x3xf32=-1 -1 -2 3 5 2" --expected_output="2x3xf32=9 -9 9 4 7 15"
func.func @matmul_transpose_b(%a: tensor<2x3xf32>, %b: tensor<3x3xf32>, %c: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = linalg.matmul_transpose_b ins(%a, %b : tensor<2x3xf32>, tensor<3x3xf32>) outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CALL: matvec --input="2x3xf32=-3 1 0 2 4 4" --input="3xf32=4 2 0" --input="2xf32=1 -3" --expected_output="2xf32=-9 13"
func.func @matvec(%a: tensor<2x3xf32>, %b: tensor<3xf32>, %c: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.matvec ins(%a, %b : tensor<2x3xf32>, tensor<3xf32>) outs(%c : tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CALL: mmt4d --input="2x2x2x2xf32=1 1 2 0 -1 1 2 -3 2 -1 3 1 0 -4 -4 -2" --input="2x2x2x2xf32=1 0 4 -3 2 -1 2 -4 -1 -3 -1 -3 3 2 -4 -2" --input="2x2x2x2xf32=4 5 4 -3 5 0 -3 3 -3 -4 4 -3 0 4 -2 -2" --expected_output="2x2x2x2xf32=2 0 13 21 0 -2 -5 -1 3 23 1 6 -7 13 -24 12"
func.func @mmt4d(%a: tensor<2x2x2x2xf32>, %b: tensor<2x2x2x2xf32>, %c: tensor<2x2x2x2xf32>) -> tensor<2x2x2x2xf32> {
  %0 = linalg.mmt4d ins(%a, %b : tensor<2x2x2x2xf32>, tensor<2x2x2x2xf32>) outs(%c : tensor<2x2x2x2xf32>) -> tensor<2x2x2x2xf32>
  return %0 : tensor<2x2x2x2xf32>
}

// CALL: quantized_batch_matmul --input="2x2x3xi8=-1 3 2 -1 -3 0 0 0 2 -3 3 1" --input="2x3x3xi8=-4 2 4 -1 0 1 0 1 1 1 -2 -3 4 0 -2 5 1 -1" --input="2x2x3xi32=-3 -4 2 2 5 5 4 -4 -3 1 2 -2" --expected_output="2x2x3xi32=6 -12 -11 9 -13 -24 -10 -4 3 -10 6 7"
func.func @quantized_batch_matmul(%a: tensor<2x2x3xi8>, %b: tensor<2x3x3xi8>, %c: tensor<2x2x3xi32>) -> tensor<2x2x3xi32> {
  %za = arith.constant 2 : i32
  %zb = arith.constant -1 : i32
  %0 = linalg.quantized_batch_matmul ins(%a, %b, %za, %zb : tensor<2x2x3xi8>, tensor<2x3x3xi8>, i32, i32) outs(%c : tensor<2x2x3xi32>) -> tensor<2x2x3xi32>
  return %0 : tensor<2x2x3xi32>
}

// CALL: quantized_matmul --input="2x3xi8=4 5 -2 2 0 1" --input="3x3xi8=3 1 3 -2 0 -3 2 -1 2" --input="2x3xi32=5 -1 3 2 3 1" --expected_output="2x3xi32=-2 6 -7 1 1 2"
func.func @quantized_matmul(%a: tensor<2x3xi8>, %b: tensor<3x3xi8>, %c: tensor<2x3xi32>) -> tensor<2x3xi32> {
  %za = arith.constant 2 : i32
  %zb = arith.constant -1 : i32
  %0 = linalg.quantized_matmul ins(%a, %b, %za, %zb : tensor<2x3xi8>, tensor<3x3xi8>, i32, i32) outs(%c : tensor<2x3xi32>) -> tensor<2x3xi32>
  return %0 : tensor<2x3xi32>
}

// CALL: vecmat --input="3xf32=-2 2 -1" --input="3x3xf32=1 1 -1 0 0 -2 5 5 -3" --input="3xf32=-1 -3 -3" --expected_output="3xf32=-8 -10 -2"
func.func @vecmat(%a: tensor<3xf32>, %b: tensor<3x3xf32>, %c: tensor<3xf32>) -> tensor<3xf32> {
  %0 = linalg.vecmat ins(%a, %b : tensor<3xf32>, tensor<3x3xf32>) outs(%c : tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
