// RUN: opt --iree-input-transformation-pipeline --iree-dispatch-creation-fuse-horizontal-contractions --canonicalize

// Only one product has a bias, so the other's columns get minus zero.
func.func @merges(%x: tensor<3x4xf32>) -> (tensor<3x16xf32>, tensor<3x32xf32>) {
  %first = arith.constant dense<1.0> : tensor<4x16xf32>
  %second = arith.constant dense<2.0> : tensor<4x32xf32>
  %bias = arith.constant dense<3.0> : tensor<32xf32>
  %narrow = arith.constant dense<0.0> : tensor<3x16xf32>
  %wide = arith.constant dense<0.0> : tensor<3x32xf32>
  %a = linalg.matmul ins(%x, %first : tensor<3x4xf32>, tensor<4x16xf32>) outs(%narrow : tensor<3x16xf32>) -> tensor<3x16xf32>
  %b = linalg.matmul ins(%x, %second : tensor<3x4xf32>, tensor<4x32xf32>) outs(%wide : tensor<3x32xf32>) -> tensor<3x32xf32>
  %biased = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%b, %bias : tensor<3x32xf32>, tensor<32xf32>) outs(%wide : tensor<3x32xf32>) {
  ^bb0(%sum: f32, %offset: f32, %out: f32):
    %both = arith.addf %sum, %offset : f32
    linalg.yield %both : f32
  } -> tensor<3x32xf32>
  return %a, %biased : tensor<3x16xf32>, tensor<3x32xf32>
}

// EXPECTED:
// module {
//   func.func @merges(%arg0: tensor<3x4xf32>) -> (tensor<3x16xf32>, tensor<3x32xf32>) {
//     %cst = arith.constant dense<1.0> : tensor<4x16xf32>
//     %cst_1 = arith.constant dense<2.0> : tensor<4x32xf32>
//     %cst_2 = arith.constant dense<3.0> : tensor<32xf32>
//     %cst_3 = arith.constant 0.0 : f32
//     %0 = tensor.concat dim(1) %cst, %cst_1 : (tensor<4x16xf32>, tensor<4x32xf32>) -> tensor<4x48xf32>
//     %1 = tensor.empty() : tensor<3x48xf32>
//     %2 = linalg.fill ins(%cst_3 : f32) outs(%1 : tensor<3x48xf32>) -> tensor<3x48xf32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %0 : tensor<3x4xf32>, tensor<4x48xf32>) outs(%2 : tensor<3x48xf32>) {
//     ^bb0(%arg3: f32, %arg4: f32, %arg5: f32):
//       %4 = arith.mulf %arg3, %arg4 : f32
//       %5 = arith.addf %arg5, %4 : f32
//       linalg.yield %5 : f32
//     } -> tensor<3x48xf32>
//     %cst_4 = arith.constant -0.0 : f32
//     %6 = tensor.empty() : tensor<16xf32>
//     %7 = linalg.fill ins(%cst_4 : f32) outs(%6 : tensor<16xf32>) -> tensor<16xf32>
//     %8 = tensor.concat dim(0) %7, %cst_2 : (tensor<16xf32>, tensor<32xf32>) -> tensor<48xf32>
//     %9 = tensor.empty() : tensor<3x48xf32>
//     %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%3, %8 : tensor<3x48xf32>, tensor<48xf32>) outs(%9 : tensor<3x48xf32>) {
//     ^bb0(%arg8: f32, %arg9: f32, %arg10: f32):
//       %11 = arith.addf %arg8, %arg9 : f32
//       linalg.yield %11 : f32
//     } -> tensor<3x48xf32>
//     %12 = tensor.extract_slice %10[0, 0] [3, 16] [1, 1] : tensor<3x48xf32> to tensor<3x16xf32>
//     %13 = tensor.extract_slice %10[0, 16] [3, 32] [1, 1] : tensor<3x48xf32> to tensor<3x32xf32>
//     return %12, %13 : tensor<3x16xf32>, tensor<3x32xf32>
//   }
// }
