// RUN: opt --tilery-decompose-linalg-ops --canonicalize --cse
func.func @softmax(%a: tensor<?x5xf32>) -> tensor<?x5xf32> {
  %0 = linalg.softmax dimension(1) ins(%a : tensor<?x5xf32>) outs(%a : tensor<?x5xf32>) -> tensor<?x5xf32>
  return %0 : tensor<?x5xf32>
}

func.func @there_and_back(%a: tensor<3x7xi8>, %tiled: tensor<2x3x4xi8>, %border: i8) -> tensor<3x7xi8> {
  %0 = linalg.pack %a padding_value(%border : i8) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [4]
      into %tiled : tensor<3x7xi8> -> tensor<2x3x4xi8>
  %1 = linalg.unpack %0 outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [4]
      into %a : tensor<2x3x4xi8> -> tensor<3x7xi8>
  return %1 : tensor<3x7xi8>
}

// EXPECTED:
// module {
//   func.func @softmax(%arg0: tensor<?x5xf32>) -> tensor<?x5xf32> {
//     %cst = arith.constant 0xFF800000 : f32
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x5xf32>
//     %1 = tensor.empty(%0) : tensor<?xf32>
//     %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<?xf32>) -> tensor<?xf32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<?x5xf32>) outs(%2 : tensor<?xf32>) {
//     ^bb0(%arg3: f32, %arg4: f32):
//       %4 = arith.maxnumf %arg4, %arg3 : f32
//       linalg.yield %4 : f32
//     } -> tensor<?xf32>
//     %5 = tensor.empty(%0) : tensor<?x5xf32>
//     %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0, %3 : tensor<?x5xf32>, tensor<?xf32>) outs(%5 : tensor<?x5xf32>) {
//     ^bb0(%arg5: f32, %arg6: f32, %arg7: f32):
//       %7 = arith.subf %arg5, %arg6 : f32
//       %8 = math.exp %7 : f32
//       linalg.yield %8 : f32
//     } -> tensor<?x5xf32>
//     %cst_1 = arith.constant 0.0 : f32
//     %9 = linalg.fill ins(%cst_1 : f32) outs(%1 : tensor<?xf32>) -> tensor<?xf32>
//     %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%6 : tensor<?x5xf32>) outs(%9 : tensor<?xf32>) {
//     ^bb0(%arg10: f32, %arg11: f32):
//       %11 = arith.addf %arg11, %arg10 : f32
//       linalg.yield %11 : f32
//     } -> tensor<?xf32>
//     %12 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%6, %10 : tensor<?x5xf32>, tensor<?xf32>) outs(%5 : tensor<?x5xf32>) {
//     ^bb0(%arg12: f32, %arg13: f32, %arg14: f32):
//       %13 = arith.divf %arg12, %arg13 : f32
//       linalg.yield %13 : f32
//     } -> tensor<?x5xf32>
//     return %12 : tensor<?x5xf32>
//   }
//   func.func @there_and_back(%arg0: tensor<3x7xi8>, %arg1: tensor<2x3x4xi8>, %arg2: i8) -> tensor<3x7xi8> {
//     %0 = tensor.pad %arg0 low[0, 0] high[0, 1] {
//     ^bb0(%arg3: index, %arg4: index):
//       tensor.yield %arg2 : i8
//     } : tensor<3x7xi8> to tensor<3x8xi8>
//     %1 = flow.tensor.reshape %0 : tensor<3x8xi8> -> tensor<3x2x4xi8>
//     %2 = tensor.empty() : tensor<2x3x4xi8>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1 : tensor<3x2x4xi8>) outs(%2 : tensor<2x3x4xi8>) {
//     ^bb0(%arg5: i8, %arg6: i8):
//       linalg.yield %arg5 : i8
//     } -> tensor<2x3x4xi8>
//     %4 = tensor.empty() : tensor<3x2x4xi8>
//     %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%3 : tensor<2x3x4xi8>) outs(%4 : tensor<3x2x4xi8>) {
//     ^bb0(%arg7: i8, %arg8: i8):
//       linalg.yield %arg7 : i8
//     } -> tensor<3x2x4xi8>
//     %6 = flow.tensor.reshape %5 : tensor<3x2x4xi8> -> tensor<3x8xi8>
//     %7 = tensor.extract_slice %6[0, 0] [3, 7] [1, 1] : tensor<3x8xi8> to tensor<3x7xi8>
//     return %7 : tensor<3x7xi8>
//   }
// }
