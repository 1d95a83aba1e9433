// Each type of the argmax microkernel and each way to treat a NaN, on rows of any length. The first maximum wins.
// COMPILE: --target=gfx942 --gpu-ukernels=argmax
// HOLDS: call @iree_uk_amdgpu_argmax_f32i32(
// HOLDS: call @iree_uk_amdgpu_argmax_f32i64_nan_first(
// HOLDS: call @iree_uk_amdgpu_argmax_f16i32_nan_skipped(
// HOLDS: call @iree_uk_amdgpu_argmax_f16i64(
// HOLDS: call @iree_uk_amdgpu_argmax_bf16i32_nan_first(
// HOLDS: call @iree_uk_amdgpu_argmax_bf16i64_nan_skipped(
// HOLDS: call @iree_uk_amdgpu_argmax_f32i32_nan_first(
// HOLDS: call @iree_uk_amdgpu_argmax_f16i64_nan_first(
// COMPILE: --target=host

#rows = {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
         iterator_types = ["parallel", "reduction"]}
#columns = {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (j)>],
            iterator_types = ["reduction", "parallel"]}

// CALL: nan_ends_f32_i32 --input="4x4xf32=1 5 5 2 -inf -inf -inf -inf 2 3 nan 9 nan 1 nan 0" --expected_output="4xf32=5 -inf nan nan" --expected_output="4xi32=1 0 1 0"
// CALL: nan_ends_f32_i32 --input="2x140xf32=0 0 0 0 0 0 0 3 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 3 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 3 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 2 0 0 nan 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 nan 0 0 7 0 0 0 0 0 0" --expected_output="2xf32=3 nan" --expected_output="2xi32=7 66"
// CALL: nan_ends_f32_i32 --input="2x0xf32=" --expected_output="2xf32=-inf -inf" --expected_output="2xi32=0 0"
func.func @nan_ends_f32_i32(%input: tensor<?x?xf32>) -> (tensor<?xf32>, tensor<?xi32>) {
  %axis = arith.constant 0 : index
  %rows = tensor.dim %input, %axis : tensor<?x?xf32>
  %lowest = arith.constant 0xFF800000 : f32
  %zero = arith.constant 0 : i32
  %maxima = tensor.splat %lowest[%rows] : tensor<?xf32>
  %positions = tensor.splat %zero[%rows] : tensor<?xi32>
  %0:2 = linalg.generic #rows ins(%input : tensor<?x?xf32>) outs(%maxima, %positions : tensor<?xf32>, tensor<?xi32>) {
  ^bb0(%x: f32, %best: f32, %best_at: i32):
    %index = linalg.index 1 : index
    %at = arith.index_cast %index : index to i32
    %is_greater = arith.cmpf ogt, %x, %best : f32
    %next = arith.maximumf %x, %best : f32
    %next_at = arith.select %is_greater, %at, %best_at : i32
    linalg.yield %next, %next_at : f32, i32
  } -> (tensor<?xf32>, tensor<?xi32>)
  return %0#0, %0#1 : tensor<?xf32>, tensor<?xi32>
}

// CALL: nan_wins_f32_i64 --input="4x4xf32=1 5 5 2 -inf -inf -inf -inf 2 3 nan 9 nan 1 nan 0" --expected_output="4xi64=1 0 2 0"
func.func @nan_wins_f32_i64(%input: tensor<?x?xf32>) -> tensor<?xi64> {
  %axis = arith.constant 0 : index
  %rows = tensor.dim %input, %axis : tensor<?x?xf32>
  %lowest = arith.constant 0xFF800000 : f32
  %zero = arith.constant 0 : i64
  %maxima = tensor.splat %lowest[%rows] : tensor<?xf32>
  %positions = tensor.splat %zero[%rows] : tensor<?xi64>
  %0:2 = linalg.generic #rows ins(%input : tensor<?x?xf32>) outs(%maxima, %positions : tensor<?xf32>, tensor<?xi64>) {
  ^bb0(%x: f32, %best: f32, %best_at: i64):
    %index = linalg.index 1 : index
    %at = arith.index_cast %index : index to i64
    %is_above = arith.cmpf ugt, %x, %best : f32
    %is_open = arith.cmpf ord, %best, %best : f32
    %is_greater = arith.andi %is_above, %is_open : i1
    %next = arith.select %is_greater, %x, %best : f32
    %next_at = arith.select %is_greater, %at, %best_at : i64
    linalg.yield %next, %next_at : f32, i64
  } -> (tensor<?xf32>, tensor<?xi64>)
  return %0#1 : tensor<?xi64>
}

// CALL: nan_skips_f16_i32 --input="4x4xf16=1 5 5 2 -inf -inf -inf -inf 2 3 nan 9 nan 1 nan 0" --expected_output="4xf16=5 -inf 9 1" --expected_output="4xi32=1 0 3 1"
// CALL: nan_skips_f16_i32 --input="2x140xf16=0 0 0 0 0 0 0 3 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 3 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 3 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 2 0 0 nan 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 nan 0 0 7 0 0 0 0 0 0" --expected_output="2xf16=3 7" --expected_output="2xi32=7 133"
// CALL: nan_skips_f16_i32 --input="2x0xf16=" --expected_output="2xf16=-inf -inf" --expected_output="2xi32=0 0"
func.func @nan_skips_f16_i32(%input: tensor<?x?xf16>) -> (tensor<?xf16>, tensor<?xi32>) {
  %axis = arith.constant 0 : index
  %rows = tensor.dim %input, %axis : tensor<?x?xf16>
  %lowest = arith.constant 0xFC00 : f16
  %zero = arith.constant 0 : i32
  %maxima = tensor.splat %lowest[%rows] : tensor<?xf16>
  %positions = tensor.splat %zero[%rows] : tensor<?xi32>
  %0:2 = linalg.generic #rows ins(%input : tensor<?x?xf16>) outs(%maxima, %positions : tensor<?xf16>, tensor<?xi32>) {
  ^bb0(%x: f16, %best: f16, %best_at: i32):
    %index = linalg.index 1 : index
    %at = arith.index_cast %index : index to i32
    %is_greater = arith.cmpf ogt, %x, %best : f16
    %next = arith.select %is_greater, %x, %best : f16
    %next_at = arith.select %is_greater, %at, %best_at : i32
    linalg.yield %next, %next_at : f16, i32
  } -> (tensor<?xf16>, tensor<?xi32>)
  return %0#0, %0#1 : tensor<?xf16>, tensor<?xi32>
}

// CALL: nan_ends_f16_i64 --input="4x4xf16=1 -inf 2 nan 5 -inf 3 1 5 -inf nan nan 2 -inf 9 0" --expected_output="4xi64=1 0 1 0"
func.func @nan_ends_f16_i64(%input: tensor<?x?xf16>) -> tensor<?xi64> {
  %axis = arith.constant 1 : index
  %rows = tensor.dim %input, %axis : tensor<?x?xf16>
  %lowest = arith.constant 0xFC00 : f16
  %zero = arith.constant 0 : i64
  %maxima = tensor.splat %lowest[%rows] : tensor<?xf16>
  %positions = tensor.splat %zero[%rows] : tensor<?xi64>
  %0:2 = linalg.generic #columns ins(%input : tensor<?x?xf16>) outs(%maxima, %positions : tensor<?xf16>, tensor<?xi64>) {
  ^bb0(%x: f16, %best: f16, %best_at: i64):
    %index = linalg.index 0 : index
    %at = arith.index_cast %index : index to i64
    %is_greater = arith.cmpf ogt, %x, %best : f16
    %next = arith.maximumf %x, %best : f16
    %next_at = arith.select %is_greater, %at, %best_at : i64
    linalg.yield %next, %next_at : f16, i64
  } -> (tensor<?xf16>, tensor<?xi64>)
  return %0#1 : tensor<?xi64>
}

// CALL: nan_wins_bf16_i32 --input="4x4xbf16=1 5 5 2 -inf -inf -inf -inf 2 3 nan 9 nan 1 nan 0" --expected_output="4xbf16=5 -inf nan nan" --expected_output="4xi32=1 0 2 0"
// CALL: nan_wins_bf16_i32 --input="2x140xbf16=0 0 0 0 0 0 0 3 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 3 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 3 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 2 0 0 nan 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 nan 0 0 7 0 0 0 0 0 0" --expected_output="2xbf16=3 nan" --expected_output="2xi32=7 69"
// CALL: nan_wins_bf16_i32 --input="2x0xbf16=" --expected_output="2xbf16=-inf -inf" --expected_output="2xi32=0 0"
func.func @nan_wins_bf16_i32(%input: tensor<?x?xbf16>) -> (tensor<?xbf16>, tensor<?xi32>) {
  %axis = arith.constant 0 : index
  %rows = tensor.dim %input, %axis : tensor<?x?xbf16>
  %lowest = arith.constant 0xFF80 : bf16
  %zero = arith.constant 0 : i32
  %maxima = tensor.splat %lowest[%rows] : tensor<?xbf16>
  %positions = tensor.splat %zero[%rows] : tensor<?xi32>
  %0:2 = linalg.generic #rows ins(%input : tensor<?x?xbf16>) outs(%maxima, %positions : tensor<?xbf16>, tensor<?xi32>) {
  ^bb0(%x: bf16, %best: bf16, %best_at: i32):
    %index = linalg.index 1 : index
    %at = arith.index_cast %index : index to i32
    %is_above = arith.cmpf ugt, %x, %best : bf16
    %is_open = arith.cmpf ord, %best, %best : bf16
    %is_greater = arith.andi %is_above, %is_open : i1
    %next = arith.select %is_greater, %x, %best : bf16
    %next_at = arith.select %is_greater, %at, %best_at : i32
    linalg.yield %next, %next_at : bf16, i32
  } -> (tensor<?xbf16>, tensor<?xi32>)
  return %0#0, %0#1 : tensor<?xbf16>, tensor<?xi32>
}

// CALL: nan_skips_bf16_i64 --input="4x4xbf16=1 -inf 2 nan 5 -inf 3 1 5 -inf nan nan 2 -inf 9 0" --expected_output="4xbf16=5 -inf 9 1" --expected_output="4xi64=1 0 3 1"
// CALL: nan_skips_bf16_i64 --input="0x2xbf16=" --expected_output="2xbf16=-inf -inf" --expected_output="2xi64=0 0"
func.func @nan_skips_bf16_i64(%input: tensor<?x?xbf16>) -> (tensor<?xbf16>, tensor<?xi64>) {
  %axis = arith.constant 1 : index
  %rows = tensor.dim %input, %axis : tensor<?x?xbf16>
  %lowest = arith.constant 0xFF80 : bf16
  %zero = arith.constant 0 : i64
  %maxima = tensor.splat %lowest[%rows] : tensor<?xbf16>
  %positions = tensor.splat %zero[%rows] : tensor<?xi64>
  %0:2 = linalg.generic #columns ins(%input : tensor<?x?xbf16>) outs(%maxima, %positions : tensor<?xbf16>, tensor<?xi64>) {
  ^bb0(%x: bf16, %best: bf16, %best_at: i64):
    %index = linalg.index 0 : index
    %at = arith.index_cast %index : index to i64
    %is_greater = arith.cmpf ogt, %x, %best : bf16
    %next = arith.select %is_greater, %x, %best : bf16
    %next_at = arith.select %is_greater, %at, %best_at : i64
    linalg.yield %next, %next_at : bf16, i64
  } -> (tensor<?xbf16>, tensor<?xi64>)
  return %0#0, %0#1 : tensor<?xbf16>, tensor<?xi64>
}

// CALL: as_jax_writes_it --input="5xf32=1 7 0 7 -1" --expected_output=i32=1
// CALL: as_jax_writes_it --input="5xf32=1 7 nan 8 nan" --expected_output=i32=2
func.func @as_jax_writes_it(%x: tensor<5xf32>) -> tensor<i32> {
  %positions = stablehlo.iota dim = 0 : tensor<5xi32>
  %lowest = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0:2 = stablehlo.reduce(%x init: %lowest), (%positions init: %zero) across dimensions = [0]
    : (tensor<5xf32>, tensor<5xi32>, tensor<f32>, tensor<i32>) -> (tensor<f32>, tensor<i32>)
    reducer(%a: tensor<f32>, %b: tensor<f32>) (%i: tensor<i32>, %j: tensor<i32>) {
    %is_above = stablehlo.compare GT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %is_nan = stablehlo.compare NE, %a, %a : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %stays = stablehlo.or %is_above, %is_nan : tensor<i1>
    %is_tie = stablehlo.compare EQ, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %is_earlier = stablehlo.compare LT, %i, %j : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %wins_tie = stablehlo.and %is_tie, %is_earlier : tensor<i1>
    %wins = stablehlo.or %stays, %wins_tie : tensor<i1>
    %best = stablehlo.select %stays, %a, %b : tensor<i1>, tensor<f32>
    %best_at = stablehlo.select %wins, %i, %j : tensor<i1>, tensor<i32>
    stablehlo.return %best, %best_at : tensor<f32>, tensor<i32>
  }
  return %0#1 : tensor<i32>
}

// TOSA and ONNX are imported as a maximum, and then a search for it.
// CALL: as_a_search --input="2x3x2xf16=1 nan 4 9 4 nan -inf 0 -inf -1 -inf 2" --expected_output="2x2xi32=1 0 0 2"
func.func @as_a_search(%x: tensor<2x3x2xf16>) -> tensor<2x2xi32> {
  %0 = tosa.argmax %x {axis = 1 : i32} : (tensor<2x3x2xf16>) -> tensor<2x2xi32>
  return %0 : tensor<2x2xi32>
}
