// RUN: opt --iree-input-transformation-pipeline --iree-dispatch-creation-fuse-horizontal-contractions=variable-weights --canonicalize --cse

// The third product has weights that come from the first, and stays apart.
func.func @variable_weights(%x: tensor<2x2xf32>, %u: tensor<2x16xf32>, %v: tensor<2x16xf32>) -> (tensor<2x16xf32>, tensor<2x16xf32>, tensor<2x16xf32>) {
  %zero = arith.constant 0.0 : f32
  %z_room = tensor.empty() : tensor<2x16xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<2x16xf32>) -> tensor<2x16xf32>
  %a = linalg.matmul ins(%x, %u : tensor<2x2xf32>, tensor<2x16xf32>) outs(%z : tensor<2x16xf32>) -> tensor<2x16xf32>
  %b = linalg.matmul ins(%x, %v : tensor<2x2xf32>, tensor<2x16xf32>) outs(%z : tensor<2x16xf32>) -> tensor<2x16xf32>
  %c = linalg.matmul ins(%x, %a : tensor<2x2xf32>, tensor<2x16xf32>) outs(%z : tensor<2x16xf32>) -> tensor<2x16xf32>
  return %a, %b, %c : tensor<2x16xf32>, tensor<2x16xf32>, tensor<2x16xf32>
}

// EXPECTED:
// module {
//   func.func @variable_weights(%arg0: tensor<2x2xf32>, %arg1: tensor<2x16xf32>, %arg2: tensor<2x16xf32>) -> (tensor<2x16xf32>, tensor<2x16xf32>, tensor<2x16xf32>) {
//     %cst = arith.constant 0.0 : f32
//     %0 = tensor.empty() : tensor<2x16xf32>
//     %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<2x16xf32>) -> tensor<2x16xf32>
//     %2 = tensor.concat dim(1) %arg1, %arg2 : (tensor<2x16xf32>, tensor<2x16xf32>) -> tensor<2x32xf32>
//     %3 = tensor.empty() : tensor<2x32xf32>
//     %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<2x32xf32>) -> tensor<2x32xf32>
//     %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %2 : tensor<2x2xf32>, tensor<2x32xf32>) outs(%4 : tensor<2x32xf32>) {
//     ^bb0(%arg7: f32, %arg8: f32, %arg9: f32):
//       %6 = arith.mulf %arg7, %arg8 : f32
//       %7 = arith.addf %arg9, %6 : f32
//       linalg.yield %7 : f32
//     } -> tensor<2x32xf32>
//     %8 = tensor.extract_slice %5[0, 0] [2, 16] [1, 1] : tensor<2x32xf32> to tensor<2x16xf32>
//     %9 = tensor.extract_slice %5[0, 16] [2, 16] [1, 1] : tensor<2x32xf32> to tensor<2x16xf32>
//     %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %8 : tensor<2x2xf32>, tensor<2x16xf32>) outs(%1 : tensor<2x16xf32>) {
//     ^bb0(%arg10: f32, %arg11: f32, %arg12: f32):
//       %11 = arith.mulf %arg10, %arg11 : f32
//       %12 = arith.addf %arg12, %11 : f32
//       linalg.yield %12 : f32
//     } -> tensor<2x16xf32>
//     return %8, %9, %10 : tensor<2x16xf32>, tensor<2x16xf32>, tensor<2x16xf32>
//   }
// }
