// RUN: opt --iree-dispatch-creation-materialize-default-workgroup-count-region

func.func @f(%n: index, %value: f32) -> tensor<?xf32> {
  %y = flow.dispatch.workgroups(%n, %value) : (index, f32) -> tensor<?xf32>{%n} =
      (%size: index, %scalar: f32, %out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf32>>) {
    %empty = tensor.empty(%size) : tensor<?xf32>
    %filled = linalg.fill ins(%scalar : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
    iree_tensor_ext.dispatch.tensor.store %filled, %out, offsets = [0], sizes = [%size], strides = [1]
        : tensor<?xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf32>>{%size}
    flow.return
  }
  return %y : tensor<?xf32>
}

// EXPECTED:
// module {
//   func.func @f(%arg0: index, %arg1: f32) -> tensor<?xf32> {
//     %0 = flow.dispatch.workgroups[%arg0](%arg0, %arg1) : (index, f32) -> tensor<?xf32>{%arg0} =
//         (%arg0: index, %arg1: f32, %arg2: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf32>>) {
//       %0 = iree_tensor_ext.dispatch.workload.ordinal %arg0, 0 : index
//       %1 = tensor.empty(%0) : tensor<?xf32>
//       %2 = linalg.fill ins(%arg1 : f32) outs(%1 : tensor<?xf32>) -> tensor<?xf32>
//       iree_tensor_ext.dispatch.tensor.store %2, %arg2, offsets = [0], sizes = [%0], strides = [1] : tensor<?xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf32>>{%0}
//       flow.return
//     } count(%arg5: index) -> (index, index, index) {
//       %3:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice(%arg5)
//       flow.return %3#0, %3#1, %3#2 : index, index, index
//     }
//     return %0 : tensor<?xf32>
//   }
// }
