// RUN: opt --iree-llvmcpu-tile --cse

// Two whole vectors in each row, and three elements over.
func.func @rows() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
  %from = hal.interface.binding.subspan binding(0) : memref<2x11xf32>
  %to = hal.interface.binding.subspan binding(1) : memref<2x11xf32>
  %in = iree_codegen.load_from_buffer %from : memref<2x11xf32> -> tensor<2x11xf32>
  %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"], lowering_config = #iree_codegen.lowering_config<tile_sizes = [[2, 11], [0, 4]]>} outs(%in : tensor<2x11xf32>) {
  ^bb0(%a: f32):
    %b = arith.negf %a : f32
    linalg.yield %b : f32
  } -> tensor<2x11xf32>
  tilery.tile offsets [0, 0] sizes [2, 11] at_most [2, 11] {
    iree_codegen.store_to_buffer %out, %to : tensor<2x11xf32> into memref<2x11xf32>
  }
  return
}

// The loop that no workgroup shares is inside the one on vectors, so it stays in the tile.
func.func @columns() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
  %from = hal.interface.binding.subspan binding(0) : memref<3x8xf32>
  %to = hal.interface.binding.subspan binding(1) : memref<3x8xf32>
  %in = iree_codegen.load_from_buffer %from : memref<3x8xf32> -> tensor<3x8xf32>
  %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"], lowering_config = #iree_codegen.lowering_config<tile_sizes = [[0, 8], [0, 4]]>} outs(%in : tensor<3x8xf32>) {
  ^bb0(%a: f32):
    %b = arith.negf %a : f32
    linalg.yield %b : f32
  } -> tensor<3x8xf32>
  tilery.tile offsets [0, 0] sizes [3, 8] at_most [3, 8] {
    iree_codegen.store_to_buffer %out, %to : tensor<3x8xf32> into memref<3x8xf32>
  }
  return
}

// EXPECTED:
// module {
//   func.func @rows() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
//     %0 = hal.interface.binding.subspan binding(0) : memref<2x11xf32>
//     %1 = hal.interface.binding.subspan binding(1) : memref<2x11xf32>
//     %2 = iree_codegen.load_from_buffer %0 : memref<2x11xf32> -> tensor<2x11xf32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%2 : tensor<2x11xf32>) attrs = {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[2, 11], [0, 4]]>} {
//     ^bb0(%arg0: f32):
//       %4 = arith.negf %arg0 : f32
//       linalg.yield %4 : f32
//     } -> tensor<2x11xf32>
//     %c0 = arith.constant 0 : index
//     %c2 = arith.constant 2 : index
//     %c1 = arith.constant 1 : index
//     %c4 = arith.constant 4 : index
//     scf.for %arg1 = %c0 to %c2 step %c1 {
//       scf.for %arg2 = %c0 to %c2 step %c1 {
//         %5 = arith.muli %arg2, %c4 : index
//         tilery.tile offsets [%arg1, %5] sizes [1, 4] at_most [1, 4] {
//           iree_codegen.store_to_buffer %3, %1 : tensor<2x11xf32> into memref<2x11xf32>
//         }
//       }
//       tilery.tile offsets [%arg1, 8] sizes [1, 3] at_most [1, 3] {
//         iree_codegen.store_to_buffer %3, %1 : tensor<2x11xf32> into memref<2x11xf32>
//       }
//     }
//     return
//   }
//   func.func @columns() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
//     %0 = hal.interface.binding.subspan binding(0) : memref<3x8xf32>
//     %1 = hal.interface.binding.subspan binding(1) : memref<3x8xf32>
//     %2 = iree_codegen.load_from_buffer %0 : memref<3x8xf32> -> tensor<3x8xf32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%2 : tensor<3x8xf32>) attrs = {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[0, 8], [0, 4]]>} {
//     ^bb0(%arg0: f32):
//       %4 = arith.negf %arg0 : f32
//       linalg.yield %4 : f32
//     } -> tensor<3x8xf32>
//     %c0 = arith.constant 0 : index
//     %c2 = arith.constant 2 : index
//     %c1 = arith.constant 1 : index
//     %c4 = arith.constant 4 : index
//     scf.for %arg1 = %c0 to %c2 step %c1 {
//       %5 = arith.muli %arg1, %c4 : index
//       tilery.tile offsets [0, %5] sizes [3, 4] at_most [3, 4] {
//         iree_codegen.store_to_buffer %3, %1 : tensor<3x8xf32> into memref<3x8xf32>
//       }
//     }
//     return
//   }
// }
