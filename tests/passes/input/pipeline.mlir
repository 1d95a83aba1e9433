// RUN: opt --iree-input-transformation-pipeline
func.func private @relu(%a: tensor<?x4xf32>, %zeros: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %0 = arith.maximumf %a, %zeros : tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

util.func public @layer(%a: tensor<?x3xf32>, %weights: tensor<3x4xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %a, %c0 : tensor<?x3xf32>
  %zeros = tensor.splat %zero[%rows] : tensor<?x4xf32>
  %0 = linalg.matmul ins(%a, %weights : tensor<?x3xf32>, tensor<3x4xf32>) outs(%zeros : tensor<?x4xf32>) -> tensor<?x4xf32>
  %1 = func.call @relu(%0, %zeros) : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  %2 = tensor.collapse_shape %1 [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  util.return %2 : tensor<?xf32>
}

// EXPECTED:
// module {
//   func.func public @layer(%arg0: tensor<?x3xf32>, %arg1: tensor<3x4xf32>) -> tensor<?xf32> {
//     %cst = arith.constant 0.0 : f32
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x3xf32>
//     %1 = tensor.empty(%0) : tensor<?x4xf32>
//     %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<?x4xf32>) -> tensor<?x4xf32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<?x3xf32>, tensor<3x4xf32>) outs(%2 : tensor<?x4xf32>) {
//     ^bb0(%arg4: f32, %arg5: f32, %arg6: f32):
//       %4 = arith.mulf %arg4, %arg5 : f32
//       %5 = arith.addf %arg6, %4 : f32
//       linalg.yield %5 : f32
//     } -> tensor<?x4xf32>
//     %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%3, %2 : tensor<?x4xf32>, tensor<?x4xf32>) outs(%1 : tensor<?x4xf32>) {
//     ^bb0(%arg7: f32, %arg8: f32, %arg9: f32):
//       %7 = arith.maximumf %arg7, %arg8 : f32
//       linalg.yield %7 : f32
//     } -> tensor<?x4xf32>
//     %c4 = arith.constant 4 : index
//     %8 = arith.muli %0, %c4 : index
//     %9 = flow.tensor.reshape %6 : tensor<?x4xf32>{%0} -> tensor<?xf32>{%8}
//     return %9 : tensor<?xf32>
//   }
// }
