// RUN: opt --iree-flow-outline-dispatch-regions

func.func @"model.forward"() -> tensor<4xf32> {
  %y = flow.dispatch.workgroups() : () -> tensor<4xf32> = (%out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) {
    %value = arith.constant 1.0 : f32
    %empty = tensor.empty() : tensor<4xf32>
    %filled = linalg.fill ins(%value : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
    iree_tensor_ext.dispatch.tensor.store %filled, %out, offsets = [0], sizes = [4], strides = [1]
        : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
    flow.return
  }
  return %y : tensor<4xf32>
}

// EXPECTED:
// module {
//   flow.executable private @model_forward_dispatch_0 {
//     flow.executable.export public @model_forward_dispatch_0
//     builtin.module {
//       func.func @model_forward_dispatch_0(%arg0: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) {
//         %cst = arith.constant 1.0 : f32
//         %0 = tensor.empty() : tensor<4xf32>
//         %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<4xf32>) -> tensor<4xf32>
//         iree_tensor_ext.dispatch.tensor.store %1, %arg0, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
//         return
//       }
//     }
//   }
//   func.func @model.forward() -> tensor<4xf32> {
//     %0 = flow.dispatch @model_forward_dispatch_0::@model_forward_dispatch_0() : () -> tensor<4xf32>
//     return %0 : tensor<4xf32>
//   }
// }
