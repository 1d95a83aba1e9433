// RUN: opt --tilery-drop-transform-scripts --tilery-open-dispatch-regions --tilery-check-dispatch-sizes --canonicalize
func.func @region(%x: tensor<2xf32>) -> tensor<2xf32> {
  %before = arith.negf %x : tensor<2xf32>
  %r = flow.dispatch.region -> (tensor<2xf32>) {
    %inside = arith.addf %x, %before : tensor<2xf32>
    flow.return %inside : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}
func.func @sizes(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %r = flow.dispatch.workgroups[%n](%x, %n) : (tensor<?xf32>{%n}, index) -> %x{%n} = (%io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>, %size: index) {
    %id = flow.dispatch.workgroup.id[0] : index
    %one = arith.constant dense<1.0> : tensor<f32>
    iree_tensor_ext.dispatch.tensor.store %one, %io, offsets = [%id], sizes = [1], strides = [1] : tensor<f32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%size}
    flow.return
  }
  return %r : tensor<?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.yield
  }
}

// EXPECTED:
// module {
//   func.func @region(%arg0: tensor<2xf32>) -> tensor<2xf32> {
//     %0 = arith.negf %arg0 : tensor<2xf32>
//     %1 = util.optimization_barrier %0 : tensor<2xf32>
//     %2 = arith.addf %arg0, %1 : tensor<2xf32>
//     %3 = util.optimization_barrier %2 : tensor<2xf32>
//     return %3 : tensor<2xf32>
//   }
//   func.func @sizes(%arg0: tensor<?xf32>, %arg1: index) -> tensor<?xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
//     %1 = arith.cmpi eq, %0, %arg1 : index
//     cf.assert %1, "<stdin>:11:8: argument 0 of the dispatch does not have the size that is stated for it (axis 0)"
//     %c0_1 = arith.constant 0 : index
//     %2 = arith.cmpi sge, %arg1, %c0_1 : index
//     cf.assert %2, "<stdin>:11:8: a size is negative"
//     %3 = flow.dispatch.workgroups[%arg1](%arg0, %arg1) : (tensor<?xf32>{%arg1}, index) -> %arg0{%arg1} =
//         (%arg0: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>, %arg1: index) {
//       %0 = flow.dispatch.workgroup.id[0] : index
//       %cst = arith.constant dense<1.0> : tensor<f32>
//       %c0 = arith.constant 0 : index
//       %1 = arith.cmpi sge, %0, %c0 : index
//       cf.assert %1, "<stdin>:14:5: the slice leaves its tensor along axis 0"
//       %c-1 = arith.constant -1 : index
//       %2 = arith.muli %0, %c-1 : index
//       %3 = arith.addi %arg1, %2 : index
//       %c-1_1 = arith.constant -1 : index
//       %4 = arith.addi %3, %c-1_1 : index
//       %c0_1 = arith.constant 0 : index
//       %5 = arith.cmpi sge, %4, %c0_1 : index
//       cf.assert %5, "<stdin>:14:5: the slice leaves its tensor along axis 0"
//       iree_tensor_ext.dispatch.tensor.store %cst, %arg0, offsets = [%0], sizes = [1], strides = [1] : tensor<f32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%arg1}
//       flow.return
//     }
//     return %3 : tensor<?xf32>
//   }
// }
