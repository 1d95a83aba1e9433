// RUN: opt --iree-dispatch-creation-fold-unit-extent-dims-for-func --canonicalize --cse

// A sum that keeps its axis, over an input that is read at a constant.
func.func @units(%x: tensor<1x?x3xf32>, %y: tensor<1x3xf32>) -> tensor<1x?x1xf32> {
  %zero = arith.constant 0.0 : f32
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c1 : tensor<1x?x3xf32>
  %z_room = tensor.empty(%n) : tensor<1x?x1xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<1x?x1xf32>) -> tensor<1x?x1xf32>
  %s = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (0, k)>, affine_map<(i, j, k) -> (i, j, 0)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %y : tensor<1x?x3xf32>, tensor<1x3xf32>) outs(%z : tensor<1x?x1xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %i = linalg.index 1 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    %s = arith.addf %r, %b : f32
    %t = arith.addf %s, %out : f32
    linalg.yield %t : f32
  } -> tensor<1x?x1xf32>
  return %s : tensor<1x?x1xf32>
}

// Ops that only move elements.
func.func @moves(%x: tensor<1x4xf32>) -> tensor<1x7xf32> {
  %zero = arith.constant 0.0 : f32
  %part = tensor.extract_slice %x[0, 1] [1, 2] [1, 2] : tensor<1x4xf32> to tensor<1x2xf32>
  %padded = tensor.pad %part low[0, 1] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<1x2xf32> to tensor<1x3xf32>
  %both = tensor.concat dim(1) %padded, %x : (tensor<1x3xf32>, tensor<1x4xf32>) -> tensor<1x7xf32>
  return %both : tensor<1x7xf32>
}

// EXPECTED:
// module {
//   func.func @units(%arg0: tensor<1x?x3xf32>, %arg1: tensor<1x3xf32>) -> tensor<1x?x1xf32> {
//     %cst = arith.constant 0.0 : f32
//     %c1 = arith.constant 1 : index
//     %0 = tensor.dim %arg0, %c1 : tensor<1x?x3xf32>
//     %1 = flow.tensor.reshape %arg0 : tensor<1x?x3xf32>{%0} -> tensor<?x3xf32>{%0}
//     %2 = flow.tensor.reshape %arg1 : tensor<1x3xf32> -> tensor<3xf32>
//     %3 = tensor.empty(%0) : tensor<?xf32>
//     %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<?xf32>) -> tensor<?xf32>
//     %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%1, %2 : tensor<?x3xf32>, tensor<3xf32>) outs(%4 : tensor<?xf32>) {
//     ^bb0(%arg4: f32, %arg5: f32, %arg6: f32):
//       %6 = linalg.index 0 : index
//       %7 = arith.index_cast %6 : index to i32
//       %8 = arith.sitofp %7 : i32 to f32
//       %9 = arith.addf %arg4, %8 : f32
//       %10 = arith.addf %9, %arg5 : f32
//       %11 = arith.addf %10, %arg6 : f32
//       linalg.yield %11 : f32
//     } -> tensor<?xf32>
//     %12 = flow.tensor.reshape %5 : tensor<?xf32>{%0} -> tensor<1x?x1xf32>{%0}
//     return %12 : tensor<1x?x1xf32>
//   }
//   func.func @moves(%arg0: tensor<1x4xf32>) -> tensor<1x7xf32> {
//     %cst = arith.constant 0.0 : f32
//     %0 = flow.tensor.reshape %arg0 : tensor<1x4xf32> -> tensor<4xf32>
//     %1 = tensor.extract_slice %0[1] [2] [2] : tensor<4xf32> to tensor<2xf32>
//     %2 = tensor.pad %1 low[1] high[0] {
//     ^bb0(%arg1: index):
//       tensor.yield %cst : f32
//     } : tensor<2xf32> to tensor<3xf32>
//     %3 = tensor.concat dim(0) %2, %0 : (tensor<3xf32>, tensor<4xf32>) -> tensor<7xf32>
//     %4 = flow.tensor.reshape %3 : tensor<7xf32> -> tensor<1x7xf32>
//     return %4 : tensor<1x7xf32>
//   }
// }
