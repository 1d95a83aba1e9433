// RUN: opt --iree-dispatch-creation-transpose-generic-ops --canonicalize --cse

// The sum goes innermost, and its reader takes the loops of its result.
func.func @outer_sum(%x: tensor<?x3x2xf32>) -> tensor<2x3xf32> {
  %zero = arith.constant 0.0 : f32
  %z_room = tensor.empty() : tensor<3x2xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<3x2xf32>) -> tensor<3x2xf32>
  %s = linalg.generic {indexing_maps = [affine_map<(k, i, j) -> (k, i, j)>, affine_map<(k, i, j) -> (i, j)>], iterator_types = ["reduction", "parallel", "parallel"]}
      ins(%x : tensor<?x3x2xf32>) outs(%z : tensor<3x2xf32>) {
  ^bb0(%a: f32, %out: f32):
    %i = linalg.index 0 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    %s = arith.addf %r, %out : f32
    linalg.yield %s : f32
  } -> tensor<3x2xf32>
  %e = tensor.empty() : tensor<2x3xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%s : tensor<3x2xf32>) outs(%e : tensor<2x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %i = linalg.index 0 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  return %p : tensor<2x3xf32>
}

// EXPECTED:
// module {
//   func.func @outer_sum(%arg0: tensor<?x3x2xf32>) -> tensor<2x3xf32> {
//     %cst = arith.constant 0.0 : f32
//     %0 = tensor.empty() : tensor<3x2xf32>
//     %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<3x2xf32>) -> tensor<3x2xf32>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0 : tensor<?x3x2xf32>) outs(%1 : tensor<3x2xf32>) {
//     ^bb0(%arg3: f32, %arg4: f32):
//       %3 = linalg.index 2 : index
//       %4 = arith.index_cast %3 : index to i32
//       %5 = arith.sitofp %4 : i32 to f32
//       %6 = arith.addf %arg3, %5 : f32
//       %7 = arith.addf %6, %arg4 : f32
//       linalg.yield %7 : f32
//     } -> tensor<3x2xf32>
//     %8 = tensor.empty() : tensor<2x3xf32>
//     %9 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1, d0)>], iterator_types = ["parallel", "parallel"]} ins(%2 : tensor<3x2xf32>) outs(%8 : tensor<2x3xf32>) {
//     ^bb0(%arg5: f32, %arg6: f32):
//       %10 = linalg.index 1 : index
//       %11 = arith.index_cast %10 : index to i32
//       %12 = arith.sitofp %11 : i32 to f32
//       %13 = arith.addf %arg5, %12 : f32
//       linalg.yield %13 : f32
//     } -> tensor<2x3xf32>
//     return %9 : tensor<2x3xf32>
//   }
// }
