// The host chooses a variant by the sizes of each call. In a variant, the sizes fit a microkernel.
// COMPILE: --target=gfx950 --gpu-specialize
// HOLDS: tilery.condition
// COMPILE: --target=gfx942 --gpu-specialize --gpu-tensor-ukernels
// HOLDS: tilery.ukernel = "matmul_128x128_f16_gfx942"
// HOLDS: tilery.ukernel = "matmul_64x64_f16_gfx942"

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

// CALL: product --input=256 --input=256 --input=64 --expected_output=i32=241479703
// LAUNCHES: _range1 product --input=64 --input=128 --input=128 --expected_output=i32=60060942
// LAUNCHES: _general product --input=64 --input=65 --input=64 --expected_output=i32=15230291
// LAUNCHES: _general product --input=5 --input=64 --input=3 --expected_output=i32=157243
func.func @product(%m: index, %n: index, %k: index) -> tensor<i32> {
  %seed0 = arith.constant 0 : index
  %a0 = call @numbers(%m, %k, %seed0) : (index, index, index) -> tensor<?x?xi8>
  %a2 = arith.sitofp %a0 : tensor<?x?xi8> to tensor<?x?xf16>
  %a = util.optimization_barrier %a2 : tensor<?x?xf16>
  %seed5 = arith.constant 5 : index
  %b0 = call @numbers(%n, %k, %seed5) : (index, index, index) -> tensor<?x?xi8>
  %b2 = arith.sitofp %b0 : tensor<?x?xi8> to tensor<?x?xf16>
  %b = util.optimization_barrier %b2 : tensor<?x?xf16>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty(%m, %n) : tensor<?x?xf32>
  %c = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x?xf32>) -> tensor<?x?xf32>
  %product = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<?x?xf16>, tensor<?x?xf16>)
    outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %seed3 = arith.constant 3 : index
  %d0 = call @numbers(%m, %n, %seed3) : (index, index, index) -> tensor<?x?xi8>
  %d2 = arith.sitofp %d0 : tensor<?x?xi8> to tensor<?x?xf32>
  %d = util.optimization_barrier %d2 : tensor<?x?xf32>
  %biased = arith.maximumf %product, %d : tensor<?x?xf32>
  %whole = arith.fptosi %biased : tensor<?x?xf32> to tensor<?x?xi32>
  %stored = util.optimization_barrier %whole : tensor<?x?xi32>
  %sum = call @checksum(%stored) : (tensor<?x?xi32>) -> tensor<i32>
  return %sum : tensor<i32>
}
