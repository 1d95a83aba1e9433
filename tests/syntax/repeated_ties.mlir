// RUN: opt --cse
func.func @ties(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %0:2 = flow.dispatch.workgroups(%x, %x) : (tensor<4xf32>, tensor<4xf32>) -> (%x, %x) =
      (%a: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xf32>>, %b: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xf32>>) {
    flow.return
  }
  %1 = flow.dispatch.workgroups(%x, %x) : (tensor<4xf32>, tensor<4xf32>) -> %x at 1 =
      (%a: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %b: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xf32>>) {
    flow.return
  }
  return %0#0, %0#1, %1 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// EXPECTED:
// module {
//   func.func @ties(%arg0: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
//     %0:2 = flow.dispatch.workgroups(%arg0, %arg0) : (tensor<4xf32>, tensor<4xf32>) -> (%arg0, %arg0) =
//         (%arg0: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xf32>>) {
//       flow.return
//     }
//     %1 = flow.dispatch.workgroups(%arg0, %arg0) : (tensor<4xf32>, tensor<4xf32>) -> %arg0 at 1 =
//         (%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xf32>>) {
//       flow.return
//     }
//     return %0#0, %0#1, %1 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
//   }
// }
