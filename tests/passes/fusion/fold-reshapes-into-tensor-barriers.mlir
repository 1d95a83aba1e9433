// RUN: opt --iree-dispatch-creation-insert-tensor-barriers --iree-dispatch-creation-fold-reshapes-into-tensor-barriers --canonicalize --cse

// Reshapes at both edges of the computation.
func.func @edges(%x: tensor<?x3xf32>) -> tensor<3x?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x3xf32>
  %c3 = arith.constant 3 : index
  %all = arith.muli %n, %c3 : index
  %flat = flow.tensor.reshape %x : tensor<?x3xf32>{%n} -> tensor<?xf32>{%all}
  %e = tensor.empty(%all) : tensor<?xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%flat : tensor<?xf32>) outs(%e : tensor<?xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.mulf %a, %a : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  %q = flow.tensor.reshape %p : tensor<?xf32>{%all} -> tensor<3x?xf32>{%n}
  return %q : tensor<3x?xf32>
}

// EXPECTED:
// module {
//   func.func @edges(%arg0: tensor<?x3xf32>) -> tensor<3x?xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x3xf32>
//     %c3 = arith.constant 3 : index
//     %1 = arith.muli %0, %c3 : index
//     %2 = flow.tensor.reshape %arg0 : tensor<?x3xf32>{%0} -> tensor<?xf32>{%1}
//     %3 = iree_tensor_ext.compute_barrier.start %2 : tensor<?xf32>{%1} -> tensor<?xf32>
//     %4 = tensor.empty(%1) : tensor<?xf32>
//     %5 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%3 : tensor<?xf32>) outs(%4 : tensor<?xf32>) {
//     ^bb0(%arg1: f32, %arg2: f32):
//       %6 = arith.mulf %arg1, %arg1 : f32
//       linalg.yield %6 : f32
//     } -> tensor<?xf32>
//     %7 = iree_tensor_ext.compute_barrier.end %5 : tensor<?xf32>{%1} -> tensor<?xf32>
//     %8 = flow.tensor.reshape %7 : tensor<?xf32>{%1} -> tensor<3x?xf32>{%0}
//     return %8 : tensor<3x?xf32>
//   }
// }
