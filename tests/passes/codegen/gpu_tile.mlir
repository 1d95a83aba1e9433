// RUN: opt --iree-codegen-gpu-tile --cse

// Threads beyond the end of the last workgroup's tile have nothing to do.
func.func @threads() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [32]>} {
  %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<6x32xf32>>
  %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<6x32xf32>>
  %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [6, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<6x32xf32>> -> tensor<6x32xf32>
  %empty = tensor.empty() : tensor<6x32xf32>
  %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"], lowering_config = #iree_gpu.lowering_config<{workgroup = [4, 32], thread = [1, 4]}>} ins(%in : tensor<6x32xf32>) outs(%empty : tensor<6x32xf32>) {
  ^bb0(%a: f32, %b: f32):
    %c = arith.negf %a : f32
    linalg.yield %c : f32
  } -> tensor<6x32xf32>
  iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0, 0], sizes = [6, 32], strides = [1, 1] : tensor<6x32xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<6x32xf32>>
  return
}

// Each subgroup's tile is split again among its lanes.
func.func @subgroups() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [64] subgroup_size = 32>} {
  %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x64xf32>>
  %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x64xf32>>
  %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [2, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x64xf32>> -> tensor<2x64xf32>
  %empty = tensor.empty() : tensor<2x64xf32>
  %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"], lowering_config = #iree_gpu.lowering_config<{workgroup = [2, 64], subgroup = [1, 0], thread = [0, 2]}>} ins(%in : tensor<2x64xf32>) outs(%empty : tensor<2x64xf32>) {
  ^bb0(%a: f32, %b: f32):
    %c = arith.negf %a : f32
    linalg.yield %c : f32
  } -> tensor<2x64xf32>
  iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0, 0], sizes = [2, 64], strides = [1, 1] : tensor<2x64xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x64xf32>>
  return
}

// The threads of a subgroup share its row, so that tile stays whole.
func.func @rows() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [64] subgroup_size = 32>} {
  %from = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x64xf32>>
  %to = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xf32>>
  %in = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0, 0], sizes = [2, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x64xf32>> -> tensor<2x64xf32>
  %empty = tensor.empty() : tensor<2xf32>
  %zero = arith.constant 0.0 : f32
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<2xf32>) -> tensor<2xf32>
  %out = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"], lowering_config = #iree_gpu.lowering_config<{workgroup = [2, 0], subgroup = [1, 0], thread = [0, 2]}>} ins(%in : tensor<2x64xf32>) outs(%start : tensor<2xf32>) {
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    linalg.yield %c : f32
  } -> tensor<2xf32>
  iree_tensor_ext.dispatch.tensor.store %out, %to, offsets = [0], sizes = [2], strides = [1] : tensor<2xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xf32>>
  return
}

// EXPECTED:
// module {
//   func.func @threads() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [32]>} {
//     %0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<6x32xf32>>
//     %1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<6x32xf32>>
//     %2 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [0, 0], sizes = [6, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<6x32xf32>> -> tensor<6x32xf32>
//     %3 = tensor.empty() : tensor<6x32xf32>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%2 : tensor<6x32xf32>) outs(%3 : tensor<6x32xf32>) attrs = {lowering_config = #iree_gpu.lowering_config<{thread = [1, 4], workgroup = [4, 32]}>} {
//     ^bb0(%arg0: f32, %arg1: f32):
//       %5 = arith.negf %arg0 : f32
//       linalg.yield %5 : f32
//     } -> tensor<6x32xf32>
//     scf.forall (%arg2) = (0) to (2) step (1) {
//       %c2 = arith.constant 2 : index
//       %c-2 = arith.constant -2 : index
//       %6 = arith.muli %arg2, %c-2 : index
//       %c3 = arith.constant 3 : index
//       %7 = arith.addi %6, %c3 : index
//       %8 = arith.minsi %c2, %7 : index
//       %c4 = arith.constant 4 : index
//       %9 = arith.muli %arg2, %c4 : index
//       scf.forall (%arg3, %arg4) = (0, 0) to (4, 8) step (1, 1) {
//         %10 = arith.muli %8, %c-2 : index
//         %11 = arith.addi %10, %arg3 : index
//         %c0 = arith.constant 0 : index
//         %12 = arith.cmpi slt, %11, %c0 : index
//         %13 = arith.addi %9, %arg3 : index
//         %14 = arith.muli %arg4, %c4 : index
//         scf.if %12 {
//           tilery.tile offsets [%13, %14] sizes [1, 4] at_most [1, 4] {
//             iree_tensor_ext.dispatch.tensor.store %4, %1, offsets = [0, 0], sizes = [6, 32], strides = [1, 1] : tensor<6x32xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<6x32xf32>>
//           } {tilery.owner = "thread"}
//         } else {
//         }
//         scf.forall.in_parallel {
//         }
//       } {mapping = [#gpu.thread<linear_dim_1>, #gpu.thread<linear_dim_0>]}
//       scf.forall.in_parallel {
//       }
//     } {mapping = [#iree_codegen.workgroup_mapping<x>]}
//     return
//   }
//   func.func @subgroups() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [64] subgroup_size = 32>} {
//     %0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x64xf32>>
//     %1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x64xf32>>
//     %2 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [0, 0], sizes = [2, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x64xf32>> -> tensor<2x64xf32>
//     %3 = tensor.empty() : tensor<2x64xf32>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%2 : tensor<2x64xf32>) outs(%3 : tensor<2x64xf32>) attrs = {lowering_config = #iree_gpu.lowering_config<{subgroup = [1, 0], thread = [0, 2], workgroup = [2, 64]}>} {
//     ^bb0(%arg0: f32, %arg1: f32):
//       %5 = arith.negf %arg0 : f32
//       linalg.yield %5 : f32
//     } -> tensor<2x64xf32>
//     scf.forall (%arg2) = (0) to (1) step (1) {
//       scf.forall (%arg3) = (0) to (2) step (1) {
//         scf.forall (%arg4) = (0) to (32) step (1) {
//           %c2 = arith.constant 2 : index
//           %6 = arith.muli %arg4, %c2 : index
//           tilery.tile offsets [%arg3, %6] sizes [1, 2] at_most [1, 2] {
//             iree_tensor_ext.dispatch.tensor.store %4, %1, offsets = [0, 0], sizes = [2, 64], strides = [1, 1] : tensor<2x64xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x64xf32>>
//           } {tilery.owner = "thread"}
//           scf.forall.in_parallel {
//           }
//         } {mapping = [#gpu.thread<linear_dim_0>]}
//         scf.forall.in_parallel {
//         }
//       } {mapping = [#gpu.warp<linear_dim_0>]}
//       scf.forall.in_parallel {
//       }
//     } {mapping = [#iree_codegen.workgroup_mapping<x>]}
//     return
//   }
//   func.func @rows() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<VectorDistribute> workgroup_size = [64] subgroup_size = 32>} {
//     %0 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x64xf32>>
//     %1 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xf32>>
//     %2 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [0, 0], sizes = [2, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x64xf32>> -> tensor<2x64xf32>
//     %3 = tensor.empty() : tensor<2xf32>
//     %cst = arith.constant 0.0 : f32
//     %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<2xf32>) -> tensor<2xf32>
//     %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%2 : tensor<2x64xf32>) outs(%4 : tensor<2xf32>) attrs = {lowering_config = #iree_gpu.lowering_config<{subgroup = [1, 0], thread = [0, 2], workgroup = [2, 0]}>} {
//     ^bb0(%arg2: f32, %arg3: f32):
//       %6 = arith.addf %arg2, %arg3 : f32
//       linalg.yield %6 : f32
//     } -> tensor<2xf32>
//     scf.forall (%arg4) = (0) to (1) step (1) {
//       scf.forall (%arg5) = (0) to (2) step (1) {
//         tilery.tile offsets [%arg5] sizes [1] at_most [1] {
//           iree_tensor_ext.dispatch.tensor.store %5, %1, offsets = [0], sizes = [2], strides = [1] : tensor<2xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xf32>>
//         } {tilery.owner = "subgroup"}
//         scf.forall.in_parallel {
//         }
//       } {mapping = [#gpu.warp<linear_dim_0>]}
//       scf.forall.in_parallel {
//       }
//     } {mapping = [#iree_codegen.workgroup_mapping<x>]}
//     return
//   }
// }
