// RUN: opt --tilery-lower-numerical-ops --canonicalize --cse

// One loop, whatever the size.
func.func @solve(%a: tensor<100x100xf32>, %b: tensor<100x8xf32>) -> tensor<100x8xf32> {
  %0 = "stablehlo.triangular_solve"(%a, %b) <{left_side = true, lower = true, transpose_a = #stablehlo<transpose NO_TRANSPOSE>, unit_diagonal = true}> : (tensor<100x100xf32>, tensor<100x8xf32>) -> tensor<100x8xf32>
  return %0 : tensor<100x8xf32>
}

// EXPECTED:
// module {
//   func.func @solve(%arg0: tensor<100x100xf32>, %arg1: tensor<100x8xf32>) -> tensor<100x8xf32> {
//     %0 = flow.tensor.reshape %arg0 : tensor<100x100xf32> -> tensor<1x100x100xf32>
//     %1 = flow.tensor.reshape %arg1 : tensor<100x8xf32> -> tensor<1x100x8xf32>
//     %c100 = arith.constant 100 : index
//     %c0 = arith.constant 0 : index
//     %c1 = arith.constant 1 : index
//     %2 = scf.for %arg2 = %c0 to %c100 step %c1 iter_args(%arg3 = %1) -> (tensor<1x100x8xf32>) {
//       %3 = tensor.empty() : tensor<1x100x8xf32>
//       %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg3 : tensor<1x100x8xf32>) outs(%3 : tensor<1x100x8xf32>) {
//       ^bb0(%arg4: f32, %arg5: f32):
//         %5 = linalg.index 0 : index
//         %6 = linalg.index 1 : index
//         %7 = linalg.index 2 : index
//         %8 = tensor.extract %arg3[%5, %arg2, %7] : tensor<1x100x8xf32>
//         %9 = arith.cmpi sgt, %6, %arg2 : index
//         %10 = arith.cmpi eq, %6, %arg2 : index
//         %11 = arith.select %10, %8, %arg4 : f32
//         %12 = tensor.extract %0[%5, %6, %arg2] : tensor<1x100x100xf32>
//         %13 = arith.mulf %12, %8 : f32
//         %14 = arith.subf %arg4, %13 : f32
//         %15 = arith.select %9, %14, %11 : f32
//         linalg.yield %15 : f32
//       } -> tensor<1x100x8xf32>
//       scf.yield %4 : tensor<1x100x8xf32>
//     }
//     %16 = flow.tensor.reshape %2 : tensor<1x100x8xf32> -> tensor<100x8xf32>
//     return %16 : tensor<100x8xf32>
//   }
// }
