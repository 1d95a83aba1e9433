// The smallest product that the default spec takes.
// COMPILE: --target=gfx942 --gpu-default-tuning
// HOLDS: workgroup_size = [512 : index

#transposed = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
#same = affine_map<(i, j) -> (i, j)>

// (i i / 13 + 3 j + i j + seed) mod 8 - 3.
func.func private @numbers(%rows: index, %columns: index, %seed: index) -> tensor<?x?xf16> {
  %empty = tensor.empty(%rows, %columns) : tensor<?x?xf16>
  %0 = linalg.generic {indexing_maps = [#same], iterator_types = ["parallel", "parallel"]} outs(%empty : tensor<?x?xf16>) {
  ^bb0(%out: f16):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %ii = arith.muli %i, %i : index
    %ij = arith.muli %i, %j : index
    %number = affine.apply affine_map<(ii, j, ij, seed) -> ((ii floordiv 13 + 3 * j + ij + seed) mod 8 - 3)>(%ii, %j, %ij, %seed)
    %word = arith.index_cast %number : index to i32
    %half = arith.sitofp %word : i32 to f16
    linalg.yield %half : f16
  } -> tensor<?x?xf16>
  return %0 : tensor<?x?xf16>
}

// The sum of each element times (i + 1) (j + 3) + i, wrapped to 32 bits.
func.func private @checksum(%x: tensor<?x?xf32>) -> tensor<i32> {
  %zero = arith.constant dense<0> : tensor<i32>
  %stored = util.optimization_barrier %x : tensor<?x?xf32>
  %0 = linalg.generic {indexing_maps = [#same, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%stored : tensor<?x?xf32>) outs(%zero : tensor<i32>) {
  ^bb0(%element: f32, %sum: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %ij = arith.muli %i, %j : index
    %place = affine.apply affine_map<(i, j, ij) -> (ij + 4 * i + j + 3)>(%i, %j, %ij)
    %weight = arith.index_cast %place : index to i32
    %whole = arith.fptosi %element : f32 to i32
    %term = arith.muli %whole, %weight : i32
    %next = arith.addi %sum, %term : i32
    linalg.yield %next : i32
  } -> tensor<i32>
  return %0 : tensor<i32>
}

// CALL: product --expected_output=i32=-1832965248
func.func @product() -> tensor<i32> {
  %a_rows = arith.constant 4096 : index
  %a_columns = arith.constant 64 : index
  %a_seed = arith.constant 0 : index
  %a_any = call @numbers(%a_rows, %a_columns, %a_seed) : (index, index, index) -> tensor<?x?xf16>
  %a_sized = tensor.cast %a_any : tensor<?x?xf16> to tensor<4096x64xf16>
  %a = util.optimization_barrier %a_sized : tensor<4096x64xf16>
  %b_rows = arith.constant 4096 : index
  %b_columns = arith.constant 64 : index
  %b_seed = arith.constant 5 : index
  %b_any = call @numbers(%b_rows, %b_columns, %b_seed) : (index, index, index) -> tensor<?x?xf16>
  %b_sized = tensor.cast %b_any : tensor<?x?xf16> to tensor<4096x64xf16>
  %b = util.optimization_barrier %b_sized : tensor<4096x64xf16>
  %zeros = arith.constant dense<0.0> : tensor<4096x4096xf32>
  %product = linalg.matmul indexing_maps = #transposed
    ins(%a, %b : tensor<4096x64xf16>, tensor<4096x64xf16>) outs(%zeros : tensor<4096x4096xf32>) -> tensor<4096x4096xf32>
  %any = tensor.cast %product : tensor<4096x4096xf32> to tensor<?x?xf32>
  %sum = call @checksum(%any) : (tensor<?x?xf32>) -> tensor<i32>
  return %sum : tensor<i32>
}
