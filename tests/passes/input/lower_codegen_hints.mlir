// RUN: opt --tilery-lower-codegen-hints

func.func @main(%x: tensor<8xf32>, %place: index) -> (tensor<8xf32>, f32) {
  %weights = arith.constant dense<2.0> : tensor<8xf32>
  %visible = iree_codegen.fusion_barrier %weights : tensor<8xf32>
  %product = arith.mulf %x, %visible : tensor<8xf32>
  %stored = iree_codegen.fusion_barrier %product : tensor<8xf32>
  %swizzled = iree_codegen.swizzle_hint %stored[#iree_codegen.rotate_rows<4, 2>] : tensor<8xf32>
  %hinted = iree_codegen.index_hint %place("uniform") : index
  %element = tensor.extract %swizzled[%hinted] : tensor<8xf32>
  return %swizzled, %element : tensor<8xf32>, f32
}

// EXPECTED:
// module {
//   func.func @main(%arg0: tensor<8xf32>, %arg1: index) -> (tensor<8xf32>, f32) {
//     %cst = arith.constant dense<2.0> : tensor<8xf32>
//     %0 = arith.mulf %arg0, %cst : tensor<8xf32>
//     %1 = util.optimization_barrier %0 : tensor<8xf32>
//     %2 = tensor.extract %1[%arg1] : tensor<8xf32>
//     return %1, %2 : tensor<8xf32>, f32
//   }
// }
