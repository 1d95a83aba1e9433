// RUN: opt --iree-dispatch-creation-sink-reshapes --canonicalize --cse

// The join goes down, and the last op comes to read the sums as they are.
func.func @after_a_sum(%x: tensor<?x3x2xf32>) -> tensor<?xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x3x2xf32>
  %z_room = tensor.empty(%n) : tensor<?x3xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<?x3xf32>) -> tensor<?x3xf32>
  %s = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x : tensor<?x3x2xf32>) outs(%z : tensor<?x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<?x3xf32>
  %c3 = arith.constant 3 : index
  %all = arith.muli %n, %c3 : index
  %flat = flow.tensor.reshape %s : tensor<?x3xf32>{%n} -> tensor<?xf32>{%all}
  %e = tensor.empty(%all) : tensor<?xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%flat : tensor<?xf32>) outs(%e : tensor<?xf32>) {
  ^bb0(%a: f32, %out: f32):
    %i = linalg.index 0 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  return %p : tensor<?xf32>
}

// The split goes down, and each position is worked out from the one loop that is left.
func.func @split_sums(%x: tensor<6x2xf32>) -> tensor<2x3xf32> {
  %zero = arith.constant 0.0 : f32
  %z_room = tensor.empty() : tensor<6xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<6xf32>) -> tensor<6xf32>
  %s = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<6x2xf32>) outs(%z : tensor<6xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<6xf32>
  %rows = flow.tensor.reshape %s : tensor<6xf32> -> tensor<2x3xf32>
  %e = tensor.empty() : tensor<2x3xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%rows : tensor<2x3xf32>) outs(%e : tensor<2x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %i = linalg.index 1 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  return %p : tensor<2x3xf32>
}

// EXPECTED:
// module {
//   func.func @after_a_sum(%arg0: tensor<?x3x2xf32>) -> tensor<?xf32> {
//     %cst = arith.constant 0.0 : f32
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x3x2xf32>
//     %1 = tensor.empty(%0) : tensor<?x3xf32>
//     %2 = linalg.fill ins(%cst : f32) outs(%1 : tensor<?x3xf32>) -> tensor<?x3xf32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0 : tensor<?x3x2xf32>) outs(%2 : tensor<?x3xf32>) {
//     ^bb0(%arg3: f32, %arg4: f32):
//       %4 = arith.addf %arg3, %arg4 : f32
//       linalg.yield %4 : f32
//     } -> tensor<?x3xf32>
//     %c3 = arith.constant 3 : index
//     %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%3 : tensor<?x3xf32>) outs(%1 : tensor<?x3xf32>) {
//     ^bb0(%arg5: f32, %arg6: f32):
//       %6 = linalg.index 0 : index
//       %7 = linalg.index 1 : index
//       %8 = arith.muli %6, %c3 : index
//       %9 = arith.addi %8, %7 : index
//       %10 = arith.index_cast %9 : index to i32
//       %11 = arith.sitofp %10 : i32 to f32
//       %12 = arith.addf %arg5, %11 : f32
//       linalg.yield %12 : f32
//     } -> tensor<?x3xf32>
//     %13 = arith.muli %0, %c3 : index
//     %14 = flow.tensor.reshape %5 : tensor<?x3xf32>{%0} -> tensor<?xf32>{%13}
//     return %14 : tensor<?xf32>
//   }
//   func.func @split_sums(%arg0: tensor<6x2xf32>) -> tensor<2x3xf32> {
//     %cst = arith.constant 0.0 : f32
//     %0 = tensor.empty() : tensor<6xf32>
//     %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<6xf32>) -> tensor<6xf32>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<6x2xf32>) outs(%1 : tensor<6xf32>) {
//     ^bb0(%arg3: f32, %arg4: f32):
//       %3 = arith.addf %arg3, %arg4 : f32
//       linalg.yield %3 : f32
//     } -> tensor<6xf32>
//     %c3 = arith.constant 3 : index
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%2 : tensor<6xf32>) outs(%0 : tensor<6xf32>) {
//     ^bb0(%arg5: f32, %arg6: f32):
//       %5 = linalg.index 0 : index
//       %6 = arith.remui %5, %c3 : index
//       %7 = arith.index_cast %6 : index to i32
//       %8 = arith.sitofp %7 : i32 to f32
//       %9 = arith.addf %arg5, %8 : f32
//       linalg.yield %9 : f32
//     } -> tensor<6xf32>
//     %10 = flow.tensor.reshape %4 : tensor<6xf32> -> tensor<2x3xf32>
//     return %10 : tensor<2x3xf32>
//   }
// }
