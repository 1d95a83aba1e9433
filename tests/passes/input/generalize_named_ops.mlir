// RUN: opt --linalg-generalize-named-ops
func.func @zero_points(%a: tensor<2x3xi8>, %b: tensor<3x4xi8>, %za: i32, %zb: i32, %c: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %0 = linalg.quantized_matmul ins(%a, %b, %za, %zb : tensor<2x3xi8>, tensor<3x4xi8>, i32, i32)
      outs(%c : tensor<2x4xi32>) -> tensor<2x4xi32>
  return %0 : tensor<2x4xi32>
}

func.func @window(%in: tensor<1x?x?x3xf16>, %filter: tensor<3x3x3x8xf16>, %out: tensor<1x?x?x8xf32>) -> tensor<1x?x?x8xf32> {
  %0 = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[4, 1]> : tensor<2xi64>}
      ins(%in, %filter : tensor<1x?x?x3xf16>, tensor<3x3x3x8xf16>) outs(%out : tensor<1x?x?x8xf32>) -> tensor<1x?x?x8xf32>
  return %0 : tensor<1x?x?x8xf32>
}

func.func @axes(%a: tensor<2x3x4xf32>, %moved: tensor<3x4x2xf32>, %sums: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.transpose ins(%a : tensor<2x3x4xf32>) outs(%moved : tensor<3x4x2xf32>) permutation = [1, 2, 0]
  %1 = linalg.reduce { arith.addf } ins(%0 : tensor<3x4x2xf32>) outs(%sums : tensor<4xf32>) dimensions = [0, 2]
  return %1 : tensor<4xf32>
}

// EXPECTED:
// module {
//   func.func @zero_points(%arg0: tensor<2x3xi8>, %arg1: tensor<3x4xi8>, %arg2: i32, %arg3: i32, %arg4: tensor<2x4xi32>) -> tensor<2x4xi32> {
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<2x3xi8>, tensor<3x4xi8>) outs(%arg4 : tensor<2x4xi32>) {
//     ^bb0(%arg5: i8, %arg6: i8, %arg7: i32):
//       %1 = arith.extsi %arg5 : i8 to i32
//       %2 = arith.subi %1, %arg2 : i32
//       %3 = arith.extsi %arg6 : i8 to i32
//       %4 = arith.subi %3, %arg3 : i32
//       %5 = arith.muli %2, %4 : i32
//       %6 = arith.addi %arg7, %5 : i32
//       linalg.yield %6 : i32
//     } -> tensor<2x4xi32>
//     return %0 : tensor<2x4xi32>
//   }
//   func.func @window(%arg0: tensor<1x?x?x3xf16>, %arg1: tensor<3x3x3x8xf16>, %arg2: tensor<1x?x?x8xf32>) -> tensor<1x?x?x8xf32> {
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d0, d1 * 2 + d4 * 4, d2 * 3 + d5, d6)>, affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d4, d5, d6, d3)>, affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]} ins(%arg0, %arg1 : tensor<1x?x?x3xf16>, tensor<3x3x3x8xf16>) outs(%arg2 : tensor<1x?x?x8xf32>) {
//     ^bb0(%arg3: f16, %arg4: f16, %arg5: f32):
//       %1 = arith.extf %arg3 : f16 to f32
//       %2 = arith.extf %arg4 : f16 to f32
//       %3 = arith.mulf %1, %2 : f32
//       %4 = arith.addf %arg5, %3 : f32
//       linalg.yield %4 : f32
//     } -> tensor<1x?x?x8xf32>
//     return %0 : tensor<1x?x?x8xf32>
//   }
//   func.func @axes(%arg0: tensor<2x3x4xf32>, %arg1: tensor<3x4x2xf32>, %arg2: tensor<4xf32>) -> tensor<4xf32> {
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x3x4xf32>) outs(%arg1 : tensor<3x4x2xf32>) {
//     ^bb0(%arg3: f32, %arg4: f32):
//       linalg.yield %arg3 : f32
//     } -> tensor<3x4x2xf32>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d1)>], iterator_types = ["reduction", "parallel", "reduction"]} ins(%0 : tensor<3x4x2xf32>) outs(%arg2 : tensor<4xf32>) {
//     ^bb0(%arg5: f32, %arg6: f32):
//       %2 = arith.addf %arg6, %arg5 : f32
//       linalg.yield %2 : f32
//     } -> tensor<4xf32>
//     return %1 : tensor<4xf32>
//   }
// }
