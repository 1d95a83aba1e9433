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

// -----

// expected-error @below {{iree_codegen.specialization_ranges has no effect on this 'func.func'}}
func.func @f(%x: tensor<?xf32>) attributes {iree_codegen.specialization_ranges = #util<int.assumption.multi_array[[<udiv = 8>]]>} {
  return
}

// -----

func.func @f(%x: tensor<?xf32>) {
  // expected-error @below {{iree_codegen.target_info has no effect on this 'linalg.copy'}}
  %0 = linalg.copy {iree_codegen.target_info = #iree_codegen.simple_target<max_workgroup_count = [1, 1, 1]>} ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%x: tensor<?xf32>) {
  // expected-error @below {{no pass reads an attribute 'iree_codegen.lowering_config'}}
  %0 = linalg.copy {iree_codegen.lowering_config = #iree_codegen.lowering_config<tile_sizes = [[8]]>} ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%x: tensor<?xf32>) {
  // expected-error @below {{no pass reads an attribute 'specialization_ranges'}}
  %0 = linalg.copy {specialization_ranges = #util<int.assumption.multi_array[[<udiv = 8>]]>} ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) -> tensor<?xf32>
  return
}
