// RUN: opt --iree-dispatch-creation-bubble-up-expand-shapes --canonicalize --cse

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

// The join goes down to the results.
func.func @joined(%x: tensor<2x3xf32>) -> (tensor<6xf32>, tensor<6xf32>) {
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %e = tensor.empty() : tensor<6xf32>
  %p:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%flat : tensor<6xf32>) outs(%e, %e : tensor<6xf32>, tensor<6xf32>) {
  ^bb0(%a: f32, %out: f32, %out1: f32):
    %i = linalg.index 0 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    linalg.yield %a, %r : f32, f32
  } -> (tensor<6xf32>, tensor<6xf32>)
  return %p#0, %p#1 : tensor<6xf32>, tensor<6xf32>
}

// EXPECTED:
// module {
//   func.func @split(%arg0: tensor<?x4xf32>, %arg1: tensor<8xf32>) -> tensor<?x2x2xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x4xf32>
//     %1 = flow.tensor.reshape %arg0 : tensor<?x4xf32>{%0} -> tensor<?x2x2xf32>{%0}
//     %2 = tensor.empty(%0) : tensor<?x2x2xf32>
//     %c2 = arith.constant 2 : index
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d1 * 4 + d2 * 2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1, %arg1 : tensor<?x2x2xf32>, tensor<8xf32>) outs(%2 : tensor<?x2x2xf32>) {
//     ^bb0(%arg2: f32, %arg3: f32, %arg4: f32):
//       %4 = linalg.index 1 : index
//       %5 = linalg.index 2 : index
//       %6 = arith.muli %4, %c2 : index
//       %7 = arith.addi %6, %5 : index
//       %8 = arith.index_cast %7 : index to i32
//       %9 = arith.sitofp %8 : i32 to f32
//       %10 = arith.addf %arg2, %9 : f32
//       %11 = arith.mulf %10, %arg3 : f32
//       linalg.yield %11 : f32
//     } -> tensor<?x2x2xf32>
//     return %3 : tensor<?x2x2xf32>
//   }
//   func.func @joined(%arg0: tensor<2x3xf32>) -> (tensor<6xf32>, tensor<6xf32>) {
//     %0 = tensor.empty() : tensor<2x3xf32>
//     %c3 = arith.constant 3 : index
//     %1:2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<2x3xf32>) outs(%0, %0 : tensor<2x3xf32>, tensor<2x3xf32>) {
//     ^bb0(%arg1: f32, %arg2: f32, %arg3: f32):
//       %2 = linalg.index 0 : index
//       %3 = linalg.index 1 : index
//       %4 = arith.muli %2, %c3 : index
//       %5 = arith.addi %4, %3 : index
//       %6 = arith.index_cast %5 : index to i32
//       %7 = arith.sitofp %6 : i32 to f32
//       %8 = arith.addf %arg1, %7 : f32
//       linalg.yield %arg1, %8 : f32, f32
//     } -> (tensor<2x3xf32>, tensor<2x3xf32>)
//     %9 = flow.tensor.reshape %1#0 : tensor<2x3xf32> -> tensor<6xf32>
//     %10 = flow.tensor.reshape %1#1 : tensor<2x3xf32> -> tensor<6xf32>
//     return %9, %10 : tensor<6xf32>, tensor<6xf32>
//   }
// }
