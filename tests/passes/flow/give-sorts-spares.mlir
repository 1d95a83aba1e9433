// RUN: opt --tilery-give-sorts-spares
func.func @sort(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = iree_linalg_ext.sort dimension(0) outs(%x : tensor<?xf32>) {
  ^bb0(%a: f32, %b: f32):
    %less = arith.cmpf olt, %a, %b : f32
    iree_linalg_ext.yield %less : i1
  } -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// EXPECTED:
// module {
//   func.func @sort(%arg0: tensor<?xf32>) -> tensor<?xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
//     %1 = tensor.empty(%0) : tensor<?xf32>
//     %2:2 = iree_linalg_ext.sort {has_spares} dimension(0) outs(%arg0, %1 : tensor<?xf32>, tensor<?xf32>) {
//     ^bb0(%arg1: f32, %arg2: f32):
//       %3 = arith.cmpf olt, %arg1, %arg2 : f32
//       iree_linalg_ext.yield %3 : i1
//     } -> tensor<?xf32>, tensor<?xf32>
//     return %2#0 : tensor<?xf32>
//   }
// }
