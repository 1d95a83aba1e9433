// RUN: opt --iree-input-transformation-pipeline --iree-dispatch-creation-form-dispatch-regions

// A product takes on the op after it, but not the op before it, which it would repeat for each column.
func.func @product(%x: tensor<2x3xf32>, %w: tensor<3x4xf32>, %s: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %before = math.exp %x : tensor<2x3xf32>
  %sums = linalg.matmul ins(%before, %w : tensor<2x3xf32>, tensor<3x4xf32>) outs(%s : tensor<2x4xf32>) -> tensor<2x4xf32>
  %after = math.tanh %sums : tensor<2x4xf32>
  return %after : tensor<2x4xf32>
}

// A slice costs nothing, so each reader gets its own.
func.func @shared_view(%x: tensor<8xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %part = tensor.extract_slice %x[1] [4] [2] : tensor<8xf32> to tensor<4xf32>
  %a = math.exp %part : tensor<4xf32>
  %b = math.tanh %part : tensor<4xf32>
  return %a, %b : tensor<4xf32>, tensor<4xf32>
}

// Inside the transpose's loops, each step of the sums would gather its vector.
func.func @turned_sums(%x: tensor<4x8x16xf32>, %s: tensor<8x16xf32>) -> tensor<16x8xf32> {
  %sums = linalg.reduce { arith.addf } ins(%x : tensor<4x8x16xf32>) outs(%s : tensor<8x16xf32>) dimensions = [0]
  %empty = tensor.empty() : tensor<16x8xf32>
  %turned = linalg.transpose ins(%sums : tensor<8x16xf32>) outs(%empty : tensor<16x8xf32>) permutation = [1, 0]
  return %turned : tensor<16x8xf32>
}

// EXPECTED:
// module {
//   func.func @product(%arg0: tensor<2x3xf32>, %arg1: tensor<3x4xf32>, %arg2: tensor<2x4xf32>) -> tensor<2x4xf32> {
//     %0 = tensor.empty() : tensor<2x3xf32>
//     %1 = flow.dispatch.region -> (tensor<2x3xf32>) {
//       %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<2x3xf32>) outs(%0 : tensor<2x3xf32>) {
//       ^bb0(%arg3: f32, %arg4: f32):
//         %3 = math.exp %arg3 : f32
//         linalg.yield %3 : f32
//       } -> tensor<2x3xf32>
//       flow.return %2 : tensor<2x3xf32>
//     }
//     %4 = tensor.empty() : tensor<2x4xf32>
//     %5 = flow.dispatch.region -> (tensor<2x4xf32>) {
//       %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%1, %arg1 : tensor<2x3xf32>, tensor<3x4xf32>) outs(%arg2 : tensor<2x4xf32>) {
//       ^bb0(%arg5: f32, %arg6: f32, %arg7: f32):
//         %7 = arith.mulf %arg5, %arg6 : f32
//         %8 = arith.addf %arg7, %7 : f32
//         linalg.yield %8 : f32
//       } -> tensor<2x4xf32>
//       %9 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%6 : tensor<2x4xf32>) outs(%4 : tensor<2x4xf32>) {
//       ^bb0(%arg8: f32, %arg9: f32):
//         %10 = math.tanh %arg8 : f32
//         linalg.yield %10 : f32
//       } -> tensor<2x4xf32>
//       flow.return %9 : tensor<2x4xf32>
//     }
//     return %5 : tensor<2x4xf32>
//   }
//   func.func @shared_view(%arg0: tensor<8xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
//     %0 = tensor.empty() : tensor<4xf32>
//     %1 = flow.dispatch.region -> (tensor<4xf32>) {
//       %2 = tensor.extract_slice %arg0[1] [4] [2] : tensor<8xf32> to tensor<4xf32>
//       %3 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%2 : tensor<4xf32>) outs(%0 : tensor<4xf32>) {
//       ^bb0(%arg1: f32, %arg2: f32):
//         %4 = math.exp %arg1 : f32
//         linalg.yield %4 : f32
//       } -> tensor<4xf32>
//       flow.return %3 : tensor<4xf32>
//     }
//     %5 = flow.dispatch.region -> (tensor<4xf32>) {
//       %6 = tensor.extract_slice %arg0[1] [4] [2] : tensor<8xf32> to tensor<4xf32>
//       %7 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%6 : tensor<4xf32>) outs(%0 : tensor<4xf32>) {
//       ^bb0(%arg3: f32, %arg4: f32):
//         %8 = math.tanh %arg3 : f32
//         linalg.yield %8 : f32
//       } -> tensor<4xf32>
//       flow.return %7 : tensor<4xf32>
//     }
//     return %1, %5 : tensor<4xf32>, tensor<4xf32>
//   }
//   func.func @turned_sums(%arg0: tensor<4x8x16xf32>, %arg1: tensor<8x16xf32>) -> tensor<16x8xf32> {
//     %0 = flow.dispatch.region -> (tensor<8x16xf32>) {
//       %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>], iterator_types = ["reduction", "parallel", "parallel"]} ins(%arg0 : tensor<4x8x16xf32>) outs(%arg1 : tensor<8x16xf32>) {
//       ^bb0(%arg2: f32, %arg3: f32):
//         %2 = arith.addf %arg3, %arg2 : f32
//         linalg.yield %2 : f32
//       } -> tensor<8x16xf32>
//       flow.return %1 : tensor<8x16xf32>
//     }
//     %3 = tensor.empty() : tensor<16x8xf32>
//     %4 = flow.dispatch.region -> (tensor<16x8xf32>) {
//       %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%0 : tensor<8x16xf32>) outs(%3 : tensor<16x8xf32>) {
//       ^bb0(%arg4: f32, %arg5: f32):
//         linalg.yield %arg4 : f32
//       } -> tensor<16x8xf32>
//       flow.return %5 : tensor<16x8xf32>
//     }
//     return %4 : tensor<16x8xf32>
//   }
// }
