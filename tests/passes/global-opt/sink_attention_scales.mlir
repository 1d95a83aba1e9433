// RUN: opt --iree-input-transformation-pipeline --tilery-simplify-generics --tilery-sink-attention-scales

// The first product reads the keys themselves, and the scale follows it.
func.func @scaled_keys(%q: tensor<2x4xf32>, %k: tensor<4x3xf32>, %v: tensor<3x5xf32>) -> tensor<2x5xf32> {
  %half = arith.constant dense<0.5> : tensor<4x3xf32>
  %no_scores = arith.constant dense<0.0> : tensor<2x3xf32>
  %no_sums = arith.constant dense<0.0> : tensor<2x5xf32>
  %scaled = arith.mulf %k, %half : tensor<4x3xf32>
  %scores = linalg.matmul ins(%q, %scaled : tensor<2x4xf32>, tensor<4x3xf32>) outs(%no_scores : tensor<2x3xf32>) -> tensor<2x3xf32>
  %weights = linalg.softmax dimension(1) ins(%scores : tensor<2x3xf32>) outs(%no_scores : tensor<2x3xf32>) -> tensor<2x3xf32>
  %y = linalg.matmul ins(%weights, %v : tensor<2x3xf32>, tensor<3x5xf32>) outs(%no_sums : tensor<2x5xf32>) -> tensor<2x5xf32>
  return %y : tensor<2x5xf32>
}

// EXPECTED:
// module {
//   func.func @scaled_keys(%arg0: tensor<2x4xf32>, %arg1: tensor<4x3xf32>, %arg2: tensor<3x5xf32>) -> tensor<2x5xf32> {
//     %cst = arith.constant dense<0.0> : tensor<2x3xf32>
//     %cst_1 = arith.constant dense<0.0> : tensor<2x5xf32>
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<2x4xf32>, tensor<4x3xf32>) outs(%cst : tensor<2x3xf32>) {
//     ^bb0(%arg3: f32, %arg4: f32, %arg5: f32):
//       %1 = arith.mulf %arg3, %arg4 : f32
//       %2 = arith.addf %arg5, %1 : f32
//       linalg.yield %2 : f32
//     } -> tensor<2x3xf32>
//     %3 = tensor.empty() : tensor<2x3xf32>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%0 : tensor<2x3xf32>) outs(%3 : tensor<2x3xf32>) {
//     ^bb0(%arg6: f32, %arg7: f32):
//       %cst_2 = arith.constant 0.5 : f32
//       %5 = arith.mulf %arg6, %cst_2 : f32
//       linalg.yield %5 : f32
//     } -> tensor<2x3xf32>
//     %cst_3 = arith.constant 0xFF800000 : f32
//     %6 = tensor.empty() : tensor<2xf32>
//     %7 = linalg.fill ins(%cst_3 : f32) outs(%6 : tensor<2xf32>) -> tensor<2xf32>
//     %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%4 : tensor<2x3xf32>) outs(%7 : tensor<2xf32>) {
//     ^bb0(%arg10: f32, %arg11: f32):
//       %9 = arith.maxnumf %arg11, %arg10 : f32
//       linalg.yield %9 : f32
//     } -> tensor<2xf32>
//     %10 = tensor.empty() : tensor<2x3xf32>
//     %11 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%4, %8 : tensor<2x3xf32>, tensor<2xf32>) outs(%10 : tensor<2x3xf32>) {
//     ^bb0(%arg12: f32, %arg13: f32, %arg14: f32):
//       %12 = arith.subf %arg12, %arg13 : f32
//       %13 = math.exp %12 : f32
//       linalg.yield %13 : f32
//     } -> tensor<2x3xf32>
//     %cst_4 = arith.constant 0.0 : f32
//     %14 = linalg.fill ins(%cst_4 : f32) outs(%6 : tensor<2xf32>) -> tensor<2xf32>
//     %15 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%11 : tensor<2x3xf32>) outs(%14 : tensor<2xf32>) {
//     ^bb0(%arg17: f32, %arg18: f32):
//       %16 = arith.addf %arg18, %arg17 : f32
//       linalg.yield %16 : f32
//     } -> tensor<2xf32>
//     %17 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%11, %15 : tensor<2x3xf32>, tensor<2xf32>) outs(%10 : tensor<2x3xf32>) {
//     ^bb0(%arg19: f32, %arg20: f32, %arg21: f32):
//       %18 = arith.divf %arg19, %arg20 : f32
//       linalg.yield %18 : f32
//     } -> tensor<2x3xf32>
//     %19 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%17, %arg2 : tensor<2x3xf32>, tensor<3x5xf32>) outs(%cst_1 : tensor<2x5xf32>) {
//     ^bb0(%arg22: f32, %arg23: f32, %arg24: f32):
//       %20 = arith.mulf %arg22, %arg23 : f32
//       %21 = arith.addf %arg24, %20 : f32
//       linalg.yield %21 : f32
//     } -> tensor<2x5xf32>
//     return %19 : tensor<2x5xf32>
//   }
// }
