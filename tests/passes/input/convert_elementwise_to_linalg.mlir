// RUN: opt --convert-elementwise-to-linalg
func.func @main(%a: tensor<?x2xf32>, %b: tensor<?x2xf32>, %flag: i1) -> (tensor<?x2xi1>, tensor<?x2xf32>) {
  %less = arith.cmpf olt, %a, %b : tensor<?x2xf32>
  %power = math.exp %a : tensor<?x2xf32>
  // A choice between whole tensors computes nothing, and stays.
  %chosen = arith.select %flag, %power, %b : tensor<?x2xf32>
  return %less, %chosen : tensor<?x2xi1>, tensor<?x2xf32>
}

// EXPECTED:
// module {
//   func.func @main(%arg0: tensor<?x2xf32>, %arg1: tensor<?x2xf32>, %arg2: i1) -> (tensor<?x2xi1>, tensor<?x2xf32>) {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x2xf32>
//     %1 = tensor.empty(%0) : tensor<?x2xi1>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0, %arg1 : tensor<?x2xf32>, tensor<?x2xf32>) outs(%1 : tensor<?x2xi1>) {
//     ^bb0(%arg3: f32, %arg4: f32, %arg5: i1):
//       %3 = arith.cmpf olt, %arg3, %arg4 : f32
//       linalg.yield %3 : i1
//     } -> tensor<?x2xi1>
//     %c0_1 = arith.constant 0 : index
//     %4 = tensor.dim %arg0, %c0_1 : tensor<?x2xf32>
//     %5 = tensor.empty(%4) : tensor<?x2xf32>
//     %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<?x2xf32>) outs(%5 : tensor<?x2xf32>) {
//     ^bb0(%arg6: f32, %arg7: f32):
//       %7 = math.exp %arg6 : f32
//       linalg.yield %7 : f32
//     } -> tensor<?x2xf32>
//     %8 = arith.select %arg2, %6, %arg1 : tensor<?x2xf32>
//     return %2, %8 : tensor<?x2xi1>, tensor<?x2xf32>
//   }
// }
