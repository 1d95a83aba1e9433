// RUN: opt --iree-dispatch-creation-form-dispatch-regions --iree-dispatch-creation-clone-producers-into-dispatch-regions --iree-dispatch-creation-collapse-dimensions --canonicalize --cse

// Rows are joined, and so are the loops of their sums, but not the two with each other.
func.func @centred(%x: tensor<?x2x2x2xf32>) -> tensor<?x2x2x2xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x2x2x2xf32>
  %z_room = tensor.empty(%n) : tensor<?x2xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<?x2xf32>) -> tensor<?x2xf32>
  %s = linalg.generic {indexing_maps = [affine_map<(i, j, k, l) -> (i, j, k, l)>, affine_map<(i, j, k, l) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%x : tensor<?x2x2x2xf32>) outs(%z : tensor<?x2xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<?x2xf32>
  %e = tensor.empty(%n) : tensor<?x2x2x2xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j, k, l) -> (i, j, k, l)>, affine_map<(i, j, k, l) -> (i, j)>, affine_map<(i, j, k, l) -> (i, j, k, l)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%x, %s : tensor<?x2x2x2xf32>, tensor<?x2xf32>) outs(%e : tensor<?x2x2x2xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<?x2x2x2xf32>
  return %p : tensor<?x2x2x2xf32>
}

// The loop whose position is asked for stays, in the producer too.
func.func @counted(%x: tensor<2x2x2xf32>) -> (tensor<2x2x2xf32>, tensor<2x2x2xf32>) {
  %e = tensor.empty() : tensor<2x2x2xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%x : tensor<2x2x2xf32>) outs(%e : tensor<2x2x2xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.mulf %a, %a : f32
    linalg.yield %r : f32
  } -> tensor<2x2x2xf32>
  %q:2 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%p : tensor<2x2x2xf32>) outs(%e, %e : tensor<2x2x2xf32>, tensor<2x2x2xf32>) {
  ^bb0(%a: f32, %out: f32, %out1: f32):
    %i = linalg.index 2 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    linalg.yield %a, %r : f32, f32
  } -> (tensor<2x2x2xf32>, tensor<2x2x2xf32>)
  return %q#0, %q#1 : tensor<2x2x2xf32>, tensor<2x2x2xf32>
}

// EXPECTED:
// module {
//   func.func @centred(%arg0: tensor<?x2x2x2xf32>) -> tensor<?x2x2x2xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x2x2x2xf32>
//     %c2 = arith.constant 2 : index
//     %1 = arith.muli %0, %c2 : index
//     %2 = flow.tensor.reshape %arg0 : tensor<?x2x2x2xf32>{%0} -> tensor<?x4xf32>{%1}
//     %3 = flow.dispatch.region -> (tensor<?x4xf32>{%1}) {
//       %cst = arith.constant 0.0 : f32
//       %c0_1 = arith.constant 0 : index
//       %4 = tensor.dim %arg0, %c0_1 : tensor<?x2x2x2xf32>
//       %c2_1 = arith.constant 2 : index
//       %5 = arith.muli %4, %c2_1 : index
//       %6 = tensor.empty(%5) : tensor<?xf32>
//       %7 = linalg.fill ins(%cst : f32) outs(%6 : tensor<?xf32>) -> tensor<?xf32>
//       %8 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%2 : tensor<?x4xf32>) outs(%7 : tensor<?xf32>) {
//       ^bb0(%arg3: f32, %arg4: f32):
//         %9 = arith.addf %arg3, %arg4 : f32
//         linalg.yield %9 : f32
//       } -> tensor<?xf32>
//       %10 = tensor.empty(%5) : tensor<?x4xf32>
//       %11 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%2, %8 : tensor<?x4xf32>, tensor<?xf32>) outs(%10 : tensor<?x4xf32>) {
//       ^bb0(%arg5: f32, %arg6: f32, %arg7: f32):
//         %12 = arith.subf %arg5, %arg6 : f32
//         linalg.yield %12 : f32
//       } -> tensor<?x4xf32>
//       flow.return %11 : tensor<?x4xf32>
//     }
//     %13 = flow.tensor.reshape %3 : tensor<?x4xf32>{%1} -> tensor<?x2x2x2xf32>{%0}
//     return %13 : tensor<?x2x2x2xf32>
//   }
//   func.func @counted(%arg0: tensor<2x2x2xf32>) -> (tensor<2x2x2xf32>, tensor<2x2x2xf32>) {
//     %0 = flow.tensor.reshape %arg0 : tensor<2x2x2xf32> -> tensor<4x2xf32>
//     %1:2 = flow.dispatch.region -> (tensor<4x2xf32>, tensor<4x2xf32>) {
//       %2 = tensor.empty() : tensor<4x2xf32>
//       %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%0 : tensor<4x2xf32>) outs(%2 : tensor<4x2xf32>) {
//       ^bb0(%arg1: f32, %arg2: f32):
//         %4 = arith.mulf %arg1, %arg1 : f32
//         linalg.yield %4 : f32
//       } -> tensor<4x2xf32>
//       %5:2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%3 : tensor<4x2xf32>) outs(%2, %2 : tensor<4x2xf32>, tensor<4x2xf32>) {
//       ^bb0(%arg3: f32, %arg4: f32, %arg5: f32):
//         %6 = linalg.index 1 : index
//         %7 = arith.index_cast %6 : index to i32
//         %8 = arith.sitofp %7 : i32 to f32
//         %9 = arith.addf %arg3, %8 : f32
//         linalg.yield %arg3, %9 : f32, f32
//       } -> (tensor<4x2xf32>, tensor<4x2xf32>)
//       flow.return %5#0, %5#1 : tensor<4x2xf32>, tensor<4x2xf32>
//     }
//     %10 = flow.tensor.reshape %1#1 : tensor<4x2xf32> -> tensor<2x2x2xf32>
//     %11 = flow.tensor.reshape %1#0 : tensor<4x2xf32> -> tensor<2x2x2xf32>
//     return %11, %10 : tensor<2x2x2xf32>, tensor<2x2x2xf32>
//   }
// }
