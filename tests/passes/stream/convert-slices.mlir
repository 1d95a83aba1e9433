// RUN: opt --iree-stream-conversion --cse

// Whole rows are one run of elements, and both slices share a kernel.
func.func private @rows(%x: tensor<8x4xf32>, %at: index) -> (tensor<2x4xf32>, tensor<2x4xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %a = flow.tensor.slice %x[%at, %c0 for %c2, %c4] : tensor<8x4xf32> -> tensor<2x4xf32>
  %b = flow.tensor.slice %x[%c4, %c0 for %c2, %c4] : tensor<8x4xf32> -> tensor<2x4xf32>
  return %a, %b : tensor<2x4xf32>, tensor<2x4xf32>
}

// EXPECTED:
// module {
//   stream.executable private @flow_tensor_slice {
//     stream.executable.export public @flow_tensor_slice workgroups(%arg0: index) -> (index, index, index) {
//       %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice(%arg0)
//       stream.return %0#0, %0#1, %0#2 : index, index, index
//     }
//     builtin.module {
//       func.func @flow_tensor_slice(%arg0: index, %arg1: !stream.binding, %arg2: !stream.binding) {
//         %0 = iree_tensor_ext.dispatch.workload.ordinal %arg0, 0 : index
//         %1 = stream.binding.subspan %arg1 : !stream.binding -> !iree_tensor_ext.dispatch.tensor<readonly:tensor<32xi32>>
//         %2 = iree_tensor_ext.dispatch.tensor.load %1, offsets = [%0], sizes = [8], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<32xi32>> -> tensor<8xi32>
//         %3 = stream.binding.subspan %arg2 : !stream.binding -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8xi32>>
//         iree_tensor_ext.dispatch.tensor.store %2, %3, offsets = [0], sizes = [8], strides = [1] : tensor<8xi32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8xi32>>
//         return
//       }
//     }
//   }
//   func.func private @rows(%arg0: !stream.resource, %arg1: index) -> (!stream.resource, !stream.resource) {
//     %c4 = arith.constant 4 : index
//     %c6 = arith.constant 6 : index
//     %0 = arith.cmpi ule, %arg1, %c6 : index
//     cf.assert %0, "<stdin>:8:8: the slice leaves its tensor along axis 0"
//     %c32 = arith.constant 32 : index
//     %1 = arith.muli %arg1, %c4 : index
//     %c128 = arith.constant 128 : index
//     %2 = stream.async.dispatch @flow_tensor_slice::@flow_tensor_slice[%1](%1, %arg0) : (index, !stream.resource{%c128}) -> !stream.resource{%c32}
//     %c16 = arith.constant 16 : index
//     %3 = stream.async.dispatch @flow_tensor_slice::@flow_tensor_slice[%c16](%c16, %arg0) : (index, !stream.resource{%c128}) -> !stream.resource{%c32}
//     return %2, %3 : !stream.resource, !stream.resource
//   }
// }
