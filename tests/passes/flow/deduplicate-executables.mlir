// RUN: opt --iree-flow-outline-dispatch-regions --iree-flow-deduplicate-executables

// The first two are equal, and the third differs in a constant.
func.func @f() -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %a = flow.dispatch.workgroups() : () -> tensor<4xf32> = (%out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) {
    %value = arith.constant 1.0 : f32
    %empty = tensor.empty() : tensor<4xf32>
    %filled = linalg.fill ins(%value : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
    iree_tensor_ext.dispatch.tensor.store %filled, %out, offsets = [0], sizes = [4], strides = [1]
        : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
    flow.return
  }
  %b = flow.dispatch.workgroups() : () -> tensor<4xf32> = (%out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) {
    %value = arith.constant 1.0 : f32
    %empty = tensor.empty() : tensor<4xf32>
    %filled = linalg.fill ins(%value : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
    iree_tensor_ext.dispatch.tensor.store %filled, %out, offsets = [0], sizes = [4], strides = [1]
        : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
    flow.return
  }
  %c = flow.dispatch.workgroups() : () -> tensor<4xf32> = (%out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) {
    %value = arith.constant 2.0 : f32
    %empty = tensor.empty() : tensor<4xf32>
    %filled = linalg.fill ins(%value : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
    iree_tensor_ext.dispatch.tensor.store %filled, %out, offsets = [0], sizes = [4], strides = [1]
        : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
    flow.return
  }
  return %a, %b, %c : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// EXPECTED:
// module {
//   flow.executable private @f_dispatch_0 {
//     flow.executable.export public @f_dispatch_0
//     builtin.module {
//       func.func @f_dispatch_0(%arg0: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) {
//         %cst = arith.constant 1.0 : f32
//         %0 = tensor.empty() : tensor<4xf32>
//         %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<4xf32>) -> tensor<4xf32>
//         iree_tensor_ext.dispatch.tensor.store %1, %arg0, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
//         return
//       }
//     }
//   }
//   flow.executable private @f_dispatch_2 {
//     flow.executable.export public @f_dispatch_2
//     builtin.module {
//       func.func @f_dispatch_2(%arg0: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) {
//         %cst = arith.constant 2.0 : f32
//         %0 = tensor.empty() : tensor<4xf32>
//         %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<4xf32>) -> tensor<4xf32>
//         iree_tensor_ext.dispatch.tensor.store %1, %arg0, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
//         return
//       }
//     }
//   }
//   func.func @f() -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
//     %0 = flow.dispatch @f_dispatch_0::@f_dispatch_0() : () -> tensor<4xf32>
//     %1 = flow.dispatch @f_dispatch_0::@f_dispatch_0() : () -> tensor<4xf32>
//     %2 = flow.dispatch @f_dispatch_2::@f_dispatch_2() : () -> tensor<4xf32>
//     return %0, %1, %2 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
//   }
// }
