// RUN: opt
func.func @tensors(%scope: !util.buffer, %layer: index, %offset: i64, %rows: index) -> tensor<?x8xf32> {
  %digits = util.string.itoa %layer : index -> !util.buffer
  %key = util.string.format "layer.{}.{}"(%layer, %digits) : (index, !util.buffer) -> !util.buffer
  %constant = flow.tensor.constant #flow.parameter.named<"bias"> : tensor<8xf32>
  %whole = flow.parameter.load %key[%offset] : tensor<4x8xf32>
  %part = flow.parameter.load %scope::%key[%offset] : tensor<?x8xf32>{%rows}
  %0 = flow.parameter.write %whole -> %key[%offset] : tensor<4x8xf32>
  %1 = flow.parameter.write %part -> %scope::%key[%offset] : tensor<?x8xf32>{%rows}
  return %1 : tensor<?x8xf32>
}

// EXPECTED:
// module {
//   func.func @tensors(%arg0: !util.buffer, %arg1: index, %arg2: i64, %arg3: index) -> tensor<?x8xf32> {
//     %0 = util.string.itoa %arg1 : index -> !util.buffer
//     %1 = util.string.format "layer.{}.{}"(%arg1, %0) : (index, !util.buffer) -> !util.buffer
//     %2 = flow.tensor.constant #flow.parameter.named<"bias"> : tensor<8xf32>
//     %3 = flow.parameter.load %1[%arg2] : tensor<4x8xf32>
//     %4 = flow.parameter.load %arg0::%1[%arg2] : tensor<?x8xf32>{%arg3}
//     %5 = flow.parameter.write %3 -> %1[%arg2] : tensor<4x8xf32>
//     %6 = flow.parameter.write %4 -> %arg0::%1[%arg2] : tensor<?x8xf32>{%arg3}
//     return %6 : tensor<?x8xf32>
//   }
// }
