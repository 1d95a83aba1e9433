// RUN: opt --iree-llvmcpu-lower-executable-target --split-input-file --verify-diagnostics

// expected-error @below {{can split only z into parts, not y}}
func.func private @f() attributes {bad = #iree_codegen.workgroup_mapping<y:1>}

// -----

// expected-error @below {{takes at most three workgroup counts}}
func.func private @f() attributes {bad = #iree_codegen.simple_target<max_workgroup_count = [1, 2, 3, 4]>}

// -----

func.func @f() {
  %to = hal.interface.binding.subspan binding(0) : memref<4x6xindex>
  // expected-error @below {{lacks the mapping #iree_codegen.workgroup_mapping<y>}}
  scf.forall (%i, %j) = (0, 0) to (4, 6) step (1, 2) {
    memref.store %i, %to[%i, %j] : memref<4x6xindex>
  } {mapping = [#iree_codegen.workgroup_mapping<z>, #iree_codegen.workgroup_mapping<x>]}
  return
}

// -----

func.func @f() {
  %to = hal.interface.binding.subspan binding(0) : memref<4x6xindex>
  // expected-error @below {{twice}}
  scf.forall (%i, %j) = (0, 0) to (4, 6) step (1, 2) {
    memref.store %i, %to[%i, %j] : memref<4x6xindex>
  } {mapping = [#iree_codegen.local_mapping<1>, #iree_codegen.local_mapping<1>]}
  return
}

// -----

func.func @f() {
  %to = hal.interface.binding.subspan binding(0) : memref<4x6xindex>
  // expected-error @below {{needs a mapping for each of its 2 counters}}
  scf.forall (%i, %j) = (0, 0) to (4, 6) step (1, 2) {
    memref.store %i, %to[%i, %j] : memref<4x6xindex>
  } {mapping = [#iree_codegen.workgroup_mapping<x>]}
  return
}

// -----

func.func @f() {
  %to = hal.interface.binding.subspan binding(0) : memref<4x6xindex>
  // expected-error @below {{all of one kind}}
  scf.forall (%i, %j) = (0, 0) to (4, 6) step (1, 2) {
    memref.store %i, %to[%i, %j] : memref<4x6xindex>
  } {mapping = [#iree_codegen.workgroup_mapping<x>, #iree_codegen.local_mapping<0>]}
  return
}

// -----

func.func @f() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
  %from = hal.interface.binding.subspan binding(0) : memref<1x8xf32>
  %to = hal.interface.binding.subspan binding(1) : memref<1x8xf32>
  %in = iree_codegen.load_from_buffer %from : memref<1x8xf32> -> tensor<1x8xf32>
  %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"], lowering_config = #iree_codegen.lowering_config<tile_sizes = [[1, 8], [0, 4]]>} outs(%in : tensor<1x8xf32>) {
  ^bb0(%a: f32):
    %b = arith.negf %a : f32
    linalg.yield %b : f32
  } -> tensor<1x8xf32>
  // expected-error @below {{needs 2 axes}}
  tilery.tile offsets [0] sizes [8] at_most [8] {
    iree_codegen.store_to_buffer %out, %to : tensor<1x8xf32> into memref<1x8xf32>
  }
  return
}

// -----

func.func @f() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
  %from = hal.interface.binding.subspan binding(0) : memref<1x8xf32>
  %to = hal.interface.binding.subspan binding(1) : memref<1x8xf32>
  %in = iree_codegen.load_from_buffer %from : memref<1x8xf32> -> tensor<1x8xf32>
  %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"], lowering_config = #iree_codegen.lowering_config<tile_sizes = [[1, 8], [0, 4]]>} outs(%in : tensor<1x8xf32>) {
  ^bb0(%a: f32):
    %b = arith.negf %a : f32
    linalg.yield %b : f32
  } -> tensor<1x8xf32>
  // expected-error @below {{has a size beyond its bound}}
  tilery.tile offsets [0, 0] sizes [1, 8] at_most [1, 4] {
    iree_codegen.store_to_buffer %out, %to : tensor<1x8xf32> into memref<1x8xf32>
  }
  return
}

// -----

hal.executable private @e {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>) {
    hal.executable.export @sized constants(0) bindings(0)
    module {
      func.func @sized() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Default> workgroup_size = [4]>} {
        return
      }
      // expected-error @below {{but another part of its kernel has}}
      func.func @helper() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Default> workgroup_size = [8]>} {
        return
      }
    }
  }
}

// -----

func.func @f(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  // expected-error @below {{has no loops of its own to tile}}
  %y = linalg.softmax {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[2, 0]]>} dimension(1) ins(%x : tensor<4x8xf32>) outs(%x : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

// Sizes that selection has not seen.
func.func @f() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Mmt4dTilingExpert>>} {
  %buffer = hal.interface.binding.subspan binding(0) : memref<1024x1024xf32>
  %to = hal.interface.binding.subspan binding(1) : memref<1024x1024xf32>
  %x = iree_codegen.load_from_buffer %buffer : memref<1024x1024xf32> -> tensor<1024x1024xf32>
  // expected-error @below {{a workgroup's sums and panels need more than 524288 elements}}
  %y = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"], lowering_config = #iree_codegen.lowering_config<tile_sizes = [[0, 0, 0], [0, 0, 0], [4, 8, 1]]>} ins(%x, %x : tensor<1024x1024xf32>, tensor<1024x1024xf32>) outs(%x : tensor<1024x1024xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %more = arith.addf %sum, %product : f32
    linalg.yield %more : f32
  } -> tensor<1024x1024xf32>
  iree_codegen.store_to_buffer %y, %to : tensor<1024x1024xf32> into memref<1024x1024xf32>
  return
}

// -----

func.func @f(%x: tensor<8xui8>) -> tensor<8xui8> {
  // expected-error @below {{floats or signless integers}}
  %y = linalg.copy {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[2], [2]]>} ins(%x : tensor<8xui8>) outs(%x : tensor<8xui8>) -> tensor<8xui8>
  return %y : tensor<8xui8>
}
