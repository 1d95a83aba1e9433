// RUN: opt --iree-input-transformation-pipeline --tilery-widen-factors

// The second product's right-hand side is an argument, and stays narrow.
func.func @products(%x: tensor<3x2xf16>, %y: tensor<2x2xf16>, %s: tensor<3x2xf16>) -> tensor<3x2xf16> {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf16>
  %a = linalg.matmul ins(%x, %w : tensor<3x2xf16>, tensor<2x2xf16>) outs(%s : tensor<3x2xf16>) -> tensor<3x2xf16>
  %b = linalg.matmul ins(%a, %y : tensor<3x2xf16>, tensor<2x2xf16>) outs(%s : tensor<3x2xf16>) -> tensor<3x2xf16>
  return %b : tensor<3x2xf16>
}

// EXPECTED:
// module {
//   func.func @products(%arg0: tensor<3x2xf16>, %arg1: tensor<2x2xf16>, %arg2: tensor<3x2xf16>) -> tensor<3x2xf16> {
//     %cst = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf16>
//     %0 = tensor.empty() : tensor<3x2xf32>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<3x2xf16>) outs(%0 : tensor<3x2xf32>) {
//     ^bb0(%arg3: f16, %arg4: f32):
//       %2 = arith.extf %arg3 : f16 to f32
//       linalg.yield %2 : f32
//     } -> tensor<3x2xf32>
//     %3 = tensor.empty() : tensor<2x2xf32>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%cst : tensor<2x2xf16>) outs(%3 : tensor<2x2xf32>) {
//     ^bb0(%arg5: f16, %arg6: f32):
//       %5 = arith.extf %arg5 : f16 to f32
//       linalg.yield %5 : f32
//     } -> tensor<2x2xf32>
//     %6 = tensor.empty() : tensor<3x2xf32>
//     %7 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg2 : tensor<3x2xf16>) outs(%6 : tensor<3x2xf32>) {
//     ^bb0(%arg7: f16, %arg8: f32):
//       %8 = arith.extf %arg7 : f16 to f32
//       linalg.yield %8 : f32
//     } -> tensor<3x2xf32>
//     %9 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%1, %4 : tensor<3x2xf32>, tensor<2x2xf32>) outs(%7 : tensor<3x2xf32>) {
//     ^bb0(%arg9: f32, %arg10: f32, %arg11: f32):
//       %10 = arith.mulf %arg9, %arg10 : f32
//       %11 = arith.addf %arg11, %10 : f32
//       linalg.yield %11 : f32
//     } -> tensor<3x2xf32>
//     %12 = tensor.empty() : tensor<3x2xf16>
//     %13 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%9 : tensor<3x2xf32>) outs(%12 : tensor<3x2xf16>) {
//     ^bb0(%arg12: f32, %arg13: f16):
//       %14 = arith.truncf %arg12 : f32 to f16
//       linalg.yield %14 : f16
//     } -> tensor<3x2xf16>
//     %15 = tensor.empty() : tensor<3x2xf32>
//     %16 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%13 : tensor<3x2xf16>) outs(%15 : tensor<3x2xf32>) {
//     ^bb0(%arg14: f16, %arg15: f32):
//       %17 = arith.extf %arg14 : f16 to f32
//       linalg.yield %17 : f32
//     } -> tensor<3x2xf32>
//     %18 = tensor.empty() : tensor<3x2xf32>
//     %19 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg2 : tensor<3x2xf16>) outs(%18 : tensor<3x2xf32>) {
//     ^bb0(%arg16: f16, %arg17: f32):
//       %20 = arith.extf %arg16 : f16 to f32
//       linalg.yield %20 : f32
//     } -> tensor<3x2xf32>
//     %21 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%16, %arg1 : tensor<3x2xf32>, tensor<2x2xf16>) outs(%19 : tensor<3x2xf32>) {
//     ^bb0(%arg18: f32, %arg19: f16, %arg20: f32):
//       %22 = arith.extf %arg19 : f16 to f32
//       %23 = arith.mulf %arg18, %22 : f32
//       %24 = arith.addf %arg20, %23 : f32
//       linalg.yield %24 : f32
//     } -> tensor<3x2xf32>
//     %25 = tensor.empty() : tensor<3x2xf16>
//     %26 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%21 : tensor<3x2xf32>) outs(%25 : tensor<3x2xf16>) {
//     ^bb0(%arg21: f32, %arg22: f16):
//       %27 = arith.truncf %arg21 : f32 to f16
//       linalg.yield %27 : f16
//     } -> tensor<3x2xf16>
//     return %26 : tensor<3x2xf16>
//   }
// }
