// RUN: opt --iree-llvmcpu-tile --cse

// Two workgroups, three blocks of the reduction, and a low last register tile.
func.func @product(%a: tensor<5x7xf32>, %b: tensor<7x6xf32>) -> tensor<5x6xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<5x6xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<5x6xf32>) -> tensor<5x6xf32>
  %c = linalg.matmul {lowering_config = #iree_cpu.lowering_config<distribution = [5, 4, 0], cache_reduction = [0, 0, 3], vector_common_parallel = [2, 4, 0], vector_reduction = [0, 0, 1]>}
      ins(%a, %b : tensor<5x7xf32>, tensor<7x6xf32>) outs(%zeros : tensor<5x6xf32>) -> tensor<5x6xf32>
  return %c : tensor<5x6xf32>
}

// EXPECTED:
// module {
//   func.func @product(%arg0: tensor<5x7xf32>, %arg1: tensor<7x6xf32>) -> tensor<5x6xf32> {
//     %cst = arith.constant 0.0 : f32
//     %0 = memref.alloc() : memref<5x7xf32>
//     bufferization.materialize_in_destination %arg0 in writable %0 : (tensor<5x7xf32>, memref<5x7xf32>) -> ()
//     %1 = memref.alloc() : memref<7x6xf32>
//     bufferization.materialize_in_destination %arg1 in writable %1 : (tensor<7x6xf32>, memref<7x6xf32>) -> ()
//     %2 = memref.alloc() : memref<5x6xf32>
//     scf.execute_region {
//       %3 = iree_codegen.load_from_buffer %0 : memref<5x7xf32> -> tensor<5x7xf32>
//       %4 = iree_codegen.load_from_buffer %1 : memref<7x6xf32> -> tensor<7x6xf32>
//       %5 = tensor.empty() : tensor<5x6xf32>
//       %6 = linalg.fill ins(%cst : f32) outs(%5 : tensor<5x6xf32>) -> tensor<5x6xf32>
//       %7 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%3, %4 : tensor<5x7xf32>, tensor<7x6xf32>) outs(%6 : tensor<5x6xf32>) attrs = {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[5, 4, 0], [0, 0, 3], [2, 4, 1]]>} {
//       ^bb0(%arg4: f32, %arg5: f32, %arg6: f32):
//         %8 = arith.mulf %arg4, %arg5 : f32
//         %9 = arith.addf %arg6, %8 : f32
//         linalg.yield %9 : f32
//       } -> tensor<5x6xf32>
//       scf.forall (%arg7) = (0) to (2) step (1) {
//         %c2 = arith.constant 2 : index
//         %c-2 = arith.constant -2 : index
//         %10 = arith.muli %arg7, %c-2 : index
//         %c3 = arith.constant 3 : index
//         %11 = arith.addi %10, %c3 : index
//         %12 = arith.minsi %c2, %11 : index
//         %c4 = arith.constant 4 : index
//         %13 = arith.muli %arg7, %c4 : index
//         %14 = arith.muli %12, %c2 : index
//         %c0 = arith.constant 0 : index
//         %c1 = arith.constant 1 : index
//         %c-3 = arith.constant -3 : index
//         %c7 = arith.constant 7 : index
//         tilery.tile offsets [0, %13] sizes [5, %14] at_most [5, 4] {
//           scf.for %arg8 = %c0 to %c3 step %c1 {
//             %15 = arith.muli %arg8, %c-3 : index
//             %16 = arith.addi %15, %c7 : index
//             %17 = arith.minsi %c3, %16 : index
//             %18 = arith.muli %arg8, %c3 : index
//             tilery.tile offsets [%18] sizes [%17] at_most [3] {
//               scf.for %arg9 = %c0 to %c2 step %c1 {
//                 %19 = arith.muli %arg9, %c2 : index
//                 tilery.tile offsets [%19, 0] sizes [2, 4] at_most [2, 4] {
//                   iree_codegen.store_to_buffer %7, %2 : tensor<5x6xf32> into memref<5x6xf32>
//                 }
//               }
//               tilery.tile offsets [4, 0] sizes [1, 4] at_most [1, 4] {
//                 iree_codegen.store_to_buffer %7, %2 : tensor<5x6xf32> into memref<5x6xf32>
//               }
//             }
//           }
//           iree_codegen.store_to_buffer %7, %2 : tensor<5x6xf32> into memref<5x6xf32>
//         }
//         scf.forall.in_parallel {
//         }
//       } {mapping = [#iree_codegen.workgroup_mapping<x>]}
//       scf.yield
//     } {tilery.shared_step, tilery.step, translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Mmt4dTilingExpert>>}
//     %20 = bufferization.to_tensor %2 : memref<5x6xf32> to tensor<5x6xf32>
//     return %20 : tensor<5x6xf32>
//   }
// }
