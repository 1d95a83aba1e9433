// RUN: opt

func.func @expectations(%device: !hal.device, %flag: i1, %ints: tensor<2xi8>) {
  %floats = util.unfoldable_constant dense<1.0> : tensor<2xf32>
  %hidden = flow.tensor.dynamic_constant dense<1.0> : tensor<2xf32> -> tensor<?xf32>
  check.expect_true(%flag) : i1
  check.expect_false(%flag) : i1
  check.expect_all_true<%device>(%ints) : tensor<2xi8>
  check.expect_eq(%hidden, %hidden) : tensor<?xf32>
  check.expect_eq_const(%ints, dense<[1, 2]> : tensor<2xi8>) : tensor<2xi8>
  check.expect_almost_eq(%floats, %floats, atol 0.5, rtol 0.25) : tensor<2xf32>
  check.expect_almost_eq_const(%floats, dense<1.0> : tensor<2xf32>) : tensor<2xf32>
  return
}

// EXPECTED:
// module {
//   func.func @expectations(%arg0: !hal.device, %arg1: i1, %arg2: tensor<2xi8>) {
//     %0 = util.unfoldable_constant dense<1.0> : tensor<2xf32>
//     %1 = flow.tensor.dynamic_constant dense<1.0> : tensor<2xf32> -> tensor<?xf32>
//     check.expect_true(%arg1) : i1
//     check.expect_false(%arg1) : i1
//     check.expect_all_true<%arg0>(%arg2) : tensor<2xi8>
//     check.expect_eq(%1, %1) : tensor<?xf32>
//     check.expect_eq_const(%arg2, dense<[1, 2]> : tensor<2xi8>) : tensor<2xi8>
//     check.expect_almost_eq(%0, %0, atol 0.5, rtol 0.25) : tensor<2xf32>
//     check.expect_almost_eq_const(%0, dense<1.0> : tensor<2xf32>) : tensor<2xf32>
//     return
//   }
// }
