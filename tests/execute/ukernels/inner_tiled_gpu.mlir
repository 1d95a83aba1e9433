// The kinds for GPUs on whole tiles, with their instructions and without. Each function gives a weighted sum of its result.
// COMPILE: --verify-each
// COMPILE: --target=gfx942
// COMPILE: --target=gfx90a

#maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
#loops = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>]
#each = affine_map<(i) -> (i)>

// (i * i / 3 + i * step) % 11 - 5
func.func private @pattern(%count: index, %step: i32) -> tensor<?xi32> {
  %empty = tensor.empty(%count) : tensor<?xi32>
  %numbers = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%empty : tensor<?xi32>) {
  ^bb0(%unused: i32):
    %c3 = arith.constant 3 : i32
    %c5 = arith.constant 5 : i32
    %c11 = arith.constant 11 : i32
    %index = linalg.index 0 : index
    %i = arith.index_cast %index : index to i32
    %square = arith.muli %i, %i : i32
    %third = arith.divui %square, %c3 : i32
    %line = arith.muli %i, %step : i32
    %both = arith.addi %third, %line : i32
    %rest = arith.remui %both, %c11 : i32
    %number = arith.subi %rest, %c5 : i32
    linalg.yield %number : i32
  } -> tensor<?xi32>
  return %numbers : tensor<?xi32>
}

// The sum of x[i] * (i % 13 + 1)
func.func private @weigh(%x: tensor<?xi32>) -> tensor<i32> {
  %zero = arith.constant dense<0> : tensor<i32>
  %total = linalg.generic {indexing_maps = [#each, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%x : tensor<?xi32>) outs(%zero : tensor<i32>) {
  ^bb0(%element: i32, %sum: i32):
    %c13 = arith.constant 13 : i32
    %index = linalg.index 0 : index
    %i = arith.index_cast %index : index to i32
    %rest = arith.remui %i, %c13 : i32
    %scaled = arith.muli %element, %rest : i32
    %term = arith.addi %scaled, %element : i32
    %next = arith.addi %sum, %term : i32
    linalg.yield %next : i32
  } -> tensor<i32>
  return %total : tensor<i32>
}

// CALL: plain --input=1 --input=2 --input=3 --expected_output=i32=-54763
func.func @plain(%a_step: i32, %b_step: i32, %c_step: i32) -> tensor<i32> {
  %a_count = arith.constant 1536 : index
  %a_flat = call @pattern(%a_count, %a_step) : (index, i32) -> tensor<?xi32>
  %a_words = flow.tensor.reshape %a_flat : tensor<?xi32>{%a_count} -> tensor<2x3x32x8xi32>
  %a = arith.sitofp %a_words : tensor<2x3x32x8xi32> to tensor<2x3x32x8xf16>
  %b_count = arith.constant 768 : index
  %b_flat = call @pattern(%b_count, %b_step) : (index, i32) -> tensor<?xi32>
  %b_words = flow.tensor.reshape %b_flat : tensor<?xi32>{%b_count} -> tensor<1x3x8x32xi32>
  %b = arith.sitofp %b_words : tensor<1x3x8x32xi32> to tensor<1x3x8x32xf16>
  %c_count = arith.constant 2048 : index
  %c_flat = call @pattern(%c_count, %c_step) : (index, i32) -> tensor<?xi32>
  %c_words = flow.tensor.reshape %c_flat : tensor<?xi32>{%c_count} -> tensor<2x1x32x32xi32>
  %c = arith.sitofp %c_words : tensor<2x1x32x32xi32> to tensor<2x1x32x32xf32>
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {indexing_maps = #maps, iterator_types = #loops,
      kind = #iree_gpu.mma_layout<MFMA_F32_32x32x8_F16>,
      semantics = #iree_gpu.mma_semantics<distributed = false, opaque = false>}
      : tensor<2x3x32x8xf16>, tensor<1x3x8x32xf16> into tensor<2x1x32x32xf32>
  %words = arith.fptosi %sums : tensor<2x1x32x32xf32> to tensor<2x1x32x32xi32>
  %flat = flow.tensor.reshape %words : tensor<2x1x32x32xi32> -> tensor<?xi32>{%c_count}
  %total = call @weigh(%flat) : (tensor<?xi32>) -> tensor<i32>
  return %total : tensor<i32>
}

// CALL: opaque_and_permuted --input=1 --input=2 --input=3 --expected_output=i32=8693
func.func @opaque_and_permuted(%a_step: i32, %b_step: i32, %c_step: i32) -> tensor<i32> {
  %a_count = arith.constant 128 : index
  %a_flat = call @pattern(%a_count, %a_step) : (index, i32) -> tensor<?xi32>
  %a_words = flow.tensor.reshape %a_flat : tensor<?xi32>{%a_count} -> tensor<1x2x64xi32>
  %a = arith.sitofp %a_words : tensor<1x2x64xi32> to tensor<1x2x64xf32>
  %b_count = arith.constant 384 : index
  %b_flat = call @pattern(%b_count, %b_step) : (index, i32) -> tensor<?xi32>
  %b_words = flow.tensor.reshape %b_flat : tensor<?xi32>{%b_count} -> tensor<3x2x16x4xi32>
  %b = arith.sitofp %b_words : tensor<3x2x16x4xi32> to tensor<3x2x16x4xf32>
  %c_count = arith.constant 768 : index
  %c_flat = call @pattern(%c_count, %c_step) : (index, i32) -> tensor<?xi32>
  %c_words = flow.tensor.reshape %c_flat : tensor<?xi32>{%c_count} -> tensor<1x3x4x64xi32>
  %c = arith.sitofp %c_words : tensor<1x3x4x64xi32> to tensor<1x3x4x64xf32>
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {indexing_maps = #maps, iterator_types = #loops,
      kind = #iree_gpu.mma_layout<MFMA_F32_16x16x4_F32>,
      permutations = [array<i64: 0, 1>, array<i64: 1, 0>, array<i64: 0, 1>],
      semantics = #iree_gpu.mma_semantics<distributed = false, opaque = true>}
      : tensor<1x2x64xf32>, tensor<3x2x16x4xf32> into tensor<1x3x4x64xf32>
  %words = arith.fptosi %sums : tensor<1x3x4x64xf32> to tensor<1x3x4x64xi32>
  %flat = flow.tensor.reshape %words : tensor<1x3x4x64xi32> -> tensor<?xi32>{%c_count}
  %total = call @weigh(%flat) : (tensor<?xi32>) -> tensor<i32>
  return %total : tensor<i32>
}

// CALL: data_tiled --input=1 --input=2 --input=3 --expected_output=i32=-233771
func.func @data_tiled(%a_step: i32, %b_step: i32, %c_step: i32) -> tensor<i32> {
  %a_count = arith.constant 4096 : index
  %a_flat = call @pattern(%a_count, %a_step) : (index, i32) -> tensor<?xi32>
  %a_words = flow.tensor.reshape %a_flat : tensor<?xi32>{%a_count} -> tensor<1x2x2x4x16x2x8xi32>
  %a = arith.trunci %a_words : tensor<1x2x2x4x16x2x8xi32> to tensor<1x2x2x4x16x2x8xi8>
  %b_count = arith.constant 8192 : index
  %b_flat = call @pattern(%b_count, %b_step) : (index, i32) -> tensor<?xi32>
  %b_words = flow.tensor.reshape %b_flat : tensor<?xi32>{%b_count} -> tensor<2x2x2x4x16x2x8xi32>
  %b = arith.trunci %b_words : tensor<2x2x2x4x16x2x8xi32> to tensor<2x2x2x4x16x2x8xi8>
  %c_count = arith.constant 2048 : index
  %c_flat = call @pattern(%c_count, %c_step) : (index, i32) -> tensor<?xi32>
  %c = flow.tensor.reshape %c_flat : tensor<?xi32>{%c_count} -> tensor<1x2x2x2x4x16x4xi32>
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {indexing_maps = #maps, iterator_types = #loops,
      kind = #iree_gpu.data_tiled_mma_layout<intrinsic = MFMA_I32_16x16x32_I8, intrinsics_m = 2, subgroups_n = 2,
                                             intrinsics_k = 2, operands_interleaving_intrinsics_k = [0, 1]>,
      semantics = #iree_gpu.mma_semantics<distributed = false, opaque = false>}
      : tensor<1x2x2x4x16x2x8xi8>, tensor<2x2x2x4x16x2x8xi8> into tensor<1x2x2x2x4x16x4xi32>
  %flat = flow.tensor.reshape %sums : tensor<1x2x2x2x4x16x4xi32> -> tensor<?xi32>{%c_count}
  %total = call @weigh(%flat) : (tensor<?xi32>) -> tensor<i32>
  return %total : tensor<i32>
}
