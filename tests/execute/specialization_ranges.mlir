// CALL: product --input="1x2xf32=1 2" --expected_output="1x3xf32=9 12 15"
// CALL: product --input="2x2xf32=1 2 0 1" --expected_output="2x3xf32=9 12 15 4 5 6"
// CALL: product --input="4x2xf32=1 2 0 1 1 0 2 2" --expected_output="4x3xf32=9 12 15 4 5 6 1 2 3 10 14 18"
// CALL: product --input="5x2xf32=1 2 0 1 1 0 2 2 0 0" --expected_output="5x3xf32=9 12 15 4 5 6 1 2 3 10 14 18 0 0 0"
// CALL: sums --input="2x2xi32=1 2 3 4" --expected_output="2xi32=3 7"
// CALL: sums --input="3x32xi32=2" --expected_output="3xi32=64"
// CALL: sums --input="3x33xi32=2" --expected_output="3xi32=66"
// CALL: sums --input="3x0xi32=" --expected_output="3xi32=0"

func.func @product(%x: tensor<?x2xf32>) -> tensor<?x3xf32> {
  %first = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %weights = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %rows = tensor.dim %x, %first : tensor<?x2xf32>
  %empty = tensor.empty(%rows) : tensor<?x3xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x3xf32>) -> tensor<?x3xf32>
  %y = linalg.matmul {iree_codegen.specialization_ranges = #util<int.assumption.multi_array[
        [<umin = 1, umax = 1>, <>, <>], [<umax = 2>, <>, <>], [<udiv = 4>, <>, <>]]>}
      ins(%x, %weights : tensor<?x2xf32>, tensor<2x3xf32>) outs(%zeros : tensor<?x3xf32>) -> tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}

func.func @sums(%x: tensor<?x?xi32>) -> tensor<?xi32> {
  %first = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %rows = tensor.dim %x, %first : tensor<?x?xi32>
  %empty = tensor.empty(%rows) : tensor<?xi32>
  %zeros = linalg.fill ins(%zero : i32) outs(%empty : tensor<?xi32>) -> tensor<?xi32>
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<?x?xi32>) outs(%zeros : tensor<?xi32>)
      attrs = {iree_codegen.specialization_ranges = #util<int.assumption.multi_array[
        [<umin = 2, umax = 2>, <umin = 2, umax = 2>], [<>, <udiv = 32>]]>} {
  ^bb0(%element: i32, %sum: i32):
    %next = arith.addi %sum, %element : i32
    linalg.yield %next : i32
  } -> tensor<?xi32>
  return %y : tensor<?xi32>
}
