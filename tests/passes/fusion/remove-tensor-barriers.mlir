// RUN: opt --iree-dispatch-creation-remove-tensor-barriers --canonicalize --cse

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
//   func.func @stated(%arg0: tensor<?x2xf32>) -> tensor<?x2xf32> {
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<?x2xf32>) outs(%arg0 : tensor<?x2xf32>) {
//     ^bb0(%arg1: f32, %arg2: f32):
//       %1 = arith.mulf %arg1, %arg1 : f32
//       linalg.yield %1 : f32
//     } -> tensor<?x2xf32>
//     return %0 : tensor<?x2xf32>
//   }
// }
