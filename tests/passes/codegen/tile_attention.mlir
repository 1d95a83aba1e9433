// RUN: opt --iree-input-transformation-pipeline --iree-llvmcpu-tile --cse

// Workgroups of 8 queries go through blocks of 3 keys.
func.func @attention(%q: tensor<16x2xf32>, %k: tensor<2x7xf32>, %v: tensor<7x2xf32>) -> tensor<16x2xf32> {
  %zero = arith.constant 0.0 : f32
  %wide = tensor.empty() : tensor<16x7xf32>
  %no_scores = linalg.fill ins(%zero : f32) outs(%wide : tensor<16x7xf32>) -> tensor<16x7xf32>
  %narrow = tensor.empty() : tensor<16x2xf32>
  %no_sums = linalg.fill ins(%zero : f32) outs(%narrow : tensor<16x2xf32>) -> tensor<16x2xf32>
  %scores = linalg.matmul ins(%q, %k : tensor<16x2xf32>, tensor<2x7xf32>) outs(%no_scores : tensor<16x7xf32>) -> tensor<16x7xf32>
  %weights = linalg.softmax dimension(1) ins(%scores : tensor<16x7xf32>) outs(%wide : tensor<16x7xf32>) -> tensor<16x7xf32>
  %means = linalg.matmul {compilation_info = #iree_codegen.compilation_info<
        lowering_config = #iree_codegen.lowering_config<tile_sizes = [[8, 0, 0], [0, 0, 3], [4, 0, 2]]>,
        translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<LinalgExtTileAndVectorize>>>}
      ins(%weights, %v : tensor<16x7xf32>, tensor<7x2xf32>) outs(%no_sums : tensor<16x2xf32>) -> tensor<16x2xf32>
  return %means : tensor<16x2xf32>
}

// EXPECTED:
// module {
//   func.func @attention(%arg0: tensor<16x2xf32>, %arg1: tensor<2x7xf32>, %arg2: tensor<7x2xf32>) -> tensor<16x2xf32> {
//     %cst = arith.constant 0.0 : f32
//     %cst_1 = arith.constant 0xFF800000 : f32
//     %0 = memref.alloc() : memref<16x2xf32>
//     bufferization.materialize_in_destination %arg0 in writable %0 : (tensor<16x2xf32>, memref<16x2xf32>) -> ()
//     %1 = memref.alloc() : memref<2x7xf32>
//     bufferization.materialize_in_destination %arg1 in writable %1 : (tensor<2x7xf32>, memref<2x7xf32>) -> ()
//     %2 = memref.alloc() : memref<7x2xf32>
//     bufferization.materialize_in_destination %arg2 in writable %2 : (tensor<7x2xf32>, memref<7x2xf32>) -> ()
//     %3 = memref.alloc() : memref<16x2xf32>
//     scf.execute_region {
//       %4 = iree_codegen.load_from_buffer %0 : memref<16x2xf32> -> tensor<16x2xf32>
//       %5 = iree_codegen.load_from_buffer %1 : memref<2x7xf32> -> tensor<2x7xf32>
//       %6 = iree_codegen.load_from_buffer %2 : memref<7x2xf32> -> tensor<7x2xf32>
//       %7 = tensor.empty() : tensor<16x7xf32>
//       %8 = linalg.fill ins(%cst : f32) outs(%7 : tensor<16x7xf32>) -> tensor<16x7xf32>
//       %9 = tensor.empty() : tensor<16x2xf32>
//       %10 = linalg.fill ins(%cst : f32) outs(%9 : tensor<16x2xf32>) -> tensor<16x2xf32>
//       %11 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%4, %5 : tensor<16x2xf32>, tensor<2x7xf32>) outs(%8 : tensor<16x7xf32>) {
//       ^bb0(%arg7: f32, %arg8: f32, %arg9: f32):
//         %12 = arith.mulf %arg7, %arg8 : f32
//         %13 = arith.addf %arg9, %12 : f32
//         linalg.yield %13 : f32
//       } -> tensor<16x7xf32>
//       %14 = tensor.empty() : tensor<16xf32>
//       %15 = linalg.fill ins(%cst_1 : f32) outs(%14 : tensor<16xf32>) -> tensor<16xf32>
//       %16 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%11 : tensor<16x7xf32>) outs(%15 : tensor<16xf32>) {
//       ^bb0(%arg12: f32, %arg13: f32):
//         %17 = arith.maxnumf %arg13, %arg12 : f32
//         linalg.yield %17 : f32
//       } -> tensor<16xf32>
//       %18 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%11, %16 : tensor<16x7xf32>, tensor<16xf32>) outs(%7 : tensor<16x7xf32>) {
//       ^bb0(%arg14: f32, %arg15: f32, %arg16: f32):
//         %19 = arith.subf %arg14, %arg15 : f32
//         %20 = math.exp %19 : f32
//         linalg.yield %20 : f32
//       } -> tensor<16x7xf32>
//       %21 = linalg.fill ins(%cst : f32) outs(%14 : tensor<16xf32>) -> tensor<16xf32>
//       %22 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%18 : tensor<16x7xf32>) outs(%21 : tensor<16xf32>) {
//       ^bb0(%arg19: f32, %arg20: f32):
//         %23 = arith.addf %arg20, %arg19 : f32
//         linalg.yield %23 : f32
//       } -> tensor<16xf32>
//       %24 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%18, %22 : tensor<16x7xf32>, tensor<16xf32>) outs(%7 : tensor<16x7xf32>) {
//       ^bb0(%arg21: f32, %arg22: f32, %arg23: f32):
//         %25 = arith.divf %arg21, %arg22 : f32
//         linalg.yield %25 : f32
//       } -> tensor<16x7xf32>
//       %26 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%24, %6 : tensor<16x7xf32>, tensor<7x2xf32>) outs(%10 : tensor<16x2xf32>) attrs = {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[8, 0, 0], [0, 0, 3], [4, 0, 2]]>} {
//       ^bb0(%arg24: f32, %arg25: f32, %arg26: f32):
//         %27 = arith.mulf %arg24, %arg25 : f32
//         %28 = arith.addf %arg26, %27 : f32
//         linalg.yield %28 : f32
//       } -> tensor<16x2xf32>
//       scf.forall (%arg27) = (0) to (2) step (1) {
//         %c8 = arith.constant 8 : index
//         %29 = arith.muli %arg27, %c8 : index
//         %c0 = arith.constant 0 : index
//         %c3 = arith.constant 3 : index
//         %c1 = arith.constant 1 : index
//         %c-3 = arith.constant -3 : index
//         %c7 = arith.constant 7 : index
//         tilery.tile offsets [%29] sizes [8] at_most [8] {
//           scf.for %arg28 = %c0 to %c3 step %c1 {
//             %30 = arith.muli %arg28, %c-3 : index
//             %31 = arith.addi %30, %c7 : index
//             %32 = arith.minsi %c3, %31 : index
//             %33 = arith.muli %arg28, %c3 : index
//             tilery.tile offsets [%33] sizes [%32] at_most [3] {
//               iree_codegen.store_to_buffer %26, %3 : tensor<16x2xf32> into memref<16x2xf32>
//             }
//           }
//           iree_codegen.store_to_buffer %26, %3 : tensor<16x2xf32> into memref<16x2xf32>
//         }
//         scf.forall.in_parallel {
//         }
//       } {mapping = [#iree_codegen.workgroup_mapping<x>]}
//       scf.yield
//     } {tilery.shared_step, tilery.step, translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<LinalgExtTileAndVectorize>>}
//     %34 = bufferization.to_tensor %3 : memref<16x2xf32> to tensor<16x2xf32>
//     return %34 : tensor<16x2xf32>
//   }
// }
