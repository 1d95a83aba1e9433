// RUN: opt --iree-dispatch-creation-elementwise-op-fusion --canonicalize --cse

// The producer counts along its own loops, which the reader takes in another order.
func.func @transposed(%x: tensor<?x3xf32>) -> tensor<3xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x3xf32>
  %e = tensor.empty(%n) : tensor<?x3xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<?x3xf32>) outs(%e : tensor<?x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %i = linalg.index 0 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    linalg.yield %r : f32
  } -> tensor<?x3xf32>
  %z_room = tensor.empty() : tensor<3xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<3xf32>) -> tensor<3xf32>
  %s = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%p : tensor<?x3xf32>) outs(%z : tensor<3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  return %s : tensor<3xf32>
}

// Two results, each read at every second place.
func.func @strided(%x: tensor<6xf32>) -> tensor<3xf32> {
  %e = tensor.empty() : tensor<6xf32>
  %p:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<6xf32>) outs(%e, %e : tensor<6xf32>, tensor<6xf32>) {
  ^bb0(%a: f32, %out: f32, %out1: f32):
    %i = linalg.index 0 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    linalg.yield %a, %r : f32, f32
  } -> (tensor<6xf32>, tensor<6xf32>)
  %f = tensor.empty() : tensor<3xf32>
  %q = linalg.generic {indexing_maps = [affine_map<(i) -> (2 * i + 1)>, affine_map<(i) -> (2 * i + 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%p#0, %p#1 : tensor<6xf32>, tensor<6xf32>) outs(%f : tensor<3xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.mulf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  return %q : tensor<3xf32>
}

// Merged, each square would be computed again for each row.
func.func @broadcast(%x: tensor<3xf32>, %y: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %p = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<3xf32>) outs(%x : tensor<3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.mulf %a, %a : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  %q = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%p : tensor<3xf32>) outs(%y : tensor<2x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  return %q : tensor<2x3xf32>
}

// EXPECTED:
// module {
//   func.func @transposed(%arg0: tensor<?x3xf32>) -> tensor<3xf32> {
//     %cst = arith.constant 0.0 : f32
//     %0 = tensor.empty() : tensor<3xf32>
//     %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<3xf32>) -> tensor<3xf32>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<?x3xf32>) outs(%1 : tensor<3xf32>) {
//     ^bb0(%arg3: f32, %arg4: f32):
//       %3 = linalg.index 1 : index
//       %4 = arith.index_cast %3 : index to i32
//       %5 = arith.sitofp %4 : i32 to f32
//       %6 = arith.addf %arg3, %5 : f32
//       %7 = arith.addf %6, %arg4 : f32
//       linalg.yield %7 : f32
//     } -> tensor<3xf32>
//     return %2 : tensor<3xf32>
//   }
//   func.func @strided(%arg0: tensor<6xf32>) -> tensor<3xf32> {
//     %0 = tensor.empty() : tensor<3xf32>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0 * 2 + 1)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg0 : tensor<6xf32>) outs(%0 : tensor<3xf32>) {
//     ^bb0(%arg1: f32, %arg2: f32):
//       %c1 = arith.constant 1 : index
//       %2 = linalg.index 0 : index
//       %c2 = arith.constant 2 : index
//       %3 = arith.muli %2, %c2 : index
//       %4 = arith.addi %3, %c1 : index
//       %5 = arith.index_cast %4 : index to i32
//       %6 = arith.sitofp %5 : i32 to f32
//       %7 = arith.addf %arg1, %6 : f32
//       %8 = arith.mulf %arg1, %7 : f32
//       linalg.yield %8 : f32
//     } -> tensor<3xf32>
//     return %1 : tensor<3xf32>
//   }
//   func.func @broadcast(%arg0: tensor<3xf32>, %arg1: tensor<2x3xf32>) -> tensor<2x3xf32> {
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg0 : tensor<3xf32>) outs(%arg0 : tensor<3xf32>) {
//     ^bb0(%arg2: f32, %arg3: f32):
//       %1 = arith.mulf %arg2, %arg2 : f32
//       linalg.yield %1 : f32
//     } -> tensor<3xf32>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%0 : tensor<3xf32>) outs(%arg1 : tensor<2x3xf32>) {
//     ^bb0(%arg4: f32, %arg5: f32):
//       %3 = arith.addf %arg4, %arg5 : f32
//       linalg.yield %3 : f32
//     } -> tensor<2x3xf32>
//     return %2 : tensor<2x3xf32>
//   }
// }
