// RUN: opt --tilery-drop-encodings
#tiled = #iree_encoding.encoding<operand_index = 0 : index, op_type = matmul, element_types = [f32, f32, f32]>
util.global private mutable @kept : tensor<2x2xf32, #tiled>
func.func @keep(%x: tensor<2x2xf32>) {
  %encoded = flow.tensor.encode %x : tensor<2x2xf32> -> tensor<2x2xf32, #tiled>
  util.global.store %encoded, @kept : tensor<2x2xf32, #tiled>
  return
}

// EXPECTED:
// module {
//   util.global private mutable @kept : tensor<2x2xf32>
//   func.func @keep(%arg0: tensor<2x2xf32>) {
//     util.global.store %arg0, @kept : tensor<2x2xf32>
//     return
//   }
// }
