// RUN: opt --convert-elementwise-to-linalg --iree-dispatch-creation-form-scalar-dispatches
func.func @main(%a: tensor<f32>, %b: tensor<f32>, %steps: tensor<1xi32>, %row: tensor<4xf32>) -> (tensor<f32>, tensor<f32>, tensor<1xi32>, tensor<4xf32>, tensor<f32>) {
  %sum = arith.addf %a, %b : tensor<f32>
  %doubled = arith.addf %row, %row : tensor<4xf32>
  %product = arith.mulf %sum, %b : tensor<f32>
  %next = arith.addi %steps, %steps : tensor<1xi32>
  %read = tensor.extract %product[] : tensor<f32>
  %again = tensor.from_elements %read : tensor<f32>
  %late = arith.subf %again, %sum : tensor<f32>
  return %sum, %product, %next, %doubled, %late : tensor<f32>, tensor<f32>, tensor<1xi32>, tensor<4xf32>, tensor<f32>
}

// EXPECTED:
// module {
//   func.func @main(%arg0: tensor<f32>, %arg1: tensor<f32>, %arg2: tensor<1xi32>, %arg3: tensor<4xf32>) -> (tensor<f32>, tensor<f32>, tensor<1xi32>, tensor<4xf32>, tensor<f32>) {
//     %0 = tensor.empty() : tensor<f32>
//     %1 = tensor.empty() : tensor<4xf32>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg3, %arg3 : tensor<4xf32>, tensor<4xf32>) outs(%1 : tensor<4xf32>) {
//     ^bb0(%arg4: f32, %arg5: f32, %arg6: f32):
//       %3 = arith.addf %arg4, %arg5 : f32
//       linalg.yield %3 : f32
//     } -> tensor<4xf32>
//     %4 = tensor.empty() : tensor<f32>
//     %5 = tensor.empty() : tensor<1xi32>
//     %6:3 = flow.dispatch.region -> (tensor<f32>, tensor<f32>, tensor<1xi32>) {
//       %7 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []} ins(%arg0, %arg1 : tensor<f32>, tensor<f32>) outs(%0 : tensor<f32>) {
//       ^bb0(%arg7: f32, %arg8: f32, %arg9: f32):
//         %8 = arith.addf %arg7, %arg8 : f32
//         linalg.yield %8 : f32
//       } -> tensor<f32>
//       %9 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []} ins(%7, %arg1 : tensor<f32>, tensor<f32>) outs(%4 : tensor<f32>) {
//       ^bb0(%arg10: f32, %arg11: f32, %arg12: f32):
//         %10 = arith.mulf %arg10, %arg11 : f32
//         linalg.yield %10 : f32
//       } -> tensor<f32>
//       %11 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg2, %arg2 : tensor<1xi32>, tensor<1xi32>) outs(%5 : tensor<1xi32>) {
//       ^bb0(%arg13: i32, %arg14: i32, %arg15: i32):
//         %12 = arith.addi %arg13, %arg14 : i32
//         linalg.yield %12 : i32
//       } -> tensor<1xi32>
//       flow.return %7, %9, %11 : tensor<f32>, tensor<f32>, tensor<1xi32>
//     }
//     %13 = tensor.extract %6#1[] : tensor<f32>
//     %14 = tensor.from_elements %13 : tensor<f32>
//     %15 = tensor.empty() : tensor<f32>
//     %16 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []} ins(%14, %6#0 : tensor<f32>, tensor<f32>) outs(%15 : tensor<f32>) {
//     ^bb0(%arg16: f32, %arg17: f32, %arg18: f32):
//       %17 = arith.subf %arg16, %arg17 : f32
//       linalg.yield %17 : f32
//     } -> tensor<f32>
//     return %6#0, %6#1, %6#2, %2, %16 : tensor<f32>, tensor<f32>, tensor<1xi32>, tensor<4xf32>, tensor<f32>
//   }
// }
