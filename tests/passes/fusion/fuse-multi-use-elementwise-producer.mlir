// RUN: opt --iree-dispatch-creation-fuse-multi-use-elementwise-producer --iree-dispatch-creation-form-dispatch-regions --canonicalize --cse

// One op gives both results. The sum of the first waits for it.
func.func @two_readers(%x: tensor<?x3xf32>) -> (tensor<?x3xf32>, tensor<?x3xf32>, tensor<3xf32>) {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x3xf32>
  %e = tensor.empty(%n) : tensor<?x3xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<?x3xf32>) outs(%e : tensor<?x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %i = linalg.index 1 : index
    %int = arith.index_cast %i : index to i32
    %place = arith.sitofp %int : i32 to f32
    %r = arith.addf %a, %place : f32
    linalg.yield %r : f32
  } -> tensor<?x3xf32>
  %first = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%p : tensor<?x3xf32>) outs(%e : tensor<?x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.mulf %a, %a : f32
    linalg.yield %r : f32
  } -> tensor<?x3xf32>
  %z_room = tensor.empty() : tensor<3xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<3xf32>) -> tensor<3xf32>
  %s = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>], iterator_types = ["reduction", "parallel"]}
      ins(%first : tensor<?x3xf32>) outs(%z : tensor<3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  %second = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j, i)>], iterator_types = ["parallel", "parallel"]}
      ins(%p : tensor<?x3xf32>) outs(%e : tensor<?x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<?x3xf32>
  return %first, %second, %s : tensor<?x3xf32>, tensor<?x3xf32>, tensor<3xf32>
}

// Each sum computes the squares itself.
func.func @cheap(%x: tensor<2x3xf32>) -> (tensor<2xf32>, tensor<3xf32>) {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<2x3xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<2x3xf32>) outs(%e : tensor<2x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.mulf %a, %a : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  %z_room = tensor.empty() : tensor<2xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<2xf32>) -> tensor<2xf32>
  %rows = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%p : tensor<2x3xf32>) outs(%z : tensor<2xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<2xf32>
  %y_room = tensor.empty() : tensor<3xf32>
  %y = linalg.fill ins(%zero : f32) outs(%y_room : tensor<3xf32>) -> tensor<3xf32>
  %columns = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>], iterator_types = ["reduction", "parallel"]}
      ins(%p : tensor<2x3xf32>) outs(%y : tensor<3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  return %rows, %columns : tensor<2xf32>, tensor<3xf32>
}

// The last reader needs a sum of the producer, so it cannot be merged with that.
func.func @through_a_sum(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<3xf32>, tensor<2x3xf32>) {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<2x3xf32>
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<2x3xf32>) outs(%e : tensor<2x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.mulf %a, %a : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  %z_room = tensor.empty() : tensor<3xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_room : tensor<3xf32>) -> tensor<3xf32>
  %s = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>], iterator_types = ["reduction", "parallel"]}
      ins(%p : tensor<2x3xf32>) outs(%z : tensor<3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  %q = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%p, %s : tensor<2x3xf32>, tensor<3xf32>) outs(%e : tensor<2x3xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.subf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  return %p, %s, %q : tensor<2x3xf32>, tensor<3xf32>, tensor<2x3xf32>
}

// EXPECTED:
// module {
//   func.func @two_readers(%arg0: tensor<?x3xf32>) -> (tensor<?x3xf32>, tensor<?x3xf32>, tensor<3xf32>) {
//     %cst = arith.constant 0.0 : f32
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x3xf32>
//     %1 = tensor.empty(%0) : tensor<?x3xf32>
//     %2 = tensor.empty() : tensor<3xf32>
//     %3 = linalg.fill ins(%cst : f32) outs(%2 : tensor<3xf32>) -> tensor<3xf32>
//     %4:2 = flow.dispatch.region -> (tensor<?x3xf32>{%0}, tensor<?x3xf32>{%0}) {
//       %5:2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d1, d0)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<?x3xf32>) outs(%1, %1 : tensor<?x3xf32>, tensor<?x3xf32>) {
//       ^bb0(%arg3: f32, %arg4: f32, %arg5: f32):
//         %6 = linalg.index 0 : index
//         %7 = arith.index_cast %6 : index to i32
//         %8 = arith.sitofp %7 : i32 to f32
//         %9 = arith.addf %arg3, %8 : f32
//         %10 = arith.mulf %9, %9 : f32
//         %11 = arith.negf %9 : f32
//         linalg.yield %11, %10 : f32, f32
//       } -> (tensor<?x3xf32>, tensor<?x3xf32>)
//       flow.return %5#0, %5#1 : tensor<?x3xf32>, tensor<?x3xf32>
//     }
//     %12 = flow.dispatch.region -> (tensor<3xf32>) {
//       %13 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>], iterator_types = ["reduction", "parallel"]} ins(%4#1 : tensor<?x3xf32>) outs(%3 : tensor<3xf32>) {
//       ^bb0(%arg6: f32, %arg7: f32):
//         %14 = arith.addf %arg6, %arg7 : f32
//         linalg.yield %14 : f32
//       } -> tensor<3xf32>
//       flow.return %13 : tensor<3xf32>
//     }
//     return %4#1, %4#0, %12 : tensor<?x3xf32>, tensor<?x3xf32>, tensor<3xf32>
//   }
//   func.func @cheap(%arg0: tensor<2x3xf32>) -> (tensor<2xf32>, tensor<3xf32>) {
//     %cst = arith.constant 0.0 : f32
//     %0 = tensor.empty() : tensor<2xf32>
//     %1 = linalg.fill ins(%cst : f32) outs(%0 : tensor<2xf32>) -> tensor<2xf32>
//     %2 = flow.dispatch.region -> (tensor<2xf32>) {
//       %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<2x3xf32>) outs(%1 : tensor<2xf32>) {
//       ^bb0(%arg3: f32, %arg4: f32):
//         %4 = arith.mulf %arg3, %arg3 : f32
//         %5 = arith.addf %4, %arg4 : f32
//         linalg.yield %5 : f32
//       } -> tensor<2xf32>
//       flow.return %3 : tensor<2xf32>
//     }
//     %6 = tensor.empty() : tensor<3xf32>
//     %7 = linalg.fill ins(%cst : f32) outs(%6 : tensor<3xf32>) -> tensor<3xf32>
//     %8 = flow.dispatch.region -> (tensor<3xf32>) {
//       %9 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>], iterator_types = ["reduction", "parallel"]} ins(%arg0 : tensor<2x3xf32>) outs(%7 : tensor<3xf32>) {
//       ^bb0(%arg7: f32, %arg8: f32):
//         %10 = arith.mulf %arg7, %arg7 : f32
//         %11 = arith.addf %10, %arg8 : f32
//         linalg.yield %11 : f32
//       } -> tensor<3xf32>
//       flow.return %9 : tensor<3xf32>
//     }
//     return %2, %8 : tensor<2xf32>, tensor<3xf32>
//   }
//   func.func @through_a_sum(%arg0: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<3xf32>, tensor<2x3xf32>) {
//     %cst = arith.constant 0.0 : f32
//     %0 = tensor.empty() : tensor<2x3xf32>
//     %1 = flow.dispatch.region -> (tensor<2x3xf32>) {
//       %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<2x3xf32>) outs(%0 : tensor<2x3xf32>) {
//       ^bb0(%arg1: f32, %arg2: f32):
//         %3 = arith.mulf %arg1, %arg1 : f32
//         linalg.yield %3 : f32
//       } -> tensor<2x3xf32>
//       flow.return %2 : tensor<2x3xf32>
//     }
//     %4 = tensor.empty() : tensor<3xf32>
//     %5 = linalg.fill ins(%cst : f32) outs(%4 : tensor<3xf32>) -> tensor<3xf32>
//     %6 = flow.dispatch.region -> (tensor<3xf32>) {
//       %7 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>], iterator_types = ["reduction", "parallel"]} ins(%1 : tensor<2x3xf32>) outs(%5 : tensor<3xf32>) {
//       ^bb0(%arg5: f32, %arg6: f32):
//         %8 = arith.addf %arg5, %arg6 : f32
//         linalg.yield %8 : f32
//       } -> tensor<3xf32>
//       flow.return %7 : tensor<3xf32>
//     }
//     %9 = flow.dispatch.region -> (tensor<2x3xf32>) {
//       %10 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%1, %6 : tensor<2x3xf32>, tensor<3xf32>) outs(%0 : tensor<2x3xf32>) {
//       ^bb0(%arg7: f32, %arg8: f32, %arg9: f32):
//         %11 = arith.subf %arg7, %arg8 : f32
//         linalg.yield %11 : f32
//       } -> tensor<2x3xf32>
//       flow.return %10 : tensor<2x3xf32>
//     }
//     return %1, %6, %9 : tensor<2x3xf32>, tensor<3xf32>, tensor<2x3xf32>
//   }
// }
