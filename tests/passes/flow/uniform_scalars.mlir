// RUN: opt --iree-dispatch-creation-form-dispatch-regions --iree-dispatch-creation-hoist-uniform-scalar-compute
// The division stays, since the host would fail on a zero.
#all = affine_map<(d0) -> (d0)>
func.func @uniform(%x: tensor<3xf32>, %count: i32, %by: i32) -> tensor<3xf32> {
  %empty = tensor.empty() : tensor<3xf32>
  %0 = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel"]} ins(%x : tensor<3xf32>) outs(%empty : tensor<3xf32>) {
  ^bb0(%element: f32, %out: f32):
    %three = arith.constant 3 : i32
    %tripled = arith.muli %count, %three : i32
    %scale = arith.sitofp %tripled : i32 to f32
    %part = arith.divsi %count, %by : i32
    %shift = arith.sitofp %part : i32 to f32
    %scaled = arith.mulf %element, %scale : f32
    %moved = arith.addf %scaled, %shift : f32
    linalg.yield %moved : f32
  } -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// EXPECTED:
// module {
//   func.func @uniform(%arg0: tensor<3xf32>, %arg1: i32, %arg2: i32) -> tensor<3xf32> {
//     %0 = tensor.empty() : tensor<3xf32>
//     %c3_i32 = arith.constant 3 : i32
//     %1 = arith.muli %arg1, %c3_i32 : i32
//     %2 = arith.sitofp %1 : i32 to f32
//     %3 = flow.dispatch.region -> (tensor<3xf32>) {
//       %4 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg0 : tensor<3xf32>) outs(%0 : tensor<3xf32>) {
//       ^bb0(%arg3: f32, %arg4: f32):
//         %c3_i32_1 = arith.constant 3 : i32
//         %5 = arith.divsi %arg1, %arg2 : i32
//         %6 = arith.sitofp %5 : i32 to f32
//         %7 = arith.mulf %arg3, %2 : f32
//         %8 = arith.addf %7, %6 : f32
//         linalg.yield %8 : f32
//       } -> tensor<3xf32>
//       flow.return %4 : tensor<3xf32>
//     }
//     return %3 : tensor<3xf32>
//   }
// }
