// RUN: opt --iree-dispatch-creation-fold-unit-extent-dims --canonicalize --cse

util.global private mutable @sum = dense<1.0> : tensor<1x3xf32>
util.global private @scale = dense<[[1.0, 2.0, 3.0]]> : tensor<1x3xf32>

// The globals lose their first axis.
func.func @total(%x: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %old = util.global.load @sum : tensor<1x3xf32>
  %scale = util.global.load @scale : tensor<1x3xf32>
  %new = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x, %scale : tensor<1x3xf32>, tensor<1x3xf32>) outs(%old : tensor<1x3xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.mulf %a, %b : f32
    %s = arith.addf %r, %out : f32
    linalg.yield %s : f32
  } -> tensor<1x3xf32>
  util.global.store %new, @sum : tensor<1x3xf32>
  return %new : tensor<1x3xf32>
}

// EXPECTED:
// module {
//   util.global private mutable @sum = dense<1.0> : tensor<3xf32>
//   util.global private @scale = dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
//   func.func @total(%arg0: tensor<1x3xf32>) -> tensor<1x3xf32> {
//     %0 = util.global.load @sum : tensor<3xf32>
//     %1 = util.global.load @scale : tensor<3xf32>
//     %2 = flow.tensor.reshape %arg0 : tensor<1x3xf32> -> tensor<3xf32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%2, %1 : tensor<3xf32>, tensor<3xf32>) outs(%0 : tensor<3xf32>) {
//     ^bb0(%arg1: f32, %arg2: f32, %arg3: f32):
//       %4 = arith.mulf %arg1, %arg2 : f32
//       %5 = arith.addf %4, %arg3 : f32
//       linalg.yield %5 : f32
//     } -> tensor<3xf32>
//     %6 = flow.tensor.reshape %3 : tensor<3xf32> -> tensor<1x3xf32>
//     util.global.store %3, @sum : tensor<3xf32>
//     return %6 : tensor<1x3xf32>
//   }
// }
