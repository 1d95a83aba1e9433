// RUN: opt --linalg-generalize-named-ops --iree-dispatch-creation-form-split-reduction-dispatches --canonicalize --cse

func.func @dot(%x: tensor<?xf32>, %y: tensor<?xf32>, %s: tensor<f32>) -> tensor<f32> {
  %dot = linalg.dot {iree_linalg_ext.split_reduction = [128]} ins(%x, %y : tensor<?xf32>, tensor<?xf32>) outs(%s : tensor<f32>) -> tensor<f32>
  return %dot : tensor<f32>
}

// EXPECTED:
// module {
//   func.func @dot(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>, %arg2: tensor<f32>) -> tensor<f32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg1, %c0 : tensor<?xf32>
//     %c127 = arith.constant 127 : index
//     %1 = arith.addi %0, %c127 : index
//     %c128 = arith.constant 128 : index
//     %2 = arith.divui %1, %c128 : index
//     %3 = tensor.empty(%0) : tensor<?xf32>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg0, %arg1 : tensor<?xf32>, tensor<?xf32>) outs(%3 : tensor<?xf32>) {
//     ^bb0(%arg3: f32, %arg4: f32, %arg5: f32):
//       %5 = arith.mulf %arg3, %arg4 : f32
//       linalg.yield %5 : f32
//     } -> tensor<?xf32>
//     %cst = arith.constant -0.0 : f32
//     %6 = arith.muli %2, %c128 : index
//     %c-1 = arith.constant -1 : index
//     %7 = arith.muli %0, %c-1 : index
//     %8 = arith.addi %6, %7 : index
//     %9 = tensor.pad %4 low[0] high[%8] {
//     ^bb0(%arg6: index):
//       tensor.yield %cst : f32
//     } : tensor<?xf32> to tensor<?xf32>
//     %10 = flow.tensor.reshape %9 : tensor<?xf32>{%6} -> tensor<?x128xf32>{%2}
//     %11 = tensor.empty(%2) : tensor<?xf32>
//     %12 = linalg.fill ins(%cst : f32) outs(%11 : tensor<?xf32>) -> tensor<?xf32>
//     %13 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%10 : tensor<?x128xf32>) outs(%12 : tensor<?xf32>) attrs = {tilery.padded_tiles} {
//     ^bb0(%arg9: f32, %arg10: f32):
//       %14 = arith.addf %arg10, %arg9 : f32
//       linalg.yield %14 : f32
//     } -> tensor<?xf32>
//     %15 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%13 : tensor<?xf32>) outs(%arg2 : tensor<f32>) attrs = {tilery.partial_results} {
//     ^bb0(%arg11: f32, %arg12: f32):
//       %16 = arith.addf %arg12, %arg11 : f32
//       linalg.yield %16 : f32
//     } -> tensor<f32>
//     return %15 : tensor<f32>
//   }
// }
