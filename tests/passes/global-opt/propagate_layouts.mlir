// RUN: opt --iree-input-transformation-pipeline --tilery-propagate-layouts --cse

// Both convolutions and the pad between them become channels-last. One transpose is left, at the end.
func.func @chain(%x: tensor<1x2x8xf32>, %first: tensor<4x2x3xf32>, %second: tensor<5x4x3xf32>) -> tensor<1x5x6xf32> {
  %zero = arith.constant 0.0 : f32
  %four = tensor.splat %zero : tensor<1x4x6xf32>
  %five = tensor.splat %zero : tensor<1x5x6xf32>
  %hidden = linalg.conv_1d_ncw_fcw ins(%x, %first : tensor<1x2x8xf32>, tensor<4x2x3xf32>) outs(%four : tensor<1x4x6xf32>) -> tensor<1x4x6xf32>
  %padded = tensor.pad %hidden low[0, 0, 1] high[0, 0, 1] {
  ^bb0(%n: index, %c: index, %w: index):
    tensor.yield %zero : f32
  } : tensor<1x4x6xf32> to tensor<1x4x8xf32>
  %y = linalg.conv_1d_ncw_fcw ins(%padded, %second : tensor<1x4x8xf32>, tensor<5x4x3xf32>) outs(%five : tensor<1x5x6xf32>) -> tensor<1x5x6xf32>
  return %y : tensor<1x5x6xf32>
}

// The transposes meet and cancel.
func.func @cancels(%x: tensor<2x3x4xf32>) -> tensor<6x2xf32> {
  %one = tensor.empty() : tensor<4x2x3xf32>
  %other = tensor.empty() : tensor<6x2xf32>
  %turned = linalg.transpose ins(%x : tensor<2x3x4xf32>) outs(%one : tensor<4x2x3xf32>) permutation = [2, 0, 1]
  %flat = flow.tensor.reshape %turned : tensor<4x2x3xf32> -> tensor<4x6xf32>
  %part = tensor.extract_slice %flat[1, 0] [2, 6] [1, 1] : tensor<4x6xf32> to tensor<2x6xf32>
  %y = linalg.transpose ins(%part : tensor<2x6xf32>) outs(%other : tensor<6x2xf32>) permutation = [1, 0]
  return %y : tensor<6x2xf32>
}

// The merge needs a copy anyway, and the source's rows are too short to keep.
func.func @short_rows(%x: tensor<3x16x2xf32>) -> tensor<6x16xf32> {
  %empty = tensor.empty() : tensor<3x2x16xf32>
  %turned = linalg.transpose ins(%x : tensor<3x16x2xf32>) outs(%empty : tensor<3x2x16xf32>) permutation = [0, 2, 1]
  %flat = flow.tensor.reshape %turned : tensor<3x2x16xf32> -> tensor<6x16xf32>
  return %flat : tensor<6x16xf32>
}

// EXPECTED:
// module {
//   func.func @chain(%arg0: tensor<1x2x8xf32>, %arg1: tensor<4x2x3xf32>, %arg2: tensor<5x4x3xf32>) -> tensor<1x5x6xf32> {
//     %cst = arith.constant 0.0 : f32
//     %0 = tensor.empty() : tensor<1x6x4xf32>
//     %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<1x6x4xf32>) -> tensor<1x6x4xf32>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d3, d2 + d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d1, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d2, d1)>], iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]} ins(%arg0, %arg1 : tensor<1x2x8xf32>, tensor<4x2x3xf32>) outs(%1 : tensor<1x6x4xf32>) {
//     ^bb0(%arg5: f32, %arg6: f32, %arg7: f32):
//       %3 = arith.mulf %arg5, %arg6 : f32
//       %4 = arith.addf %arg7, %3 : f32
//       linalg.yield %4 : f32
//     } -> tensor<1x6x4xf32>
//     %5 = tensor.pad %2 low[0, 1, 0] high[0, 1, 0] {
//     ^bb0(%arg8: index, %arg9: index, %arg10: index):
//       tensor.yield %cst : f32
//     } : tensor<1x6x4xf32> to tensor<1x8x4xf32>
//     %6 = tensor.empty() : tensor<1x6x5xf32>
//     %7 = linalg.fill ins(%cst : f32) outs(%6 : tensor<1x6x5xf32>) -> tensor<1x6x5xf32>
//     %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d2 + d4, d3)>, affine_map<(d0, d1, d2, d3, d4) -> (d1, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d2, d1)>], iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]} ins(%5, %arg2 : tensor<1x8x4xf32>, tensor<5x4x3xf32>) outs(%7 : tensor<1x6x5xf32>) {
//     ^bb0(%arg13: f32, %arg14: f32, %arg15: f32):
//       %9 = arith.mulf %arg13, %arg14 : f32
//       %10 = arith.addf %arg15, %9 : f32
//       linalg.yield %10 : f32
//     } -> tensor<1x6x5xf32>
//     %11 = tensor.empty() : tensor<1x5x6xf32>
//     %12 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8 : tensor<1x6x5xf32>) outs(%11 : tensor<1x5x6xf32>) {
//     ^bb0(%arg16: f32, %arg17: f32):
//       linalg.yield %arg16 : f32
//     } -> tensor<1x5x6xf32>
//     return %12 : tensor<1x5x6xf32>
//   }
//   func.func @cancels(%arg0: tensor<2x3x4xf32>) -> tensor<6x2xf32> {
//     %0 = flow.tensor.reshape %arg0 : tensor<2x3x4xf32> -> tensor<6x4xf32>
//     %1 = tensor.extract_slice %0[0, 1] [6, 2] [1, 1] : tensor<6x4xf32> to tensor<6x2xf32>
//     return %1 : tensor<6x2xf32>
//   }
//   func.func @short_rows(%arg0: tensor<3x16x2xf32>) -> tensor<6x16xf32> {
//     %0 = tensor.empty() : tensor<3x2x16xf32>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<3x16x2xf32>) outs(%0 : tensor<3x2x16xf32>) {
//     ^bb0(%arg1: f32, %arg2: f32):
//       linalg.yield %arg1 : f32
//     } -> tensor<3x2x16xf32>
//     %2 = flow.tensor.reshape %1 : tensor<3x2x16xf32> -> tensor<6x16xf32>
//     return %2 : tensor<6x16xf32>
//   }
// }
