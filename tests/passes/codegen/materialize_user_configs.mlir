// RUN: opt --iree-codegen-materialize-user-configs

func.func @whole(%x: tensor<20xf32>) {
  %0 = linalg.negf {compilation_info = #iree_codegen.compilation_info<lowering_config = <tile_sizes = [[8], [4]]>, translation_info = <pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>>} ins(%x : tensor<20xf32>) outs(%x : tensor<20xf32>) -> tensor<20xf32>
  return
}

// What speaks of the kernel moves to its function.
func.func @parts(%x: tensor<20xf32>) {
  %0 = linalg.negf {translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline>, iree_codegen.denormal_fp_math_f32 = #iree_codegen.denormal_fp_math<none>} ins(%x : tensor<20xf32>) outs(%x : tensor<20xf32>) -> tensor<20xf32>
  return
}

// EXPECTED:
// module {
//   func.func @whole(%arg0: tensor<20xf32>) attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
//     %0 = linalg.negf {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[8], [4]]>} ins(%arg0 : tensor<20xf32>) outs(%arg0 : tensor<20xf32>) -> tensor<20xf32>
//     return
//   }
//   func.func @parts(%arg0: tensor<20xf32>) attributes {iree_codegen.denormal_fp_math_f32 = #iree_codegen.denormal_fp_math<none>, translation_info = #iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline>} {
//     %0 = linalg.negf ins(%arg0 : tensor<20xf32>) outs(%arg0 : tensor<20xf32>) -> tensor<20xf32>
//     return
//   }
// }
