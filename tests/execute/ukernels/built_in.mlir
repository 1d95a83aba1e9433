// COMPILE: --iree-llvmcpu-enable-ukernels=all
// COMPILE: --target=vmvx

// CALL: matmul --input=70 --input=131 --input=9 --expected_output=i32=0
// CALL: matmul --input=1 --input=1 --input=1 --expected_output=i32=0
// CALL: matmul --input=5 --input=3 --input=0 --expected_output=i32=0
func.func @matmul(%m: index, %n: index, %k: index) -> tensor<i32> {
  %a = call @numbers(%m, %k) : (index, index) -> tensor<?x?xf32>
  %b = call @numbers(%k, %n) : (index, index) -> tensor<?x?xf32>
  %c = call @numbers(%m, %n) : (index, index) -> tensor<?x?xf32>
  %sums = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %fused = arith.mulf %sums, %c : tensor<?x?xf32>
  %found = util.optimization_barrier %fused : tensor<?x?xf32>
  // No microkernel takes a transposed factor.
  %empty = tensor.empty(%n, %k) : tensor<?x?xf32>
  %turned = linalg.transpose ins(%b : tensor<?x?xf32>) outs(%empty : tensor<?x?xf32>) permutation = [1, 0]
  %hidden = util.optimization_barrier %turned : tensor<?x?xf32>
  %plain = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %hidden : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %wanted = arith.mulf %plain, %c : tensor<?x?xf32>
  %count = call @count_differences(%found, %wanted) : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<i32>
  return %count : tensor<i32>
}

// CALL: bytes --input="2x2x3xi8=-7 3 65 115 -120 -92 82 114 -65 -49 94 -20" --input="2x3x2xi8=-59 83 -63 -24 36 12 -107 -121 93 64 86 9" --input="2x2x2xi32=3 -2 0 3 -3 -2 -3 0" --expected_output="2x2x2xi32=2567 125 -2537 11324 -3765 -3213 12262 11765"
func.func @bytes(%a: tensor<2x2x3xi8>, %b: tensor<2x3x2xi8>, %c: tensor<2x2x2xi32>) -> tensor<2x2x2xi32> {
  %sums = linalg.batch_matmul ins(%a, %b : tensor<2x2x3xi8>, tensor<2x3x2xi8>) outs(%c : tensor<2x2x2xi32>) -> tensor<2x2x2xi32>
  return %sums : tensor<2x2x2xi32>
}

// CALL: packed --input="2x2x2x2xf32=4 -3 -1 -1 4 -3 0 -2 -4 2 -4 -2 0 0 -3 4" --input="1x2x4x2xf32=2 4 -4 2 -2 0 4 -2 2 -3 -2 4 -1 0 -2 -3" --input="2x1x2x4xf32=-1 1 0 2 -1 1 2 4 -1 -4 2 0 3 0 -1 -4" --expected_output="2x1x2x4xf32=12 -41 -12 25 -1 -5 4 8 -1 16 10 -20 -31 34 10 -22"
func.func @packed(%a: tensor<?x?x2x2xf32>, %b: tensor<?x?x4x2xf32>, %c: tensor<?x?x2x4xf32>) -> tensor<?x?x2x4xf32> {
  %sums = linalg.mmt4d ins(%a, %b : tensor<?x?x2x2xf32>, tensor<?x?x4x2xf32>) outs(%c : tensor<?x?x2x4xf32>) -> tensor<?x?x2x4xf32>
  return %sums : tensor<?x?x2x4xf32>
}

// CALL: halves --input="2x1x2x2x1xf16=0 1 2 3 -3 1 3 -2" --input="2x2x2x3x1xf16=-1 3 1 0 2 0 4 2 -4 -3 0 3 -4 2 2 3 3 -3 0 3 -1 -3 0 -4" --input="2x1x2x2x3xf32=-3 3 2 3 3 3 -2 0 1 -2 4 -4 3 1 -2 2 -1 3 4 -2 0 -3 2 1" --expected_output="2x1x2x2x3xf32=-3 7 2 2 12 4 -8 0 7 -7 6 1 24 4 -17 -8 -5 11 -5 -11 -9 3 5 8"
func.func @halves(%a: tensor<2x1x2x2x1xf16>, %b: tensor<2x2x2x3x1xf16>, %c: tensor<2x1x2x2x3xf32>) -> tensor<2x1x2x2x3xf32> {
  %sums = linalg.batch_mmt4d ins(%a, %b : tensor<2x1x2x2x1xf16>, tensor<2x2x2x3x1xf16>) outs(%c : tensor<2x1x2x2x3xf32>) -> tensor<2x1x2x2x3xf32>
  return %sums : tensor<2x1x2x2x3xf32>
}

// Small whole numbers, so that every order of summing gives the same result.
func.func private @numbers(%rows: index, %columns: index) -> tensor<?x?xf32> {
  %empty = tensor.empty(%rows, %columns) : tensor<?x?xf32>
  %numbers = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%empty : tensor<?x?xf32>) {
  ^bb0(%unused: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %mixed = affine.apply affine_map<(i, j) -> ((i * 7 + j * 3 + (i + j) floordiv 5) mod 11 - 5)>(%i, %j)
    %integer = arith.index_cast %mixed : index to i32
    %number = arith.sitofp %integer : i32 to f32
    linalg.yield %number : f32
  } -> tensor<?x?xf32>
  %hidden = util.optimization_barrier %numbers : tensor<?x?xf32>
  return %hidden : tensor<?x?xf32>
}

func.func private @count_differences(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<i32> {
  %none = arith.constant dense<0> : tensor<i32>
  %count = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]} ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%none : tensor<i32>) {
  ^bb0(%x: f32, %y: f32, %sum: i32):
    %differs = arith.cmpf une, %x, %y : f32
    %one = arith.extui %differs : i1 to i32
    %next = arith.addi %sum, %one : i32
    linalg.yield %next : i32
  } -> tensor<i32>
  return %count : tensor<i32>
}
