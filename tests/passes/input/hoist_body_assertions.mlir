// RUN: opt --linalg-generalize-named-ops --tilery-hoist-body-assertions
func.func @lookup(%table: tensor<3xf32>, %at: tensor<?xi64>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %count = tensor.dim %at, %c0 : tensor<?xi64>
  %empty = tensor.empty(%count) : tensor<?xf32>
  %0 = linalg.map ins(%at : tensor<?xi64>) outs(%empty : tensor<?xf32>) (%wide: i64, %unused: f32) {
    %index = arith.index_cast %wide : i64 to index
    %fits = arith.cmpi ult, %index, %c3 : index
    cf.assert %fits, "the index is out of range"
    %found = tensor.extract %table[%index] : tensor<3xf32>
    linalg.yield %found : f32
  }
  return %0 : tensor<?xf32>
}

// EXPECTED:
// module {
//   func.func @lookup(%arg0: tensor<3xf32>, %arg1: tensor<?xi64>) -> tensor<?xf32> {
//     %c0 = arith.constant 0 : index
//     %c3 = arith.constant 3 : index
//     %0 = tensor.dim %arg1, %c0 : tensor<?xi64>
//     %1 = tensor.empty(%0) : tensor<?xf32>
//     %true = arith.constant true
//     %2 = tensor.empty() : tensor<i1>
//     %3 = linalg.fill ins(%true : i1) outs(%2 : tensor<i1>) -> tensor<i1>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%arg1, %1 : tensor<?xi64>, tensor<?xf32>) outs(%3 : tensor<i1>) {
//     ^bb0(%arg4: i64, %arg5: f32, %arg6: i1):
//       %5 = arith.index_cast %arg4 : i64 to index
//       %6 = arith.cmpi ult, %5, %c3 : index
//       %7 = arith.andi %arg6, %6 : i1
//       linalg.yield %7 : i1
//     } -> tensor<i1>
//     %8 = tensor.extract %4[] : tensor<i1>
//     cf.assert %8, "the index is out of range"
//     %9 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg1 : tensor<?xi64>) outs(%1 : tensor<?xf32>) {
//     ^bb0(%arg7: i64, %arg8: f32):
//       %10 = arith.index_cast %arg7 : i64 to index
//       %11 = arith.cmpi ult, %10, %c3 : index
//       %12 = tensor.extract %arg0[%10] : tensor<3xf32>
//       linalg.yield %12 : f32
//     } -> tensor<?xf32>
//     return %9 : tensor<?xf32>
//   }
// }
