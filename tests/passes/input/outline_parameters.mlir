// RUN: opt --tilery-outline-parameters --tilery-outline-fixed-parameter-loads --tilery-list-parameters
util.global private @rate = #flow.parameter.named<"rate"> : f32

// The load of "log" stays, because the program writes that.
func.func @main(%x: tensor<2xui8>) -> (tensor<2xui8>, tensor<2xui8>, tensor<2xui8>, tensor<2xui8>) {
  %weight = flow.tensor.constant #stream.parameter.named<"model"::"weight"> : tensor<2xui8>
  %offset = arith.constant 8 : i64
  %table = util.buffer.constant : !util.buffer = "table"
  %log = util.buffer.constant : !util.buffer = "log"
  %row = flow.parameter.load %table[%offset] : tensor<2xui8>
  %old = flow.parameter.load %log[%offset] : tensor<2xui8>
  %new = flow.parameter.write %x -> %log[%offset] : tensor<2xui8>
  return %weight, %row, %old, %new : tensor<2xui8>, tensor<2xui8>, tensor<2xui8>, tensor<2xui8>
}
