// RUN: opt --tosa-to-linalg --canonicalize --cse
func.func @main(%x: tensor<?x2x3xf32>, %mean: tensor<1x1x3xf32>) -> tensor<?x6xf32> {
  %shape = tosa.const_shape values(dense<[-1, 6]> : tensor<2xindex>) : () -> !tosa.shape<2>
  %0 = tosa.sub %x, %mean : (tensor<?x2x3xf32>, tensor<1x1x3xf32>) -> tensor<?x2x3xf32>
  %1 = tosa.add %0, %x : (tensor<?x2x3xf32>, tensor<?x2x3xf32>) -> tensor<?x2x3xf32>
  %2 = tosa.reshape %1, %shape : (tensor<?x2x3xf32>, !tosa.shape<2>) -> tensor<?x6xf32>
  return %2 : tensor<?x6xf32>
}

// EXPECTED:
// module {
//   func.func @main(%arg0: tensor<?x2x3xf32>, %arg1: tensor<1x1x3xf32>) -> tensor<?x6xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x2x3xf32>
//     %1 = tensor.empty(%0) : tensor<?x2x3xf32>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (0, 0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0, %arg1 : tensor<?x2x3xf32>, tensor<1x1x3xf32>) outs(%1 : tensor<?x2x3xf32>) {
//     ^bb0(%arg2: f32, %arg3: f32, %arg4: f32):
//       %3 = arith.subf %arg2, %arg3 : f32
//       linalg.yield %3 : f32
//     } -> tensor<?x2x3xf32>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%2, %arg0 : tensor<?x2x3xf32>, tensor<?x2x3xf32>) outs(%1 : tensor<?x2x3xf32>) {
//     ^bb0(%arg5: f32, %arg6: f32, %arg7: f32):
//       %5 = arith.addf %arg5, %arg6 : f32
//       linalg.yield %5 : f32
//     } -> tensor<?x2x3xf32>
//     %6 = flow.tensor.reshape %4 : tensor<?x2x3xf32>{%0} -> tensor<?x6xf32>{%0}
//     return %6 : tensor<?x6xf32>
//   }
// }
