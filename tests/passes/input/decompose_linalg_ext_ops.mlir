// RUN: opt --tilery-decompose-linalg-ext-ops --canonicalize
func.func @rows(%x: tensor<5x2xf32>, %rows: tensor<3xi32>, %out: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %picked = iree_linalg_ext.gather dimension_map = [0] ins(%x, %rows : tensor<5x2xf32>, tensor<3xi32>) outs(%out : tensor<3x2xf32>) -> tensor<3x2xf32>
  return %picked : tensor<3x2xf32>
}

// EXPECTED:
// module {
//   func.func @rows(%arg0: tensor<5x2xf32>, %arg1: tensor<3xi32>, %arg2: tensor<3x2xf32>) -> tensor<3x2xf32> {
//     %0 = tensor.empty() : tensor<3x2xf32>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<3xi32>) outs(%0 : tensor<3x2xf32>) {
//     ^bb0(%arg3: i32, %arg4: f32):
//       %2 = linalg.index 1 : index
//       %3 = arith.index_cast %arg3 : i32 to index
//       %4 = tensor.extract %arg0[%3, %2] : tensor<5x2xf32>
//       linalg.yield %4 : f32
//     } -> tensor<3x2xf32>
//     return %1 : tensor<3x2xf32>
//   }
// }
