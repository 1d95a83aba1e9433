// RUN: opt --linalg-generalize-named-ops --iree-dispatch-creation-set-encoding

// Only the marked product is encoded.
func.func @products(%x: tensor<?x2xf32>, %y: tensor<2x3xf32>, %s: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %a = linalg.matmul {iree.opt.data_tiling} ins(%x, %y : tensor<?x2xf32>, tensor<2x3xf32>) outs(%s : tensor<?x3xf32>) -> tensor<?x3xf32>
  %b = linalg.matmul ins(%x, %y : tensor<?x2xf32>, tensor<2x3xf32>) outs(%a : tensor<?x3xf32>) -> tensor<?x3xf32>
  return %b : tensor<?x3xf32>
}

// EXPECTED:
// module {
//   func.func @products(%arg0: tensor<?x2xf32>, %arg1: tensor<2x3xf32>, %arg2: tensor<?x3xf32>) -> tensor<?x3xf32> {
//     %0 = iree_encoding.set_encoding %arg1 : tensor<2x3xf32> -> tensor<2x3xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %0 : tensor<?x2xf32>, tensor<2x3xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>) outs(%arg2 : tensor<?x3xf32>) attrs = {iree.opt.data_tiling} {
//     ^bb0(%arg3: f32, %arg4: f32, %arg5: f32):
//       %2 = arith.mulf %arg3, %arg4 : f32
//       %3 = arith.addf %arg5, %2 : f32
//       linalg.yield %3 : f32
//     } -> tensor<?x3xf32>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<?x2xf32>, tensor<2x3xf32>) outs(%1 : tensor<?x3xf32>) {
//     ^bb0(%arg6: f32, %arg7: f32, %arg8: f32):
//       %5 = arith.mulf %arg6, %arg7 : f32
//       %6 = arith.addf %arg8, %5 : f32
//       linalg.yield %6 : f32
//     } -> tensor<?x3xf32>
//     return %4 : tensor<?x3xf32>
//   }
// }
