// Two dispatches that are submitted apart, with a constant, a scalar and a dynamic size.

// CALL: main --input="2x3xf32=1 2 3 4 5 6" --input=2 --expected_output="2x3xf32=8 16 24 17 34 51"
// CALL: main --input="0x3xf32=" --input=2 --expected_output="0x3xf32="
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>
func.func @main(%x: tensor<?x3xf32>, %bias: f32) -> tensor<?x3xf32> {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x3xf32>
  %weights = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %empty = tensor.empty(%rows) : tensor<?xf32>
  %start = linalg.fill ins(%bias : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %sums = linalg.generic {indexing_maps = [#all, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<?x3xf32>) outs(%start : tensor<?xf32>) {
  ^bb0(%element: f32, %sum: f32):
    %next = arith.addf %sum, %element : f32
    linalg.yield %next : f32
  } -> tensor<?xf32> loc("sum")
  %kept = util.optimization_barrier %sums : tensor<?xf32>
  %result = linalg.generic {indexing_maps = [#row, #column, #all], iterator_types = ["parallel", "parallel"]}
      ins(%kept, %weights : tensor<?xf32>, tensor<3xf32>) outs(%x : tensor<?x3xf32>) {
  ^bb0(%sum: f32, %weight: f32, %unused: f32):
    %product = arith.mulf %sum, %weight : f32
    linalg.yield %product : f32
  } -> tensor<?x3xf32> loc("spread")
  return %result : tensor<?x3xf32>
}
