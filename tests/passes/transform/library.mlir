// RUN: opt "--iree-transform-dialect-interpreter=library-file-name=interpreter.mlir entry-point=isolate"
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

// EXPECTED:
// module {
//   func.func @region(%arg0: tensor<3x3xf32>, %arg1: index) -> tensor<3x3xf32> {
//     %c1 = arith.constant 1 : index
//     %c1_1 = arith.constant 1 : index
//     %c1_2 = arith.constant 1 : index
//     %c0 = arith.constant 0 : index
//     %c9 = arith.constant 9 : index
//     %false = arith.constant false
//     %0 = arith.cmpi sgt, %arg1, %c0 : index
//     cf.assert %0, "<stdin>:4:8: the dispatch region has work to do, but no workgroup along x"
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
// }
