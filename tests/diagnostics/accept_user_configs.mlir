// RUN: opt --tilery-accept-user-configs --split-input-file --verify-diagnostics
// expected-error @below {{drives no kernel}}
func.func @host(%x: tensor<20xf32>) attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
  return
}

// -----

func.func @f(%x: tensor<20xf32>) {
  // expected-error @below {{drives no kernel}}
  %0 = arith.negf %x {compilation_info = #iree_codegen.compilation_info<lowering_config = <tile_sizes = [[8], [4]]>, translation_info = <pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>>} : tensor<20xf32>
  return
}

// -----

func.func @f(%x: tensor<20xcomplex<f32>>) {
  // expected-error @below {{split into parts}}
  %0 = linalg.copy {compilation_info = #iree_codegen.compilation_info<lowering_config = <tile_sizes = [[8], [4]]>, translation_info = <pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>>} ins(%x : tensor<20xcomplex<f32>>) outs(%x : tensor<20xcomplex<f32>>) -> tensor<20xcomplex<f32>>
  return
}
