// RUN: opt --tilery-dispatch-workgroups-pipeline --iree-flow-outline-dispatch-regions --iree-flow-annotate-dispatches

// The product names the dispatch, and not the fill before it.
func.func @f(%a: tensor<?x8xf32>, %b: tensor<8x4xf32>, %n: index) -> tensor<?x4xf32> {
  %rows = flow.tensor.tie_shape %a : tensor<?x8xf32>{%n}
  %y = flow.dispatch.region -> (tensor<?x4xf32>{%n}) {
    %zero = arith.constant 0.0 : f32
    %empty = tensor.empty(%n) : tensor<?x4xf32>
    %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x4xf32>) -> tensor<?x4xf32>
    %r = linalg.generic {
        indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
        iterator_types = ["parallel", "parallel", "reduction"]}
        ins(%rows, %b : tensor<?x8xf32>, tensor<8x4xf32>) outs(%zeros : tensor<?x4xf32>) {
    ^bb0(%left: f32, %right: f32, %total: f32):
      %product = arith.mulf %left, %right : f32
      %sum = arith.addf %total, %product : f32
      linalg.yield %sum : f32
    } -> tensor<?x4xf32>
    flow.return %r : tensor<?x4xf32>
  }
  return %y : tensor<?x4xf32>
}

// EXPECTED:
// module {
//   flow.executable private @f_dispatch_0 {
//     flow.executable.export public @f_dispatch_0_matmul_Dx4x8_f32 workgroups(%arg0: index) -> (index, index, index) {
//       %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice(%arg0)
//       flow.return %0#0, %0#1, %0#2 : index, index, index
//     }
//     builtin.module {
//       func.func @f_dispatch_0_matmul_Dx4x8_f32(%arg0: index, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x8xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x4xf32>>, %arg3: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?x4xf32>>) {
//         %0 = iree_tensor_ext.dispatch.workload.ordinal %arg0, 0 : index
//         %1 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0, 0], sizes = [%0, 8], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x8xf32>>{%0} -> tensor<?x8xf32>
//         %2 = iree_tensor_ext.dispatch.tensor.load %arg2, offsets = [0, 0], sizes = [8, 4], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x4xf32>> -> tensor<8x4xf32>
//         %cst = arith.constant 0.0 : f32
//         %3 = tensor.empty(%0) : tensor<?x4xf32>
//         %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<?x4xf32>) -> tensor<?x4xf32>
//         %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%1, %2 : tensor<?x8xf32>, tensor<8x4xf32>) outs(%4 : tensor<?x4xf32>) {
//         ^bb0(%arg6: f32, %arg7: f32, %arg8: f32):
//           %6 = arith.mulf %arg6, %arg7 : f32
//           %7 = arith.addf %arg8, %6 : f32
//           linalg.yield %7 : f32
//         } -> tensor<?x4xf32>
//         iree_tensor_ext.dispatch.tensor.store %5, %arg3, offsets = [0, 0], sizes = [%0, 4], strides = [1, 1] : tensor<?x4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?x4xf32>>{%0}
//         return
//       }
//     }
//   }
//   func.func @f(%arg0: tensor<?x8xf32>, %arg1: tensor<8x4xf32>, %arg2: index) -> tensor<?x4xf32> {
//     %0 = flow.tensor.tie_shape %arg0 : tensor<?x8xf32>{%arg2}
//     %1 = flow.dispatch @f_dispatch_0::@f_dispatch_0_matmul_Dx4x8_f32[%arg2](%arg2, %0, %arg1) : (index, tensor<?x8xf32>{%arg2}, tensor<8x4xf32>) -> tensor<?x4xf32>{%arg2}
//     return %1 : tensor<?x4xf32>
//   }
// }
