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
