// Memory is made flat while masks and transfers still use a workgroup's sums.

// CALL: before_transfers --input=3x40xf32=1 --input=40x5xf32=2 --input=3x5xf32=3 --expected_output=3x5xf32=83
func.func @before_transfers(%a: tensor<3x40xf32>, %b: tensor<40x5xf32>, %c: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %r = linalg.matmul {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[16, 1, 0]]>,
                      translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<
                        "iree-codegen-generic-vectorization,iree-codegen-expand-strided-metadata">>}
      ins(%a, %b : tensor<3x40xf32>, tensor<40x5xf32>) outs(%c : tensor<3x5xf32>) -> tensor<3x5xf32>
  return %r : tensor<3x5xf32>
}
