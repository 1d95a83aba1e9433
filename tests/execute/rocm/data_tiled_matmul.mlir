// Products in the layouts of tensor microkernels, with sizes that need padding. A dynamic size counts as large.
// COMPILE: --target=gfx942 --gpu-tensor-ukernels
// HOLDS: tilery.ukernel = "dt_matmul_64x64_f16_gfx942"
// HOLDS: tilery.ukernel = "dt_matmul_128x128_bf16_gfx942"
// HOLDS: tilery.ukernel = "dt_matmul_64x64_i8_gfx942"
// COMPILE: --target=gfx950 --gpu-tensor-ukernels
// HOLDS: tilery.ukernel = "dt_matmul_64x64_f16_gfx950"
// HOLDS: tilery.ukernel = "dt_matmul_128x128_bf16_gfx950"
// HOLDS: tilery.ukernel = "dt_matmul_64x64_i8_gfx950"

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

// CALL: halves --expected_output=i32=6745137
func.func @halves() -> tensor<i32> {
  %m = arith.constant 130 : index
  %n = arith.constant 140 : index
  %k = arith.constant 150 : index
  %seed0 = arith.constant 0 : index
  %a0 = call @numbers(%m, %k, %seed0) : (index, index, index) -> tensor<?x?xi8>
  %a1 = tensor.cast %a0 : tensor<?x?xi8> to tensor<130x150xi8>
  %a2 = arith.sitofp %a1 : tensor<130x150xi8> to tensor<130x150xf16>
  %a = util.optimization_barrier %a2 : tensor<130x150xf16>
  %seed5 = arith.constant 5 : index
  %b0 = call @numbers(%k, %n, %seed5) : (index, index, index) -> tensor<?x?xi8>
  %b1 = tensor.cast %b0 : tensor<?x?xi8> to tensor<150x140xi8>
  %b2 = arith.sitofp %b1 : tensor<150x140xi8> to tensor<150x140xf16>
  %b = util.optimization_barrier %b2 : tensor<150x140xf16>
  %seed9 = arith.constant 9 : index
  %c0 = call @numbers(%m, %n, %seed9) : (index, index, index) -> tensor<?x?xi8>
  %c1 = tensor.cast %c0 : tensor<?x?xi8> to tensor<130x140xi8>
  %c2 = arith.sitofp %c1 : tensor<130x140xi8> to tensor<130x140xf32>
  %c = util.optimization_barrier %c2 : tensor<130x140xf32>
  %product = linalg.matmul ins(%a, %b : tensor<130x150xf16>, tensor<150x140xf16>)
    outs(%c : tensor<130x140xf32>) -> tensor<130x140xf32>
  %whole = arith.fptosi %product : tensor<130x140xf32> to tensor<130x140xi32>
  %stored = util.optimization_barrier %whole : tensor<130x140xi32>
  %any = tensor.cast %stored : tensor<130x140xi32> to tensor<?x?xi32>
  %sum = call @checksum(%any) : (tensor<?x?xi32>) -> tensor<i32>
  return %sum : tensor<i32>
}

// CALL: dynamic --input=129 --input=20 --input=70 --expected_output=i32=2353927
// CALL: dynamic --input=1 --input=1 --input=1 --expected_output=i32=6
// CALL: dynamic --input=3 --input=4 --input=0 --expected_output=i32=0
func.func @dynamic(%m: index, %n: index, %k: index) -> tensor<i32> {
  %seed0 = arith.constant 0 : index
  %a0 = call @numbers(%m, %k, %seed0) : (index, index, index) -> tensor<?x?xi8>
  %a2 = arith.sitofp %a0 : tensor<?x?xi8> to tensor<?x?xbf16>
  %a = util.optimization_barrier %a2 : tensor<?x?xbf16>
  %seed5 = arith.constant 5 : index
  %b0 = call @numbers(%k, %n, %seed5) : (index, index, index) -> tensor<?x?xi8>
  %b2 = arith.sitofp %b0 : tensor<?x?xi8> to tensor<?x?xbf16>
  %b = util.optimization_barrier %b2 : tensor<?x?xbf16>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty(%m, %n) : tensor<?x?xf32>
  %c = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x?xf32>) -> tensor<?x?xf32>
  %product = linalg.matmul ins(%a, %b : tensor<?x?xbf16>, tensor<?x?xbf16>)
    outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %whole = arith.fptosi %product : tensor<?x?xf32> to tensor<?x?xi32>
  %stored = util.optimization_barrier %whole : tensor<?x?xi32>
  %sum = call @checksum(%stored) : (tensor<?x?xi32>) -> tensor<i32>
  return %sum : tensor<i32>
}

// CALL: bytes --input=70 --expected_output=i32=68097397
func.func @bytes(%m: index) -> tensor<i32> {
  %n = arith.constant 128 : index
  %k = arith.constant 131 : index
  %seed0 = arith.constant 0 : index
  %a0 = call @numbers(%m, %k, %seed0) : (index, index, index) -> tensor<?x?xi8>
  %a1 = tensor.cast %a0 : tensor<?x?xi8> to tensor<?x131xi8>
  %a = util.optimization_barrier %a1 : tensor<?x131xi8>
  %seed5 = arith.constant 5 : index
  %b0 = call @numbers(%n, %k, %seed5) : (index, index, index) -> tensor<?x?xi8>
  %b1 = tensor.cast %b0 : tensor<?x?xi8> to tensor<128x131xi8>
  %b = util.optimization_barrier %b1 : tensor<128x131xi8>
  %zero = arith.constant 0 : i32
  %empty = tensor.empty(%m) : tensor<?x128xi32>
  %c = linalg.fill ins(%zero : i32) outs(%empty : tensor<?x128xi32>) -> tensor<?x128xi32>
  %product = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<?x131xi8>, tensor<128x131xi8>)
    outs(%c : tensor<?x128xi32>) -> tensor<?x128xi32>
  %seed3 = arith.constant 3 : index
  %d0 = call @numbers(%m, %n, %seed3) : (index, index, index) -> tensor<?x?xi8>
  %d1 = tensor.cast %d0 : tensor<?x?xi8> to tensor<?x128xi8>
  %d2 = arith.extsi %d1 : tensor<?x128xi8> to tensor<?x128xi32>
  %d = util.optimization_barrier %d2 : tensor<?x128xi32>
  %biased = arith.maxsi %product, %d : tensor<?x128xi32>
  %stored = util.optimization_barrier %biased : tensor<?x128xi32>
  %any = tensor.cast %stored : tensor<?x128xi32> to tensor<?x?xi32>
  %sum = call @checksum(%any) : (tensor<?x?xi32>) -> tensor<i32>
  return %sum : tensor<i32>
}
