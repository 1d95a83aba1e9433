// RUN: opt --linalg-generalize-named-ops --iree-dispatch-creation-annotate-data-tiling-hints=run-time-operands

// Constant weights are marked anywhere, and another operand in a dispatch that has enough rows.
func.func @products(%x: tensor<4x2xf32>, %row: tensor<1x2xf32>, %y: tensor<2x3xf32>, %s: tensor<4x3xf32>, %t: tensor<1x3xf32>)
    -> (tensor<4x3xf32>, tensor<1x3xf32>) {
  %w = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %a = linalg.matmul ins(%x, %w : tensor<4x2xf32>, tensor<2x3xf32>) outs(%s : tensor<4x3xf32>) -> tensor<4x3xf32>
  %b:2 = flow.dispatch.region -> (tensor<4x3xf32>, tensor<1x3xf32>) {
    %many = linalg.matmul ins(%x, %y : tensor<4x2xf32>, tensor<2x3xf32>) outs(%a : tensor<4x3xf32>) -> tensor<4x3xf32>
    %one = linalg.matmul ins(%row, %y : tensor<1x2xf32>, tensor<2x3xf32>) outs(%t : tensor<1x3xf32>) -> tensor<1x3xf32>
    flow.return %many, %one : tensor<4x3xf32>, tensor<1x3xf32>
  }
  return %b#0, %b#1 : tensor<4x3xf32>, tensor<1x3xf32>
}

// EXPECTED:
// module {
//   func.func @products(%arg0: tensor<4x2xf32>, %arg1: tensor<1x2xf32>, %arg2: tensor<2x3xf32>, %arg3: tensor<4x3xf32>, %arg4: tensor<1x3xf32>) -> (tensor<4x3xf32>, tensor<1x3xf32>) {
//     %cst = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %cst : tensor<4x2xf32>, tensor<2x3xf32>) outs(%arg3 : tensor<4x3xf32>) attrs = {iree.opt.data_tiling} {
//     ^bb0(%arg5: f32, %arg6: f32, %arg7: f32):
//       %1 = arith.mulf %arg5, %arg6 : f32
//       %2 = arith.addf %arg7, %1 : f32
//       linalg.yield %2 : f32
//     } -> tensor<4x3xf32>
//     %3:2 = flow.dispatch.region -> (tensor<4x3xf32>, tensor<1x3xf32>) {
//       %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg2 : tensor<4x2xf32>, tensor<2x3xf32>) outs(%0 : tensor<4x3xf32>) attrs = {iree.opt.data_tiling} {
//       ^bb0(%arg8: f32, %arg9: f32, %arg10: f32):
//         %5 = arith.mulf %arg8, %arg9 : f32
//         %6 = arith.addf %arg10, %5 : f32
//         linalg.yield %6 : f32
//       } -> tensor<4x3xf32>
//       %7 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg1, %arg2 : tensor<1x2xf32>, tensor<2x3xf32>) outs(%arg4 : tensor<1x3xf32>) {
//       ^bb0(%arg11: f32, %arg12: f32, %arg13: f32):
//         %8 = arith.mulf %arg11, %arg12 : f32
//         %9 = arith.addf %arg13, %8 : f32
//         linalg.yield %9 : f32
//       } -> tensor<1x3xf32>
//       flow.return %4, %7 : tensor<4x3xf32>, tensor<1x3xf32>
//     }
//     return %3#0, %3#1 : tensor<4x3xf32>, tensor<1x3xf32>
//   }
// }
