// Variants for sizes that are nothing, or more than any memory holds.

// CALL: no_columns --input=3x8xf32=1 --input=8x5xf32=2 --input=3x5xf32=3 --expected_output=3x5xf32=19
func.func @no_columns(%a: tensor<3x8xf32>, %b: tensor<8x?xf32>, %c: tensor<3x?xf32>) -> tensor<3x?xf32> {
  %r = linalg.matmul {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[2, 16, 0]]>,
                      iree_codegen.specialization_ranges = #util<int.assumption.multi_array[[<>, <umin = 0, umax = 0>, <>]]>}
      ins(%a, %b : tensor<3x8xf32>, tensor<8x?xf32>) outs(%c : tensor<3x?xf32>) -> tensor<3x?xf32>
  return %r : tensor<3x?xf32>
}

// CALL: most_columns --input=3x8xf32=1 --input=8x5xf32=2 --input=3x5xf32=3 --expected_output=3x5xf32=19
func.func @most_columns(%a: tensor<3x8xf32>, %b: tensor<8x?xf32>, %c: tensor<3x?xf32>) -> tensor<3x?xf32> {
  %r = linalg.matmul {iree_codegen.specialization_ranges = #util<int.assumption.multi_array[[<>, <umin = 9223372036854775807, udiv = 9223372036854775807>, <>]]>}
      ins(%a, %b : tensor<3x8xf32>, tensor<8x?xf32>) outs(%c : tensor<3x?xf32>) -> tensor<3x?xf32>
  return %r : tensor<3x?xf32>
}
