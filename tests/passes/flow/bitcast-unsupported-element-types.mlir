// RUN: opt --iree-dispatch-creation-bitcast-unsupported-element-types

func.func @copy(%x: tensor<?xf4E2M1FN>, %n: index, %scale: f8E5M2, %other: tensor<2xf32>) -> tensor<?xf4E2M1FN> {
  %y = flow.dispatch.workgroups(%x, %n, %scale, %other) : (tensor<?xf4E2M1FN>{%n}, index, f8E5M2, tensor<2xf32>) -> tensor<?xf4E2M1FN>{%n} =
      (%in: !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xf4E2M1FN>>, %size: index, %unused: f8E5M2,
       %wide: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>>,
       %out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf4E2M1FN>>) {
    %all = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0], sizes = [%size], strides = [1]
        : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xf4E2M1FN>>{%size} -> tensor<?xf4E2M1FN>
    iree_tensor_ext.dispatch.tensor.store %all, %out, offsets = [0], sizes = [%size], strides = [1]
        : tensor<?xf4E2M1FN> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf4E2M1FN>>{%size}
    flow.return
  }
  return %y : tensor<?xf4E2M1FN>
}

// EXPECTED:
// module {
//   func.func @copy(%arg0: tensor<?xf4E2M1FN>, %arg1: index, %arg2: f8E5M2, %arg3: tensor<2xf32>) -> tensor<?xf4E2M1FN> {
//     %0 = flow.tensor.bitcast %arg0 : tensor<?xf4E2M1FN>{%arg1} -> tensor<?xi4>{%arg1}
//     %1 = arith.bitcast %arg2 : f8E5M2 to i8
//     %2 = flow.dispatch.workgroups(%0, %arg1, %1, %arg3) : (tensor<?xi4>{%arg1}, index, i8, tensor<2xf32>) -> tensor<?xi4>{%arg1} =
//         (%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xi4>>, %arg1: index, %arg2: i8, %arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xi4>>) {
//       %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0], sizes = [%arg1], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xi4>>{%arg1} -> tensor<?xi4>
//       iree_tensor_ext.dispatch.tensor.store %0, %arg4, offsets = [0], sizes = [%arg1], strides = [1] : tensor<?xi4> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xi4>>{%arg1}
//       flow.return
//     }
//     %3 = flow.tensor.bitcast %2 : tensor<?xi4>{%arg1} -> tensor<?xf4E2M1FN>{%arg1}
//     return %3 : tensor<?xf4E2M1FN>
//   }
// }
