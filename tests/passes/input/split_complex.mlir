// RUN: opt --tilery-split-complex --canonicalize

func.func @moved_and_summed(%z: tensor<2x3xcomplex<f32>>) -> tensor<3xf32> {
  %0 = stablehlo.transpose %z, dims = [1, 0] : (tensor<2x3xcomplex<f32>>) -> tensor<3x2xcomplex<f32>>
  %start = stablehlo.constant dense<(1.0, 2.0)> : tensor<complex<f32>>
  %1 = stablehlo.reduce(%0 init: %start) applies stablehlo.add across dimensions = [1] : (tensor<3x2xcomplex<f32>>, tensor<complex<f32>>) -> tensor<3xcomplex<f32>>
  %2 = stablehlo.imag %1 : (tensor<3xcomplex<f32>>) -> tensor<3xf32>
  return %2 : tensor<3xf32>
}

// EXPECTED:
// module {
//   func.func @moved_and_summed(%arg0: tensor<2x3x2xf32> {iree.abi.encoding = tensor<2x3xcomplex<f32>>}) -> tensor<3xf32> {
//     %0 = tensor.empty() : tensor<2x3xf32>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1, 0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<2x3x2xf32>) outs(%0 : tensor<2x3xf32>) {
//     ^bb0(%arg1: f32, %arg2: f32):
//       linalg.yield %arg1 : f32
//     } -> tensor<2x3xf32>
//     %2 = tensor.empty() : tensor<2x3xf32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1, 1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<2x3x2xf32>) outs(%2 : tensor<2x3xf32>) {
//     ^bb0(%arg3: f32, %arg4: f32):
//       linalg.yield %arg3 : f32
//     } -> tensor<2x3xf32>
//     %4 = stablehlo.transpose %1, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
//     %5 = stablehlo.transpose %3, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
//     %6 = stablehlo.constant dense<1.0> : tensor<f32>
//     %7 = stablehlo.constant dense<2.0> : tensor<f32>
//     %8:2 = stablehlo.reduce(%4 init: %6), (%5 init: %7) across dimensions = [1] : (tensor<3x2xf32>, tensor<3x2xf32>, tensor<f32>, tensor<f32>) -> (tensor<3xf32>, tensor<3xf32>) reducer(%arg5: tensor<f32>, %arg7: tensor<f32>)(%arg6: tensor<f32>, %arg8: tensor<f32>) {
//       %9 = tensor.empty() : tensor<f32>
//       %10 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []} ins(%arg5, %arg6, %arg7, %arg8 : tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) outs(%9 : tensor<f32>) {
//       ^bb0(%arg9: f32, %arg10: f32, %arg11: f32, %arg12: f32, %arg13: f32):
//         %11 = arith.addf %arg9, %arg11 : f32
//         linalg.yield %11 : f32
//       } -> tensor<f32>
//       %12 = tensor.empty() : tensor<f32>
//       %13 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []} ins(%arg5, %arg6, %arg7, %arg8 : tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) outs(%12 : tensor<f32>) {
//       ^bb0(%arg14: f32, %arg15: f32, %arg16: f32, %arg17: f32, %arg18: f32):
//         %14 = arith.addf %arg15, %arg17 : f32
//         linalg.yield %14 : f32
//       } -> tensor<f32>
//       stablehlo.return %10, %13 : tensor<f32>, tensor<f32>
//     }
//     return %8#1 : tensor<3xf32>
//   }
// }
