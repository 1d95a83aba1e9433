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

// EXPECTED:
// module attributes {iree.reflection = {tilery.parameter.0 = "read\09*xui8\09\09table", tilery.parameter.1 = "read\09f32\09\09rate", tilery.parameter.2 = "read\092xui8\09model\09weight", tilery.parameter.3 = "read\09*xui8\09\09log", tilery.parameter.4 = "write\09*xui8\09\09log"}} {
//   util.global private @__parameter_1 = #flow.parameter.named<"table", {offset = 8 : i64}> : tensor<2xui8>
//   util.initializer {
//     %0 = util.global.load @__parameter : tensor<f32>
//     %1 = tensor.extract %0[] : tensor<f32>
//     util.global.store %1, @rate : f32
//     util.return
//   }
//   util.global private @rate : f32
//   util.global private @__parameter = #flow.parameter.named<"rate"> : tensor<f32>
//   util.global private @__parameter_0 = #stream.parameter.named<"model"::"weight"> : tensor<2xui8>
//   func.func @main(%arg0: tensor<2xui8>) -> (tensor<2xui8>, tensor<2xui8>, tensor<2xui8>, tensor<2xui8>) {
//     %0 = util.global.load @__parameter_0 : tensor<2xui8>
//     %c8_i64 = arith.constant 8 : i64
//     %1 = util.buffer.constant : !util.buffer = "table"
//     %2 = util.buffer.constant : !util.buffer = "log"
//     %3 = util.global.load @__parameter_1 : tensor<2xui8>
//     %4 = flow.parameter.load %2[%c8_i64] : tensor<2xui8>
//     %5 = flow.parameter.write %arg0 -> %2[%c8_i64] : tensor<2xui8>
//     return %0, %3, %4, %arg0 : tensor<2xui8>, tensor<2xui8>, tensor<2xui8>, tensor<2xui8>
//   }
// }
