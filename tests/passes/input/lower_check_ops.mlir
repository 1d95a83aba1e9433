// RUN: opt --tilery-lower-check-ops

func.func @expect(%flag: i8, %found: tensor<2x3xi32>) {
  check.expect_true(%flag) : i8
  check.expect_eq_const(%found, dense<5> : tensor<2x3xi32>) : tensor<2x3xi32>
  return
}

// EXPECTED:
// module {
//   func.func @expect(%arg0: i8, %arg1: tensor<2x3xi32>) {
//     %c0_i8 = arith.constant 0 : i8
//     %0 = arith.cmpi ne, %arg0, %c0_i8 : i8
//     cf.assert %0, "<stdin>:4:3: check.expect_true failed: the value is zero"
//     %cst = arith.constant dense<5> : tensor<2x3xi32>
//     %true = arith.constant true
//     %1 = tensor.empty() : tensor<i1>
//     %2 = linalg.fill ins(%true : i1) outs(%1 : tensor<i1>) -> tensor<i1>
//     %3 = util.optimization_barrier %arg1 : tensor<2x3xi32>
//     %4 = flow.tensor.reshape %3 : tensor<2x3xi32> -> tensor<6xi32>
//     %5 = util.optimization_barrier %cst : tensor<2x3xi32>
//     %6 = flow.tensor.reshape %5 : tensor<2x3xi32> -> tensor<6xi32>
//     %7 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]} ins(%4, %6 : tensor<6xi32>, tensor<6xi32>) outs(%2 : tensor<i1>) {
//     ^bb0(%arg4: i32, %arg5: i32, %arg6: i1):
//       %8 = arith.cmpi eq, %arg4, %arg5 : i32
//       %9 = arith.andi %8, %arg6 : i1
//       linalg.yield %9 : i1
//     } -> tensor<i1>
//     %10 = tensor.extract %7[] : tensor<i1>
//     cf.assert %10, "<stdin>:5:3: check.expect_eq_const failed: the elements differ"
//     return
//   }
// }
