// RUN: opt --iree-input-transformation-pipeline --tilery-pack-weights --canonicalize

module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+fma,+avx512f,+avx512bw,+avx512cd,+avx512dq,+avx512vl"}>} {
  // Two panels of three vectors need no padding.
  func.func @panels(%x: tensor<5x4xf32>, %s: tensor<5x96xf32>) -> tensor<5x96xf32> {
    %w = arith.constant dense<1.0> : tensor<4x96xf32>
    %y = linalg.matmul ins(%x, %w : tensor<5x4xf32>, tensor<4x96xf32>) outs(%s : tensor<5x96xf32>) -> tensor<5x96xf32>
    return %y : tensor<5x96xf32>
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+fma,+avx512f,+avx512bw,+avx512cd,+avx512dq,+avx512vl"}>} {
//   func.func @panels(%arg0: tensor<5x4xf32>, %arg1: tensor<5x96xf32>) -> tensor<5x96xf32> {
//     %cst = arith.constant dense<1.0> : tensor<4x2x48xf32>
//     %0 = tensor.empty() : tensor<2x4x48xf32>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%cst : tensor<4x2x48xf32>) outs(%0 : tensor<2x4x48xf32>) {
//     ^bb0(%arg2: f32, %arg3: f32):
//       linalg.yield %arg2 : f32
//     } -> tensor<2x4x48xf32>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1 floordiv 48, d2, d1 mod 48)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %1 : tensor<5x4xf32>, tensor<2x4x48xf32>) outs(%arg1 : tensor<5x96xf32>) {
//     ^bb0(%arg4: f32, %arg5: f32, %arg6: f32):
//       %3 = arith.mulf %arg4, %arg5 : f32
//       %4 = arith.addf %arg6, %3 : f32
//       linalg.yield %4 : f32
//     } -> tensor<5x96xf32>
//     return %2 : tensor<5x96xf32>
//   }
// }
