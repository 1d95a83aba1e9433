// RUN: opt
// Spellings that earlier versions of MLIR print.
!square = tensor<4x4xf32>

func.func @older(%a: !square) {
  %0 = linalg.add ins(%a, %a : !square, !square) outs(%a : !square) -> !square
  %1 = linalg.matmul_transpose_b ins(%a, %a : !square, !square) outs(%a : !square) -> !square
  %2 = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%a : !square) outs(%a : !square) -> !square
  %3 = linalg.map ins(%a : !square) outs(%a : !square) (%in: f32) {
    linalg.yield %in : f32
  }
  return
}

// EXPECTED:
// module {
//   func.func @older(%arg0: tensor<4x4xf32>) {
//     %0 = linalg.add ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
//     %2 = linalg.matmul_transpose_b ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
//     %5 = linalg.elementwise <exp> indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>] ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
//     %7 = linalg.map ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) (%arg9: f32, %arg10: f32) {
//       linalg.yield %arg9 : f32
//     }
//     return
//   }
// }
