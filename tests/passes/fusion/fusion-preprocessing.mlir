// RUN: opt --iree-dispatch-creation-fusion-preprocessing --canonicalize --cse

// The transpose becomes a map, and the fill a scalar.
func.func @absorbed(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %two = arith.constant 2.0 : f32
  %e = tensor.empty() : tensor<3x2xf32>
  %twos = linalg.fill ins(%two : f32) outs(%e : tensor<3x2xf32>) -> tensor<3x2xf32>
  %t = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<2x3xf32>) outs(%e : tensor<3x2xf32>) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> tensor<3x2xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%t, %twos : tensor<3x2xf32>, tensor<3x2xf32>) outs(%e : tensor<3x2xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.mulf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<3x2xf32>
  return %p : tensor<3x2xf32>
}

// EXPECTED:
// module {
//   func.func @absorbed(%arg0: tensor<2x3xf32>) -> tensor<3x2xf32> {
//     %0 = tensor.empty() : tensor<3x2xf32>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<2x3xf32>) outs(%0 : tensor<3x2xf32>) {
//     ^bb0(%arg1: f32, %arg2: f32):
//       %cst = arith.constant 2.0 : f32
//       %2 = arith.mulf %arg1, %cst : f32
//       linalg.yield %2 : f32
//     } -> tensor<3x2xf32>
//     return %1 : tensor<3x2xf32>
//   }
// }
