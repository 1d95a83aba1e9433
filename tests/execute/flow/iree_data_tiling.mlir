// A product as IREE's phase `flow` leaves one under data tiling.
// COMPILE: --compile-from=flow
#left = #iree_encoding.encoding<operand_index = 0 : index, op_type = matmul, element_types = [f32, f32, f32]>
#right = #iree_encoding.encoding<operand_index = 1 : index, op_type = matmul, element_types = [f32, f32, f32]>
#sum = #iree_encoding.encoding<operand_index = 2 : index, op_type = matmul, element_types = [f32, f32, f32]>

util.global private @weights : tensor<2x1xf32, #right>
util.initializer {
  %plain = arith.constant dense<[[10.0], [1.0]]> : tensor<2x1xf32>
  %encoded = flow.tensor.encode %plain : tensor<2x1xf32> -> tensor<2x1xf32, #right>
  util.global.store %encoded, @weights : tensor<2x1xf32, #right>
  util.return
}

// CALL: product --input="2x2xf32=1 2 3 4" --expected_output="2x1xf32=12 34"
util.func public @product(%x: tensor<2x2xf32>) -> tensor<2x1xf32> {
  %lhs = flow.tensor.encode %x : tensor<2x2xf32> -> tensor<2x2xf32, #left>
  %rhs = util.global.load immutable @weights : tensor<2x1xf32, #right>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<2x1xf32, #sum>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x1xf32, #sum>) -> tensor<2x1xf32, #sum>
  %sums = linalg.matmul ins(%lhs, %rhs : tensor<2x2xf32, #left>, tensor<2x1xf32, #right>) outs(%zeros : tensor<2x1xf32, #sum>) -> tensor<2x1xf32, #sum>
  %result = iree_encoding.unset_encoding %sums : tensor<2x1xf32, #sum> -> tensor<2x1xf32>
  util.return %result : tensor<2x1xf32>
}
