// RUN: opt --iree-codegen-tile-and-distribute-to-workgroups-using-forall-op --cse

// The last workgroup along the rows has one.
func.func @ragged() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
  %from = hal.interface.binding.subspan binding(0) : memref<5x16xf32>
  %to = hal.interface.binding.subspan binding(1) : memref<5x16xf32>
  %in = iree_codegen.load_from_buffer %from : memref<5x16xf32> -> tensor<5x16xf32>
  %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"], lowering_config = #iree_codegen.lowering_config<tile_sizes = [[2, 8], [0, 4]]>} outs(%in : tensor<5x16xf32>) {
  ^bb0(%a: f32):
    %b = arith.negf %a : f32
    linalg.yield %b : f32
  } -> tensor<5x16xf32>
  iree_codegen.store_to_buffer %out, %to : tensor<5x16xf32> into memref<5x16xf32>
  return
}

// The rows vary fastest.
func.func @interchanged() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
  %from = hal.interface.binding.subspan binding(0) : memref<4x24xf32>
  %to = hal.interface.binding.subspan binding(1) : memref<4x24xf32>
  %in = iree_codegen.load_from_buffer %from : memref<4x24xf32> -> tensor<4x24xf32>
  %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"], lowering_config = #iree_codegen.lowering_config<tile_sizes = [{sizes = [2, 8], interchange = [1, 0]}, [0, 4]]>} outs(%in : tensor<4x24xf32>) {
  ^bb0(%a: f32):
    %b = arith.negf %a : f32
    linalg.yield %b : f32
  } -> tensor<4x24xf32>
  iree_codegen.store_to_buffer %out, %to : tensor<4x24xf32> into memref<4x24xf32>
  return
}

// EXPECTED:
// module {
//   func.func @ragged() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
//     %0 = hal.interface.binding.subspan binding(0) : memref<5x16xf32>
//     %1 = hal.interface.binding.subspan binding(1) : memref<5x16xf32>
//     %2 = iree_codegen.load_from_buffer %0 : memref<5x16xf32> -> tensor<5x16xf32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%2 : tensor<5x16xf32>) attrs = {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[2, 8], [0, 4]]>} {
//     ^bb0(%arg0: f32):
//       %4 = arith.negf %arg0 : f32
//       linalg.yield %4 : f32
//     } -> tensor<5x16xf32>
//     scf.forall (%arg1, %arg2) = (0, 0) to (3, 2) step (1, 1) {
//       %c2 = arith.constant 2 : index
//       %c-2 = arith.constant -2 : index
//       %5 = arith.muli %arg1, %c-2 : index
//       %c5 = arith.constant 5 : index
//       %6 = arith.addi %5, %c5 : index
//       %7 = arith.minsi %c2, %6 : index
//       %8 = arith.muli %arg1, %c2 : index
//       %c8 = arith.constant 8 : index
//       %9 = arith.muli %arg2, %c8 : index
//       tilery.tile offsets [%8, %9] sizes [%7, 8] at_most [2, 8] {
//         iree_codegen.store_to_buffer %3, %1 : tensor<5x16xf32> into memref<5x16xf32>
//       }
//       scf.forall.in_parallel {
//       }
//     } {mapping = [#iree_codegen.workgroup_mapping<y>, #iree_codegen.workgroup_mapping<x>]}
//     return
//   }
//   func.func @interchanged() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>} {
//     %0 = hal.interface.binding.subspan binding(0) : memref<4x24xf32>
//     %1 = hal.interface.binding.subspan binding(1) : memref<4x24xf32>
//     %2 = iree_codegen.load_from_buffer %0 : memref<4x24xf32> -> tensor<4x24xf32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%2 : tensor<4x24xf32>) attrs = {lowering_config = #iree_codegen.lowering_config<tile_sizes = [{sizes = [2, 8], interchange = [1, 0]}, [0, 4]]>} {
//     ^bb0(%arg0: f32):
//       %4 = arith.negf %arg0 : f32
//       linalg.yield %4 : f32
//     } -> tensor<4x24xf32>
//     scf.forall (%arg1, %arg2) = (0, 0) to (3, 2) step (1, 1) {
//       %c2 = arith.constant 2 : index
//       %5 = arith.muli %arg2, %c2 : index
//       %c8 = arith.constant 8 : index
//       %6 = arith.muli %arg1, %c8 : index
//       tilery.tile offsets [%5, %6] sizes [2, 8] at_most [2, 8] {
//         iree_codegen.store_to_buffer %3, %1 : tensor<4x24xf32> into memref<4x24xf32>
//       }
//       scf.forall.in_parallel {
//       }
//     } {mapping = [#iree_codegen.workgroup_mapping<y>, #iree_codegen.workgroup_mapping<x>]}
//     return
//   }
// }
