// RUN: opt --iree-codegen-strip-compilation-info

func.func @configured(%x: tensor<20xf32>) attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
  %0 = linalg.negf {compilation_info = #iree_codegen.compilation_info<lowering_config = <tile_sizes = [[8], [4]]>, translation_info = <pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>>} ins(%x : tensor<20xf32>) outs(%x : tensor<20xf32>) -> tensor<20xf32>
  %1 = linalg.negf {lowering_config = #iree_cpu.lowering_config<distribution = [8]>, note} ins(%x : tensor<20xf32>) outs(%x : tensor<20xf32>) -> tensor<20xf32>
  return
}

// EXPECTED:
// module {
//   func.func @configured(%arg0: tensor<20xf32>) {
//     %0 = linalg.negf ins(%arg0 : tensor<20xf32>) outs(%arg0 : tensor<20xf32>) -> tensor<20xf32>
//     %2 = linalg.negf {note} ins(%arg0 : tensor<20xf32>) outs(%arg0 : tensor<20xf32>) -> tensor<20xf32>
//     return
//   }
// }
