// Products that the built-in patterns give a tensor microkernel as they are, with what is fused after them.
// COMPILE: --target=gfx942 --gpu-tensor-ukernels
// HOLDS: tilery.ukernel = "matmul_64x64_f16_gfx942"
// HOLDS: tilery.ukernel = "matmul_128x128_bf16_gfx942"
// HOLDS: tilery.ukernel = "matmul_64x64_i8_gfx942"
// COMPILE: --target=gfx950 --gpu-tensor-ukernels
// HOLDS: tilery.ukernel = "matmul_64x64_f16_gfx950"
// HOLDS: tilery.ukernel = "matmul_128x128_bf16_gfx950"
// HOLDS: tilery.ukernel = "matmul_64x64_i8_gfx950"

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

// CALL: halves --expected_output=i32=182280903
func.func @halves() -> tensor<i32> {
  %m = arith.constant 128 : index
  %n = arith.constant 192 : index
  %k = arith.constant 128 : index
  %seed0 = arith.constant 0 : index
  %a0 = call @numbers(%m, %k, %seed0) : (index, index, index) -> tensor<?x?xi8>
  %a1 = tensor.cast %a0 : tensor<?x?xi8> to tensor<128x128xi8>
  %a2 = arith.sitofp %a1 : tensor<128x128xi8> to tensor<128x128xf16>
  %a = util.optimization_barrier %a2 : tensor<128x128xf16>
  %seed5 = arith.constant 5 : index
  %b0 = call @numbers(%n, %k, %seed5) : (index, index, index) -> tensor<?x?xi8>
  %b1 = tensor.cast %b0 : tensor<?x?xi8> to tensor<192x128xi8>
  %b2 = arith.sitofp %b1 : tensor<192x128xi8> to tensor<192x128xf16>
  %b = util.optimization_barrier %b2 : tensor<192x128xf16>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<128x192xf32>
  %c = linalg.fill ins(%zero : f32) outs(%empty : tensor<128x192xf32>) -> tensor<128x192xf32>
  %product = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<128x128xf16>, tensor<192x128xf16>)
    outs(%c : tensor<128x192xf32>) -> tensor<128x192xf32>
  %seed3 = arith.constant 3 : index
  %d0 = call @numbers(%m, %n, %seed3) : (index, index, index) -> tensor<?x?xi8>
  %d1 = tensor.cast %d0 : tensor<?x?xi8> to tensor<128x192xi8>
  %d2 = arith.sitofp %d1 : tensor<128x192xi8> to tensor<128x192xf32>
  %d = util.optimization_barrier %d2 : tensor<128x192xf32>
  %biased = arith.maximumf %product, %d : tensor<128x192xf32>
  %whole = arith.fptosi %biased : tensor<128x192xf32> to tensor<128x192xi32>
  %stored = util.optimization_barrier %whole : tensor<128x192xi32>
  %any = tensor.cast %stored : tensor<128x192xi32> to tensor<?x?xi32>
  %sum = call @checksum(%any) : (tensor<?x?xi32>) -> tensor<i32>
  return %sum : tensor<i32>
}

// CALL: large --expected_output=i32=-103421920
func.func @large() -> tensor<i32> {
  %m = arith.constant 256 : index
  %n = arith.constant 256 : index
  %k = arith.constant 64 : index
  %seed0 = arith.constant 0 : index
  %a0 = call @numbers(%m, %k, %seed0) : (index, index, index) -> tensor<?x?xi8>
  %a1 = tensor.cast %a0 : tensor<?x?xi8> to tensor<256x64xi8>
  %a2 = arith.sitofp %a1 : tensor<256x64xi8> to tensor<256x64xbf16>
  %a = util.optimization_barrier %a2 : tensor<256x64xbf16>
  %seed5 = arith.constant 5 : index
  %b0 = call @numbers(%n, %k, %seed5) : (index, index, index) -> tensor<?x?xi8>
  %b1 = tensor.cast %b0 : tensor<?x?xi8> to tensor<256x64xi8>
  %b2 = arith.sitofp %b1 : tensor<256x64xi8> to tensor<256x64xbf16>
  %b = util.optimization_barrier %b2 : tensor<256x64xbf16>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<256x256xf32>
  %c = linalg.fill ins(%zero : f32) outs(%empty : tensor<256x256xf32>) -> tensor<256x256xf32>
  %product = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<256x64xbf16>, tensor<256x64xbf16>)
    outs(%c : tensor<256x256xf32>) -> tensor<256x256xf32>
  %whole = arith.fptosi %product : tensor<256x256xf32> to tensor<256x256xi32>
  %stored = util.optimization_barrier %whole : tensor<256x256xi32>
  %any = tensor.cast %stored : tensor<256x256xi32> to tensor<?x?xi32>
  %sum = call @checksum(%any) : (tensor<?x?xi32>) -> tensor<i32>
  return %sum : tensor<i32>
}

// CALL: bytes --expected_output=i32=-27301123
func.func @bytes() -> tensor<i32> {
  %m = arith.constant 64 : index
  %n = arith.constant 128 : index
  %k = arith.constant 128 : index
  %seed0 = arith.constant 0 : index
  %a0 = call @numbers(%m, %k, %seed0) : (index, index, index) -> tensor<?x?xi8>
  %a1 = tensor.cast %a0 : tensor<?x?xi8> to tensor<64x128xi8>
  %a = util.optimization_barrier %a1 : tensor<64x128xi8>
  %seed5 = arith.constant 5 : index
  %b0 = call @numbers(%n, %k, %seed5) : (index, index, index) -> tensor<?x?xi8>
  %b1 = tensor.cast %b0 : tensor<?x?xi8> to tensor<128x128xi8>
  %b = util.optimization_barrier %b1 : tensor<128x128xi8>
  %seed9 = arith.constant 9 : index
  %c0 = call @numbers(%m, %n, %seed9) : (index, index, index) -> tensor<?x?xi8>
  %c1 = tensor.cast %c0 : tensor<?x?xi8> to tensor<64x128xi8>
  %c2 = arith.extsi %c1 : tensor<64x128xi8> to tensor<64x128xi32>
  %c = util.optimization_barrier %c2 : tensor<64x128xi32>
  %product = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<64x128xi8>, tensor<128x128xi8>)
    outs(%c : tensor<64x128xi32>) -> tensor<64x128xi32>
  %stored = util.optimization_barrier %product : tensor<64x128xi32>
  %any = tensor.cast %stored : tensor<64x128xi32> to tensor<?x?xi32>
  %sum = call @checksum(%any) : (tensor<?x?xi32>) -> tensor<i32>
  return %sum : tensor<i32>
}
