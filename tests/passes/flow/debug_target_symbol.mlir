// RUN: opt --iree-abi-wrap-entry-points --iree-flow-insert-debug-target-at-symbol=break-debug-target=^tot
flow.executable private @sum {
  flow.executable.export public @total
  builtin.module {
    func.func @total(%in: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<f32>>) {
      return
    }
  }
}
util.global private @weights = dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
func.func @main(%x: tensor<4xf32>, %unused: i32) -> (tensor<f32>, tensor<f32>) {
  %weights = util.global.load @weights : tensor<4xf32>
  %first = flow.dispatch @sum::@total(%weights) : (tensor<4xf32>) -> tensor<f32>
  %second = flow.dispatch @sum::@total(%x) : (tensor<4xf32>) -> tensor<f32>
  return %first, %second : tensor<f32>, tensor<f32>
}

// EXPECTED:
// module {
//   flow.executable private @sum {
//     flow.executable.export public @total
//     builtin.module {
//       func.func @total(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<f32>>) {
//         return
//       }
//     }
//   }
//   util.global private @weights = dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
//   func.func @main(%arg0: !hal.buffer_view, %arg1: i32) -> !hal.buffer_view attributes {iree.abi.stub, iree.reflection = {iree.abi.declaration = "sync func @main(%input0: tensor<4xf32>, %input1: i32) -> (%output0: tensor<f32>)", tilery.input.0.name = "input0", tilery.input.0.type = "4xf32", tilery.input.1.name = "input1", tilery.output.0.name = "output0", tilery.output.0.type = "f32"}} {
//     %0 = hal.tensor.import %arg0 "input0" : !hal.buffer_view -> tensor<4xf32>
//     %1 = util.global.load @weights : tensor<4xf32>
//     %2 = flow.dispatch @sum::@total(%1) : (tensor<4xf32>) -> tensor<f32>
//     %3 = hal.tensor.export %2 "output0" : tensor<f32> -> !hal.buffer_view
//     return %3 : !hal.buffer_view
//   }
// }
