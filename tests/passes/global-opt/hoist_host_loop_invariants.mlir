// RUN: opt --tilery-hoist-host-loop-invariants --cse
// %weights is only handed on, so its sum is the same on every trip. %a and %b change places, so they stay.
func.func @main(%weights: tensor<4xf32>, %x: f32, %y: f32, %limit: f32) -> (tensor<4xf32>, f32, f32) {
  %r:3 = scf.while (%w = %weights, %a = %x, %b = %y) : (tensor<4xf32>, f32, f32) -> (f32, f32, tensor<4xf32>) {
    %goes_on = arith.cmpf olt, %a, %limit : f32
    scf.condition(%goes_on) %a, %b, %w : f32, f32, tensor<4xf32>
  } do {
  ^bb0(%a: f32, %b: f32, %w: tensor<4xf32>):
    %zero = arith.constant dense<0.0> : tensor<f32>
    %sum = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
        ins(%w : tensor<4xf32>) outs(%zero : tensor<f32>) {
    ^bb0(%next: f32, %total: f32):
      %more = arith.addf %next, %total : f32
      linalg.yield %more : f32
    } -> tensor<f32>
    %step = tensor.extract %sum[] : tensor<f32>
    %raised = arith.addf %b, %step : f32
    scf.yield %w, %raised, %a : tensor<4xf32>, f32, f32
  }
  return %r#2, %r#0, %r#1 : tensor<4xf32>, f32, f32
}

// EXPECTED:
// module {
//   func.func @main(%arg0: tensor<4xf32>, %arg1: f32, %arg2: f32, %arg3: f32) -> (tensor<4xf32>, f32, f32) {
//     %cst = arith.constant dense<0.0> : tensor<f32>
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%arg0 : tensor<4xf32>) outs(%cst : tensor<f32>) {
//     ^bb0(%arg4: f32, %arg5: f32):
//       %1 = arith.addf %arg4, %arg5 : f32
//       linalg.yield %1 : f32
//     } -> tensor<f32>
//     %2:2 = scf.while (%arg6 = %arg1, %arg7 = %arg2) : (f32, f32) -> (f32, f32) {
//       %3 = arith.cmpf olt, %arg6, %arg3 : f32
//       scf.condition(%3) %arg6, %arg7 : f32, f32
//     } do {
//     ^bb0(%arg8: f32, %arg9: f32):
//       %4 = tensor.extract %0[] : tensor<f32>
//       %5 = arith.addf %arg9, %4 : f32
//       scf.yield %5, %arg8 : f32, f32
//     }
//     return %arg0, %2#0, %2#1 : tensor<4xf32>, f32, f32
//   }
// }
