// RUN: opt --iree-input-transformation-pipeline --tilery-narrow-weights

module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+f16c,+fma"}>} {
  // The first weights are exact in bf16, the second only in f16, and the third in neither.
  func.func @products(%x: tensor<1x2xf32>, %s: tensor<1x2048xf32>) -> tensor<1x2048xf32> {
    %empty = tensor.empty() : tensor<2x2048xf32>
    %coarse = arith.constant dense<[1.5, -3.0]> : tensor<2xf32>
    %fine = arith.constant dense<[1.5, 1.0009765625]> : tensor<2xf32>
    %inexact = arith.constant dense<[1.5, 0.1]> : tensor<2xf32>
    %u = linalg.broadcast ins(%coarse : tensor<2xf32>) outs(%empty : tensor<2x2048xf32>) dimensions = [1]
    %v = linalg.broadcast ins(%fine : tensor<2xf32>) outs(%empty : tensor<2x2048xf32>) dimensions = [1]
    %w = linalg.broadcast ins(%inexact : tensor<2xf32>) outs(%empty : tensor<2x2048xf32>) dimensions = [1]
    %a = linalg.matmul ins(%x, %u : tensor<1x2xf32>, tensor<2x2048xf32>) outs(%s : tensor<1x2048xf32>) -> tensor<1x2048xf32>
    %b = linalg.matmul ins(%x, %v : tensor<1x2xf32>, tensor<2x2048xf32>) outs(%a : tensor<1x2048xf32>) -> tensor<1x2048xf32>
    %c = linalg.matmul ins(%x, %w : tensor<1x2xf32>, tensor<2x2048xf32>) outs(%b : tensor<1x2048xf32>) -> tensor<1x2048xf32>
    return %c : tensor<1x2048xf32>
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+f16c,+fma"}>} {
//   func.func @products(%arg0: tensor<1x2xf32>, %arg1: tensor<1x2048xf32>) -> tensor<1x2048xf32> {
//     %0 = tensor.empty() : tensor<2x2048xf32>
//     %cst = arith.constant dense<[1.5, -3.0]> : tensor<2xf32>
//     %cst_1 = arith.constant dense<[1.5, 1.0009766]> : tensor<2xf32>
//     %cst_2 = arith.constant dense<[1.5, 0.1]> : tensor<2xf32>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%cst : tensor<2xf32>) outs(%0 : tensor<2x2048xf32>) {
//     ^bb0(%arg2: f32, %arg3: f32):
//       linalg.yield %arg2 : f32
//     } -> tensor<2x2048xf32>
//     %2 = tensor.empty() : tensor<2x2048xbf16>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%1 : tensor<2x2048xf32>) outs(%2 : tensor<2x2048xbf16>) {
//     ^bb0(%arg4: f32, %arg5: bf16):
//       %4 = arith.truncf %arg4 : f32 to bf16
//       linalg.yield %4 : bf16
//     } -> tensor<2x2048xbf16>
//     %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%cst_1 : tensor<2xf32>) outs(%0 : tensor<2x2048xf32>) {
//     ^bb0(%arg6: f32, %arg7: f32):
//       linalg.yield %arg6 : f32
//     } -> tensor<2x2048xf32>
//     %6 = tensor.empty() : tensor<2x2048xf16>
//     %7 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%5 : tensor<2x2048xf32>) outs(%6 : tensor<2x2048xf16>) {
//     ^bb0(%arg8: f32, %arg9: f16):
//       %8 = arith.truncf %arg8 : f32 to f16
//       linalg.yield %8 : f16
//     } -> tensor<2x2048xf16>
//     %9 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%cst_2 : tensor<2xf32>) outs(%0 : tensor<2x2048xf32>) {
//     ^bb0(%arg10: f32, %arg11: f32):
//       linalg.yield %arg10 : f32
//     } -> tensor<2x2048xf32>
//     %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %3 : tensor<1x2xf32>, tensor<2x2048xbf16>) outs(%arg1 : tensor<1x2048xf32>) {
//     ^bb0(%arg12: f32, %arg13: bf16, %arg14: f32):
//       %11 = arith.extf %arg13 : bf16 to f32
//       %12 = arith.mulf %arg12, %11 : f32
//       %13 = arith.addf %arg14, %12 : f32
//       linalg.yield %13 : f32
//     } -> tensor<1x2048xf32>
//     %14 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %7 : tensor<1x2xf32>, tensor<2x2048xf16>) outs(%10 : tensor<1x2048xf32>) {
//     ^bb0(%arg15: f32, %arg16: f16, %arg17: f32):
//       %15 = arith.extf %arg16 : f16 to f32
//       %16 = arith.mulf %arg15, %15 : f32
//       %17 = arith.addf %arg17, %16 : f32
//       linalg.yield %17 : f32
//     } -> tensor<1x2048xf32>
//     %18 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %9 : tensor<1x2xf32>, tensor<2x2048xf32>) outs(%14 : tensor<1x2048xf32>) {
//     ^bb0(%arg18: f32, %arg19: f32, %arg20: f32):
//       %19 = arith.mulf %arg18, %arg19 : f32
//       %20 = arith.addf %arg20, %19 : f32
//       linalg.yield %20 : f32
//     } -> tensor<1x2048xf32>
//     return %18 : tensor<1x2048xf32>
//   }
// }
