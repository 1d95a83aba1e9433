// RUN: opt --tilery-decompose-linalg-ops --canonicalize --cse
func.func @along_rows(%w: tensor<2x1x3x5xf16>, %u: tensor<1x4x5x2xf16>) -> tensor<1x4x5x2xf16> {
  %0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%w : tensor<2x1x3x5xf16>) outs(%u : tensor<1x4x5x2xf16>) -> tensor<1x4x5x2xf16>
  return %0 : tensor<1x4x5x2xf16>
}

// EXPECTED:
// module {
//   func.func @along_rows(%arg0: tensor<2x1x3x5xf16>, %arg1: tensor<1x4x5x2xf16>) -> tensor<1x4x5x2xf16> {
//     %cst = arith.constant dense<[[[[-1.0, 0.0, 0.0]], [[0.5, -0.5, 0.5]], [[0.5, 0.5, 0.5]], [[0.0, 0.0, 1.0]]]]> : tensor<1x4x1x3xf32>
//     %cst_1 = arith.constant 0.0 : f32
//     %0 = tensor.empty() : tensor<1x4x5x2xf32>
//     %1 = linalg.fill ins(%cst_1 : f32) outs(%0 : tensor<1x4x5x2xf32>) -> tensor<1x4x5x2xf32>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d4, d5)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d3, d4, d5, d2)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"]} ins(%cst, %arg0 : tensor<1x4x1x3xf32>, tensor<2x1x3x5xf16>) outs(%1 : tensor<1x4x5x2xf32>) {
//     ^bb0(%arg4: f32, %arg5: f16, %arg6: f32):
//       %3 = arith.extf %arg5 : f16 to f32
//       %4 = arith.mulf %arg4, %3 : f32
//       %5 = arith.addf %arg6, %4 : f32
//       linalg.yield %5 : f32
//     } -> tensor<1x4x5x2xf32>
//     %6 = tensor.empty() : tensor<1x4x5x2xf16>
//     %7 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%2 : tensor<1x4x5x2xf32>) outs(%6 : tensor<1x4x5x2xf16>) {
//     ^bb0(%arg7: f32, %arg8: f16):
//       %8 = arith.truncf %arg7 : f32 to f16
//       linalg.yield %8 : f16
//     } -> tensor<1x4x5x2xf16>
//     return %7 : tensor<1x4x5x2xf16>
//   }
// }
