// RUN: opt --transform-interpreter
func.func @tiles(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %r = scf.forall (%at) = (1) to (%n) step (4) shared_outs(%out = %y) -> tensor<?xf32> {
    %length = affine.min affine_map<(at)[n] -> (4, n - at)>(%at)[%n]
    %a = tensor.extract_slice %x[%at] [%length] [1] : tensor<?xf32> to tensor<?xf32>
    %b = tensor.extract_slice %out[%at] [%length] [1] : tensor<?xf32> to tensor<?xf32>
    %sum = arith.addf %a, %b : tensor<?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %sum into %out[%at] [%length] [1] : tensor<?xf32> into tensor<?xf32>
    }
  }
  return %r : tensor<?xf32>
}
func.func @region(%a: tensor<3x3xf32>, %n: index) -> tensor<3x3xf32> {
  %c1 = arith.constant 1 : index
  %r = flow.dispatch.region[%n] -> (tensor<3x3xf32>) {
    %0 = linalg.matmul ins(%a, %a : tensor<3x3xf32>, tensor<3x3xf32>) outs(%a : tensor<3x3xf32>) -> tensor<3x3xf32>
    %1 = linalg.matmul ins(%0, %a : tensor<3x3xf32>, tensor<3x3xf32>) outs(%a : tensor<3x3xf32>) -> tensor<3x3xf32>
    flow.return %1 : tensor<3x3xf32>
  } count(%w: index) -> (index, index, index) {
    flow.return %w, %c1, %c1 : index, index, index
  }
  return %r : tensor<3x3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @isolate(%root: !transform.any_op {transform.readonly}) {
    %regions = transform.structured.match ops{["flow.dispatch.region"]} in %root : (!transform.any_op) -> !transform.op<"flow.dispatch.region">
    %dispatches = transform.iree.region_to_workgroups %regions : (!transform.op<"flow.dispatch.region">) -> !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %loops = transform.structured.match ops{["scf.forall"]} in %root : (!transform.any_op) -> !transform.any_op
    %dispatches = transform.iree.forall_to_flow %loops : (!transform.any_op) -> !transform.any_op
    transform.include @isolate failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  }
}

// EXPECTED:
// module {
//   func.func @tiles(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>) -> tensor<?xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
//     %c1 = arith.constant 1 : index
//     %c0_1 = arith.constant 0 : index
//     %1 = tensor.dim %arg0, %c0_1 : tensor<?xf32>
//     %c4 = arith.constant 4 : index
//     %c0_2 = arith.constant 0 : index
//     %2 = arith.subi %1, %c1 : index
//     %3 = arith.maxsi %2, %c0_2 : index
//     %4 = arith.ceildivsi %3, %c4 : index
//     %c0_3 = arith.constant 0 : index
//     %5 = tensor.dim %arg1, %c0_3 : tensor<?xf32>
//     %c0_4 = arith.constant 0 : index
//     %6 = tensor.dim %arg0, %c0_4 : tensor<?xf32>
//     %7 = flow.dispatch.workgroups[%4](%arg1, %0, %arg0, %5, %6) : (tensor<?xf32>{%5}, index, tensor<?xf32>{%6}, index, index) -> %arg1{%5} =
//         (%arg0: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>, %arg1: index, %arg2: !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xf32>>, %arg3: index, %arg4: index) {
//       %c4 = arith.constant 4 : index
//       %c1 = arith.constant 1 : index
//       %0 = flow.dispatch.workgroup.id[0] : index
//       %1 = arith.muli %0, %c4 : index
//       %2 = arith.addi %1, %c1 : index
//       %3 = affine.min affine_map<(d0)[s0] -> (4, -d0 + s0)>(%2)[%arg1]
//       %4 = iree_tensor_ext.dispatch.tensor.load %arg2, offsets = [%2], sizes = [%3], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xf32>>{%arg4} -> tensor<?xf32>
//       %5 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [%2], sizes = [%3], strides = [1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%arg3} -> tensor<?xf32>
//       %6 = arith.addf %4, %5 : tensor<?xf32>
//       iree_tensor_ext.dispatch.tensor.store %6, %arg0, offsets = [%2], sizes = [%3], strides = [1] : tensor<?xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>{%arg3}
//       flow.return
//     } count(%arg5: index) -> (index, index, index) {
//       %c1_1 = arith.constant 1 : index
//       %c1_2 = arith.constant 1 : index
//       flow.return %arg5, %c1_1, %c1_2 : index, index, index
//     }
//     return %7 : tensor<?xf32>
//   }
//   func.func @region(%arg0: tensor<3x3xf32>, %arg1: index) -> tensor<3x3xf32> {
//     %c1 = arith.constant 1 : index
//     %c1_1 = arith.constant 1 : index
//     %c1_2 = arith.constant 1 : index
//     %c0 = arith.constant 0 : index
//     %c9 = arith.constant 9 : index
//     %false = arith.constant false
//     %0 = arith.cmpi sgt, %arg1, %c0 : index
//     cf.assert %0, "<stdin>:18:8: the dispatch region has work to do, but no workgroup along x"
//     %1 = flow.dispatch.workgroups[%arg1](%arg0) : (tensor<3x3xf32>) -> tensor<3x3xf32> =
//         (%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x3xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3x3xf32>>) {
//       %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0], sizes = [3, 3], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x3xf32>> -> tensor<3x3xf32>
//       %1 = linalg.matmul ins(%0, %0 : tensor<3x3xf32>, tensor<3x3xf32>) outs(%0 : tensor<3x3xf32>) -> tensor<3x3xf32>
//       %4 = linalg.matmul ins(%1, %0 : tensor<3x3xf32>, tensor<3x3xf32>) outs(%0 : tensor<3x3xf32>) -> tensor<3x3xf32>
//       iree_tensor_ext.dispatch.tensor.store %4, %arg1, offsets = [0, 0], sizes = [3, 3], strides = [1, 1] : tensor<3x3xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<3x3xf32>>
//       flow.return
//     } count(%arg8: index) -> (index, index, index) {
//       %c1 = arith.constant 1 : index
//       %c1_1 = arith.constant 1 : index
//       flow.return {tilery.kept} %arg8, %c1, %c1_1 : index, index, index
//     }
//     return %1 : tensor<3x3xf32>
//   }
//   module attributes {transform.with_named_sequence} {
//     transform.named_sequence @isolate(%arg0: !transform.any_op {transform.readonly}) {
//       %0 = transform.structured.match ops{["flow.dispatch.region"]} in %arg0 : (!transform.any_op) -> !transform.op<"flow.dispatch.region">
//       %1 = transform.iree.region_to_workgroups %0 : (!transform.op<"flow.dispatch.region">) -> !transform.any_op
//       transform.yield
//     }
//     transform.named_sequence @__transform_main(%arg0: !transform.any_op {transform.readonly}) {
//       %0 = transform.structured.match ops{["scf.forall"]} in %arg0 : (!transform.any_op) -> !transform.any_op
//       %1 = transform.iree.forall_to_flow %0 : (!transform.any_op) -> !transform.any_op
//       transform.include @isolate failures(propagate) (%arg0) : (!transform.any_op) -> ()
//       transform.yield
//     }
//   }
// }
