// RUN: opt --tilery-materialize-encodings

#panels = #tilery.layout<affine_map<(k, n) -> (n floordiv 4, k, n mod 4)>>

util.global private @weights : tensor<2x3xf32, #panels>
util.initializer {
  %dense = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %packed = flow.tensor.encode %dense : tensor<2x3xf32> -> tensor<2x3xf32, #panels>
  util.global.store %packed, @weights : tensor<2x3xf32, #panels>
  util.return
}

func.func @by_global(%x: tensor<1x2xf32>, %s: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %w = util.global.load @weights : tensor<2x3xf32, #panels>
  %result = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<1x2xf32>, tensor<2x3xf32, #panels>) outs(%s : tensor<1x3xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<1x3xf32>
  return %result : tensor<1x3xf32>
}

// EXPECTED:
// module {
//   util.global private @weights_packed : tensor<1x2x4xf32>
//   util.initializer {
//     %cst = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
//     %cst_1 = arith.constant 0.0 : f32
//     %0 = tensor.pad %cst low[0, 0] high[0, 1] {
//     ^bb0(%arg0: index, %arg1: index):
//       tensor.yield %cst_1 : f32
//     } : tensor<2x3xf32> to tensor<2x4xf32>
//     %1 = flow.tensor.reshape %0 : tensor<2x4xf32> -> tensor<2x1x4xf32>
//     %2 = tensor.empty() : tensor<1x2x4xf32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d0, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1 : tensor<2x1x4xf32>) outs(%2 : tensor<1x2x4xf32>) {
//     ^bb0(%arg2: f32, %arg3: f32):
//       linalg.yield %arg2 : f32
//     } -> tensor<1x2x4xf32>
//     util.global.store %3, @weights_packed : tensor<1x2x4xf32>
//     util.return
//   }
//   func.func @by_global(%arg0: tensor<1x2xf32>, %arg1: tensor<1x3xf32>) -> tensor<1x3xf32> {
//     %0 = util.global.load @weights_packed : tensor<1x2x4xf32>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1 floordiv 4, d2, d1 mod 4)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %0 : tensor<1x2xf32>, tensor<1x2x4xf32>) outs(%arg1 : tensor<1x3xf32>) {
//     ^bb0(%arg2: f32, %arg3: f32, %arg4: f32):
//       %2 = arith.mulf %arg2, %arg3 : f32
//       %3 = arith.addf %arg4, %2 : f32
//       linalg.yield %3 : f32
//     } -> tensor<1x3xf32>
//     return %1 : tensor<1x3xf32>
//   }
// }
