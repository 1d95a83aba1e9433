// RUN: opt --linalg-generalize-named-ops --tilery-isolate-ukernel-ops

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %one = arith.constant 1.0 : f32
  %empty = tensor.empty() : tensor<4xf32>
  %ones = linalg.fill ins(%one : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %null = iree_codegen.null_pointer
  %y = iree_codegen.ukernel.generic "add" ins(%x, %null : tensor<4xf32>, !iree_codegen.null_pointer) outs(%ones : tensor<4xf32>) -> tensor<4xf32>
  %z = linalg.copy {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"move", memref>} ins(%y : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %z : tensor<4xf32>
}

// EXPECTED:
// module {
//   func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
//     %cst = arith.constant 1.0 : f32
//     %0 = tensor.empty() : tensor<4xf32>
//     %1 = flow.dispatch.workgroups(%arg0) : (tensor<4xf32>) -> tensor<4xf32> =
//         (%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) {
//       %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> -> tensor<4xf32>
//       %cst = arith.constant 1.0 : f32
//       %1 = tensor.empty() : tensor<4xf32>
//       %2 = iree_codegen.null_pointer
//       %3 = linalg.fill ins(%cst : f32) outs(%1 : tensor<4xf32>) -> tensor<4xf32>
//       %4 = iree_codegen.ukernel.generic "add" ins(%0, %2 : tensor<4xf32>, !iree_codegen.null_pointer) outs(%3 : tensor<4xf32>) -> tensor<4xf32>
//       iree_tensor_ext.dispatch.tensor.store %4, %arg1, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
//       flow.return
//     }
//     %2 = flow.dispatch.workgroups(%1) : (tensor<4xf32>) -> tensor<4xf32> =
//         (%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) {
//       %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> -> tensor<4xf32>
//       %1 = tensor.empty() : tensor<4xf32>
//       %2 = iree_codegen.ukernel.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"move", memref>, iterator_types = [#linalg.iterator_type<parallel>]} "move" ins(%0 : tensor<4xf32>) outs(%1 : tensor<4xf32>) -> tensor<4xf32>
//       iree_tensor_ext.dispatch.tensor.store %2, %arg1, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
//       flow.return
//     }
//     return %2 : tensor<4xf32>
//   }
// }
