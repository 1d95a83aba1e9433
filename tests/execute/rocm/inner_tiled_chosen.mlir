// A program's own data-tiled product, which the flag gives the microkernel.
// COMPILE: --target=gfx942 --gpu-ukernels=multi_mma
// HOLDS: call @iree_uk_amdgpu_multi_mma_mfma_i32_16x16x32_i8(

#same = affine_map<(i, j) -> (i, j)>
#transposed = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]

// Small integers, which every type holds exactly: (3 i i + 7 j + i j + seed) mod 13 - 6.
func.func private @numbers(%rows: index, %columns: index, %seed: index) -> tensor<?x?xi8> {
  %empty = tensor.empty(%rows, %columns) : tensor<?x?xi8>
  %0 = linalg.generic {indexing_maps = [#same], iterator_types = ["parallel", "parallel"]} outs(%empty : tensor<?x?xi8>) {
  ^bb0(%out: i8):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %ii = arith.muli %i, %i : index
    %ij = arith.muli %i, %j : index
    %number = affine.apply affine_map<(ii, j, ij, seed) -> ((3 * ii + 7 * j + ij + seed) mod 13 - 6)>(%ii, %j, %ij, %seed)
    %byte = arith.index_cast %number : index to i8
    linalg.yield %byte : i8
  } -> tensor<?x?xi8>
  return %0 : tensor<?x?xi8>
}

// The sum of each element times (31 i + 17 j + i j) mod 101 + 1.
func.func private @checksum(%x: tensor<?x?xi32>) -> tensor<i32> {
  %zero = arith.constant dense<0> : tensor<i32>
  %0 = linalg.generic {indexing_maps = [#same, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<?x?xi32>) outs(%zero : tensor<i32>) {
  ^bb0(%element: i32, %sum: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %ij = arith.muli %i, %j : index
    %place = affine.apply affine_map<(i, j, ij) -> ((31 * i + 17 * j + ij) mod 101 + 1)>(%i, %j, %ij)
    %weight = arith.index_cast %place : index to i32
    %term = arith.muli %element, %weight : i32
    %next = arith.addi %sum, %term : i32
    linalg.yield %next : i32
  } -> tensor<i32>
  return %0 : tensor<i32>
}

// CALL: chosen --expected_output=i32=-6208884
func.func @chosen() -> tensor<i32> {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %c16 = arith.constant 16 : index
  %c64 = arith.constant 64 : index
  %c256 = arith.constant 256 : index
  %c1024 = arith.constant 1024 : index
  %a0 = call @numbers(%c16, %c1024, %c0) : (index, index, index) -> tensor<?x?xi8>
  %b0 = call @numbers(%c16, %c1024, %c5) : (index, index, index) -> tensor<?x?xi8>
  %a = flow.tensor.reshape %a0 : tensor<?x?xi8>{%c16, %c1024} -> tensor<1x2x8x4x16x2x8xi8>
  %b = flow.tensor.reshape %b0 : tensor<?x?xi8>{%c16, %c1024} -> tensor<1x2x4x2x4x16x2x8xi8>
  %c = arith.constant dense<0> : tensor<1x1x4x8x2x4x16x4xi32>
  %tiles = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {
    indexing_maps = #transposed,
    iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
    kind = #iree_gpu.data_tiled_mma_layout<intrinsic = MFMA_I32_16x16x32_I8, intrinsics_m = 8, intrinsics_n = 2,
      subgroups_n = 4, intrinsics_k = 2, operands_interleaving_intrinsics_k = [0, 1]>,
    semantics = #iree_gpu.mma_semantics<distributed = false, opaque = false>
  } : tensor<1x2x8x4x16x2x8xi8>, tensor<1x2x4x2x4x16x2x8xi8> into tensor<1x1x4x8x2x4x16x4xi32>
  %flat = flow.tensor.reshape %tiles : tensor<1x1x4x8x2x4x16x4xi32> -> tensor<?x?xi32>{%c64, %c256}
  %sum = call @checksum(%flat) : (tensor<?x?xi32>) -> tensor<i32>
  return %sum : tensor<i32>
}
