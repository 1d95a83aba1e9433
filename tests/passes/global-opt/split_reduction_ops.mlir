// RUN: opt --iree-input-transformation-pipeline --iree-dispatch-creation-split-reduction-ops

// Only the first is large enough to share.
func.func @totals(%x: tensor<?x256xf32>, %y: tensor<4x256xf32>, %s: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %a = linalg.reduce { arith.maximumf } ins(%x : tensor<?x256xf32>) outs(%s : tensor<f32>) dimensions = [0, 1]
  %b = linalg.reduce { arith.addf } ins(%y : tensor<4x256xf32>) outs(%s : tensor<f32>) dimensions = [0, 1]
  return %a, %b : tensor<f32>, tensor<f32>
}

// Each row of pixels gets its own sums of the channels.
func.func @channels(%x: tensor<?x?x32xf32>, %s: tensor<32xf32>) -> tensor<32xf32> {
  %sums = linalg.reduce { arith.addf } ins(%x : tensor<?x?x32xf32>) outs(%s : tensor<32xf32>) dimensions = [0, 1]
  return %sums : tensor<32xf32>
}

// EXPECTED:
// module {
//   func.func @totals(%arg0: tensor<?x256xf32>, %arg1: tensor<4x256xf32>, %arg2: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
//     %cst = arith.constant 0xFF800000 : f32
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x256xf32>
//     %1 = tensor.empty(%0) : tensor<?xf32>
//     %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<?xf32>) -> tensor<?xf32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<?x256xf32>) outs(%2 : tensor<?xf32>) {
//     ^bb0(%arg5: f32, %arg6: f32):
//       %4 = arith.maximumf %arg6, %arg5 : f32
//       linalg.yield %4 : f32
//     } -> tensor<?xf32>
//     %5 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%3 : tensor<?xf32>) outs(%arg2 : tensor<f32>) {
//     ^bb0(%arg7: f32, %arg8: f32):
//       %6 = arith.maximumf %arg8, %arg7 : f32
//       linalg.yield %6 : f32
//     } -> tensor<f32>
//     %7 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> ()>], iterator_types = ["reduction", "reduction"]} ins(%arg1 : tensor<4x256xf32>) outs(%arg2 : tensor<f32>) {
//     ^bb0(%arg9: f32, %arg10: f32):
//       %8 = arith.addf %arg10, %arg9 : f32
//       linalg.yield %8 : f32
//     } -> tensor<f32>
//     return %5, %7 : tensor<f32>, tensor<f32>
//   }
//   func.func @channels(%arg0: tensor<?x?x32xf32>, %arg1: tensor<32xf32>) -> tensor<32xf32> {
//     %cst = arith.constant -0.0 : f32
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x?x32xf32>
//     %1 = tensor.empty(%0) : tensor<?x32xf32>
//     %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<?x32xf32>) -> tensor<?x32xf32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d2)>], iterator_types = ["parallel", "reduction", "parallel"]} ins(%arg0 : tensor<?x?x32xf32>) outs(%2 : tensor<?x32xf32>) {
//     ^bb0(%arg4: f32, %arg5: f32):
//       %4 = arith.addf %arg5, %arg4 : f32
//       linalg.yield %4 : f32
//     } -> tensor<?x32xf32>
//     %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>], iterator_types = ["reduction", "parallel"]} ins(%3 : tensor<?x32xf32>) outs(%arg1 : tensor<32xf32>) {
//     ^bb0(%arg6: f32, %arg7: f32):
//       %6 = arith.addf %arg7, %arg6 : f32
//       linalg.yield %6 : f32
//     } -> tensor<32xf32>
//     return %5 : tensor<32xf32>
//   }
// }
