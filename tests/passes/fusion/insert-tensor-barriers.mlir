// RUN: opt --iree-dispatch-creation-insert-tensor-barriers --canonicalize --cse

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

// Barriers that the program states.
func.func @stated(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x2xf32>
  %in = iree_tensor_ext.compute_barrier.start %x : tensor<?x2xf32>{%n} -> tensor<?x2xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%in : tensor<?x2xf32>) outs(%in : tensor<?x2xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.mulf %a, %a : f32
    linalg.yield %r : f32
  } -> tensor<?x2xf32>
  %done = iree_tensor_ext.compute_barrier.end %p : tensor<?x2xf32>{%n} -> tensor<?x2xf32>
  return %done : tensor<?x2xf32>
}

// EXPECTED:
// module {
//   func.func @edges(%arg0: tensor<?x3xf32>) -> tensor<3x?xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x3xf32>
//     %1 = iree_tensor_ext.compute_barrier.start %arg0 : tensor<?x3xf32>{%0} -> tensor<?x3xf32>
//     %c3 = arith.constant 3 : index
//     %2 = arith.muli %0, %c3 : index
//     %3 = flow.tensor.reshape %1 : tensor<?x3xf32>{%0} -> tensor<?xf32>{%2}
//     %4 = tensor.empty(%2) : tensor<?xf32>
//     %5 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%3 : tensor<?xf32>) outs(%4 : tensor<?xf32>) {
//     ^bb0(%arg1: f32, %arg2: f32):
//       %6 = arith.mulf %arg1, %arg1 : f32
//       linalg.yield %6 : f32
//     } -> tensor<?xf32>
//     %7 = flow.tensor.reshape %5 : tensor<?xf32>{%2} -> tensor<3x?xf32>{%0}
//     %8 = iree_tensor_ext.compute_barrier.end %7 : tensor<3x?xf32>{%0} -> tensor<3x?xf32>
//     return %8 : tensor<3x?xf32>
//   }
//   func.func @stated(%arg0: tensor<?x2xf32>) -> tensor<?x2xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x2xf32>
//     %1 = iree_tensor_ext.compute_barrier.start %arg0 : tensor<?x2xf32>{%0} -> tensor<?x2xf32>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%1 : tensor<?x2xf32>) outs(%1 : tensor<?x2xf32>) {
//     ^bb0(%arg1: f32, %arg2: f32):
//       %3 = arith.mulf %arg1, %arg1 : f32
//       linalg.yield %3 : f32
//     } -> tensor<?x2xf32>
//     %4 = iree_tensor_ext.compute_barrier.end %2 : tensor<?x2xf32>{%0} -> tensor<?x2xf32>
//     return %4 : tensor<?x2xf32>
//   }
// }
