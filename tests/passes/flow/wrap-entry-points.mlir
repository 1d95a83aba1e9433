// RUN: opt --iree-abi-wrap-entry-points

func.func @named(%x: tensor<?x4xi8> {iree.abi.name = "pixels", iree.abi.encoding = tensor<?x4xui8>, tilery.dim_names = ["batch", ""]},
                 %scale: f32) -> (tensor<?x4xi8> {iree.abi.name = "same"}, f32) {
  return %x, %scale : tensor<?x4xi8>, f32
}

// A public function that is also called keeps its tensors for its callers.
func.func @called(%x: tensor<2xf32>) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}

func.func private @caller(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = func.call @called(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// EXPECTED:
// module {
//   func.func @named(%arg0: !hal.buffer_view, %arg1: f32) -> (!hal.buffer_view, f32) attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @named(%pixels: tensor<?x4xui8>, %input1: f32) -> (%same: tensor<?x4xi8>, %output1: f32)", tilery.input.0.dims = "batch,", tilery.input.0.name = "pixels", tilery.input.0.type = "?x4xui8", tilery.input.1.name = "input1", tilery.output.0.name = "same", tilery.output.0.type = "?x4xi8", tilery.output.1.name = "output1"}} {
//     %0 = hal.buffer_view.dim<%arg0 : !hal.buffer_view>[0] : index
//     %1 = hal.tensor.import %arg0 "pixels" : !hal.buffer_view -> tensor<?x4xui8> as tensor<?x4xi8>{%0}
//     %2 = hal.tensor.export %1 "same" : tensor<?x4xi8>{%0} -> !hal.buffer_view
//     return %2, %arg1 : !hal.buffer_view, f32
//   }
//   func.func @called(%arg0: !hal.buffer_view) -> !hal.buffer_view attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @called(%input0: tensor<2xf32>) -> (%output0: tensor<2xf32>)", tilery.input.0.name = "input0", tilery.input.0.type = "2xf32", tilery.output.0.name = "output0", tilery.output.0.type = "2xf32"}} {
//     %0 = hal.tensor.import %arg0 "input0" : !hal.buffer_view -> tensor<2xf32>
//     %1 = call @_called(%0) : (tensor<2xf32>) -> tensor<2xf32>
//     %2 = hal.tensor.export %1 "output0" : tensor<2xf32> -> !hal.buffer_view
//     return %2 : !hal.buffer_view
//   }
//   func.func private @_called(%arg0: tensor<2xf32>) -> tensor<2xf32> {
//     return %arg0 : tensor<2xf32>
//   }
//   func.func private @caller(%arg0: tensor<2xf32>) -> tensor<2xf32> {
//     %0 = call @_called(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
//     return %0 : tensor<2xf32>
//   }
// }
