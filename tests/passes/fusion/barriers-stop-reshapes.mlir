// RUN: opt --iree-dispatch-creation-insert-tensor-barriers --iree-dispatch-creation-fold-reshapes-into-tensor-barriers --iree-dispatch-creation-bubble-up-expand-shapes --canonicalize --cse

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

// The split goes up to the arguments, but for one that is read with a stride.
func.func @split(%x: tensor<?x4xf32>, %y: tensor<8xf32>) -> tensor<?x2x2xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x4xf32>
  %e = tensor.empty(%n) : tensor<?x4xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (2 * j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x, %y : tensor<?x4xf32>, tensor<8xf32>) outs(%e : tensor<?x4xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %i = linalg.index 1 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    %s = arith.mulf %r, %b : f32
    linalg.yield %s : f32
  } -> tensor<?x4xf32>
  %q = flow.tensor.reshape %p : tensor<?x4xf32>{%n} -> tensor<?x2x2xf32>{%n}
  return %q : tensor<?x2x2xf32>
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
//   func.func @split(%arg0: tensor<?x4xf32>, %arg1: tensor<8xf32>) -> tensor<?x2x2xf32> {
//     %0 = iree_tensor_ext.compute_barrier.start %arg1 : tensor<8xf32> -> tensor<8xf32>
//     %c0 = arith.constant 0 : index
//     %1 = tensor.dim %arg0, %c0 : tensor<?x4xf32>
//     %2 = iree_tensor_ext.compute_barrier.start %arg0 : tensor<?x4xf32>{%1} -> tensor<?x4xf32>
//     %3 = tensor.empty(%1) : tensor<?x4xf32>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1 * 2)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%2, %0 : tensor<?x4xf32>, tensor<8xf32>) outs(%3 : tensor<?x4xf32>) {
//     ^bb0(%arg2: f32, %arg3: f32, %arg4: f32):
//       %5 = linalg.index 1 : index
//       %6 = arith.index_cast %5 : index to i32
//       %7 = arith.sitofp %6 : i32 to f32
//       %8 = arith.addf %arg2, %7 : f32
//       %9 = arith.mulf %8, %arg3 : f32
//       linalg.yield %9 : f32
//     } -> tensor<?x4xf32>
//     %10 = iree_tensor_ext.compute_barrier.end %4 : tensor<?x4xf32>{%1} -> tensor<?x4xf32>
//     %11 = flow.tensor.reshape %10 : tensor<?x4xf32>{%1} -> tensor<?x2x2xf32>{%1}
//     return %11 : tensor<?x2x2xf32>
//   }
// }
