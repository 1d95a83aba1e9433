// RUN: opt --iree-codegen-materialize-vector-tile-sizes

// A whole vector, a short one, a masked one, and one whose lanes are stated.
func.func @tiles(%left: index) attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
  %from = hal.interface.binding.subspan binding(0) : memref<1x16xf32>
  %to = hal.interface.binding.subspan binding(1) : memref<1x16xf32>
  %in = iree_codegen.load_from_buffer %from : memref<1x16xf32> -> tensor<1x16xf32>
  %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"], lowering_config = #iree_codegen.lowering_config<tile_sizes = [[1, 16], [0, 4]]>} outs(%in : tensor<1x16xf32>) {
  ^bb0(%a: f32):
    %b = arith.negf %a : f32
    linalg.yield %b : f32
  } -> tensor<1x16xf32>
  tilery.tile offsets [0, 0] sizes [1, 4] at_most [1, 4] {
    iree_codegen.store_to_buffer %out, %to : tensor<1x16xf32> into memref<1x16xf32>
  }
  tilery.tile offsets [0, 4] sizes [1, 3] at_most [1, 3] {
    iree_codegen.store_to_buffer %out, %to : tensor<1x16xf32> into memref<1x16xf32>
  }
  tilery.tile offsets [0, 7] sizes [1, %left] at_most [1, 3] {
    iree_codegen.store_to_buffer %out, %to : tensor<1x16xf32> into memref<1x16xf32>
  }
  tilery.tile offsets [0, 12] sizes [1, 4] at_most [1, 4] {
    iree_codegen.store_to_buffer %out, %to : tensor<1x16xf32> into memref<1x16xf32>
  } {iree_codegen.vector_tile_sizes = array<i64: 1, 2>}
  return
}

// EXPECTED:
// module {
//   func.func @tiles(%arg0: index) attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
//     %0 = hal.interface.binding.subspan binding(0) : memref<1x16xf32>
//     %1 = hal.interface.binding.subspan binding(1) : memref<1x16xf32>
//     %2 = iree_codegen.load_from_buffer %0 : memref<1x16xf32> -> tensor<1x16xf32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%2 : tensor<1x16xf32>) attrs = {iree_codegen.vector_tile_sizes = array<i64: 1, 4>, lowering_config = #iree_codegen.lowering_config<tile_sizes = [[1, 16], [0, 4]]>} {
//     ^bb0(%arg1: f32):
//       %4 = arith.negf %arg1 : f32
//       linalg.yield %4 : f32
//     } -> tensor<1x16xf32>
//     tilery.tile offsets [0, 0] sizes [1, 4] at_most [1, 4] {
//       iree_codegen.store_to_buffer %3, %1 : tensor<1x16xf32> into memref<1x16xf32>
//     } {iree_codegen.vector_tile_sizes = array<i64: 1, 4>}
//     tilery.tile offsets [0, 4] sizes [1, 3] at_most [1, 3] {
//       iree_codegen.store_to_buffer %3, %1 : tensor<1x16xf32> into memref<1x16xf32>
//     } {iree_codegen.vector_tile_sizes = array<i64: 1, 3>}
//     tilery.tile offsets [0, 7] sizes [1, %arg0] at_most [1, 3] {
//       iree_codegen.store_to_buffer %3, %1 : tensor<1x16xf32> into memref<1x16xf32>
//     } {iree_codegen.vector_tile_sizes = array<i64: 1, 4>}
//     tilery.tile offsets [0, 12] sizes [1, 4] at_most [1, 4] {
//       iree_codegen.store_to_buffer %3, %1 : tensor<1x16xf32> into memref<1x16xf32>
//     } {iree_codegen.vector_tile_sizes = array<i64: 1, 2>}
//     return
//   }
// }
