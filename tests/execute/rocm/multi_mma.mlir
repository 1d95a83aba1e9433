// Products of bytes by the microkernel in LLVM IR, in layouts of one to four subgroups.
// COMPILE: --target=gfx942 --gpu-ukernels=multi_mma
// HOLDS: call @iree_uk_amdgpu_multi_mma_mfma_i32_16x16x32_i8(
// HOLDS: vm.import.module = "rocm"
// COMPILE: --target=gfx950 --gpu-ukernels=all
// HOLDS: call @iree_uk_amdgpu_multi_mma_mfma_i32_16x16x32_i8(
// HOLDS: vm.import.module = "rocm"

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

// CALL: small --expected_output=i32=138594
func.func @small() -> tensor<i32> {
  %m = arith.constant 17 : index
  %n = arith.constant 20 : index
  %k = arith.constant 16 : index
  %seed0 = arith.constant 0 : index
  %a0 = call @numbers(%m, %k, %seed0) : (index, index, index) -> tensor<?x?xi8>
  %a1 = tensor.cast %a0 : tensor<?x?xi8> to tensor<17x16xi8>
  %a = util.optimization_barrier %a1 : tensor<17x16xi8>
  %seed5 = arith.constant 5 : index
  %b0 = call @numbers(%k, %n, %seed5) : (index, index, index) -> tensor<?x?xi8>
  %b1 = tensor.cast %b0 : tensor<?x?xi8> to tensor<16x20xi8>
  %b = util.optimization_barrier %b1 : tensor<16x20xi8>
  %zero = arith.constant 0 : i32
  %empty = tensor.empty() : tensor<17x20xi32>
  %c = linalg.fill ins(%zero : i32) outs(%empty : tensor<17x20xi32>) -> tensor<17x20xi32>
  %product = linalg.matmul ins(%a, %b : tensor<17x16xi8>, tensor<16x20xi8>)
    outs(%c : tensor<17x20xi32>) -> tensor<17x20xi32>
  %stored = util.optimization_barrier %product : tensor<17x20xi32>
  %any = tensor.cast %stored : tensor<17x20xi32> to tensor<?x?xi32>
  %sum = call @checksum(%any) : (tensor<?x?xi32>) -> tensor<i32>
  return %sum : tensor<i32>
}

// CALL: oblong --expected_output=i32=-7891066
func.func @oblong() -> tensor<i32> {
  %m = arith.constant 70 : index
  %n = arith.constant 40 : index
  %k = arith.constant 130 : index
  %seed0 = arith.constant 0 : index
  %a0 = call @numbers(%m, %k, %seed0) : (index, index, index) -> tensor<?x?xi8>
  %a1 = tensor.cast %a0 : tensor<?x?xi8> to tensor<70x130xi8>
  %a = util.optimization_barrier %a1 : tensor<70x130xi8>
  %seed5 = arith.constant 5 : index
  %b0 = call @numbers(%n, %k, %seed5) : (index, index, index) -> tensor<?x?xi8>
  %b1 = tensor.cast %b0 : tensor<?x?xi8> to tensor<40x130xi8>
  %b = util.optimization_barrier %b1 : tensor<40x130xi8>
  %seed9 = arith.constant 9 : index
  %c0 = call @numbers(%m, %n, %seed9) : (index, index, index) -> tensor<?x?xi8>
  %c1 = tensor.cast %c0 : tensor<?x?xi8> to tensor<70x40xi8>
  %c2 = arith.extsi %c1 : tensor<70x40xi8> to tensor<70x40xi32>
  %c = util.optimization_barrier %c2 : tensor<70x40xi32>
  %product = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<70x130xi8>, tensor<40x130xi8>)
    outs(%c : tensor<70x40xi32>) -> tensor<70x40xi32>
  %stored = util.optimization_barrier %product : tensor<70x40xi32>
  %any = tensor.cast %stored : tensor<70x40xi32> to tensor<?x?xi32>
  %sum = call @checksum(%any) : (tensor<?x?xi32>) -> tensor<i32>
  return %sum : tensor<i32>
}

// CALL: dynamic --input=130 --input=9 --input=65 --expected_output=i32=7177911
// CALL: dynamic --input=2 --input=3 --input=0 --expected_output=i32=276
func.func @dynamic(%m: index, %n: index, %k: index) -> tensor<i32> {
  %seed0 = arith.constant 0 : index
  %a0 = call @numbers(%m, %k, %seed0) : (index, index, index) -> tensor<?x?xi8>
  %a = util.optimization_barrier %a0 : tensor<?x?xi8>
  %seed5 = arith.constant 5 : index
  %b0 = call @numbers(%k, %n, %seed5) : (index, index, index) -> tensor<?x?xi8>
  %b = util.optimization_barrier %b0 : tensor<?x?xi8>
  %zero = arith.constant 0 : i32
  %empty = tensor.empty(%m, %n) : tensor<?x?xi32>
  %c = linalg.fill ins(%zero : i32) outs(%empty : tensor<?x?xi32>) -> tensor<?x?xi32>
  %product = linalg.matmul ins(%a, %b : tensor<?x?xi8>, tensor<?x?xi8>)
    outs(%c : tensor<?x?xi32>) -> tensor<?x?xi32>
  %seed3 = arith.constant 3 : index
  %d0 = call @numbers(%m, %n, %seed3) : (index, index, index) -> tensor<?x?xi8>
  %d2 = arith.extsi %d0 : tensor<?x?xi8> to tensor<?x?xi32>
  %d = util.optimization_barrier %d2 : tensor<?x?xi32>
  %biased = arith.maxsi %product, %d : tensor<?x?xi32>
  %stored = util.optimization_barrier %biased : tensor<?x?xi32>
  %sum = call @checksum(%stored) : (tensor<?x?xi32>) -> tensor<i32>
  return %sum : tensor<i32>
}
