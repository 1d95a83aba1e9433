// Each kind of expectation holds and fails as it should.

// CALL: all_hold
func.func @all_hold() {
  %yes = util.unfoldable_constant 7 : i32
  %no = util.unfoldable_constant false
  check.expect_true(%yes) : i32
  check.expect_false(%no) : i1
  %bytes = util.unfoldable_constant dense<[1, 200]> : tensor<2xui8>
  check.expect_all_true(%bytes) : tensor<2xui8>
  check.expect_eq_const(%bytes, dense<[1, 200]> : tensor<2xui8>) : tensor<2xui8>
  %special = util.unfoldable_constant dense<[0x7FC00000, 0x7F800000, 100.0]> : tensor<3xf32>
  check.expect_eq_const(%special, dense<[0xFFC00001, 0x7F800000, 100.0]> : tensor<3xf32>) : tensor<3xf32>
  check.expect_almost_eq_const(%special, dense<[0x7FC00000, 0x7F800000, 101.0]> : tensor<3xf32>, atol 0.0, rtol 0.01) : tensor<3xf32>
  %none = flow.tensor.dynamic_constant dense<> : tensor<0x2xf16> -> tensor<?x2xf16>
  check.expect_almost_eq(%none, %none) : tensor<?x2xf16>
  return
}

// CALL: integer --input=1 --input=0
// FAILS: "check.expect_true failed" integer --input=0 --input=0
// FAILS: "check.expect_false failed" integer --input=1 --input=-1
func.func @integer(%set: i32, %clear: i32) {
  check.expect_true(%set) : i32
  check.expect_false(%clear) : i32
  return
}

// FAILS: "an element is zero" all_true --input="3xi32=1 0 1"
func.func @all_true(%values: tensor<3xi32>) {
  check.expect_all_true(%values) : tensor<3xi32>
  return
}

// CALL: equal --input="2x1xf32=1 0"
// FAILS: "expectations.mlir:40:3: check.expect_eq failed: the elements differ" equal --input="2x1xf32=1 -0.0"
// FAILS: "the shapes differ" equal --input="1x2xf32=1 0"
func.func @equal(%found: tensor<?x?xf32>) {
  %wanted = flow.tensor.dynamic_constant dense<[[1.0], [0.0]]> : tensor<2x1xf32> -> tensor<?x?xf32>
  check.expect_eq(%found, %wanted) : tensor<?x?xf32>
  return
}

// CALL: close --input="2xf32=1.00005 inf"
// FAILS: "more than atol 0.0001" close --input="2xf32=1.0002 inf"
// FAILS: "more than atol" close --input="2xf32=nan inf"
// FAILS: "more than atol" close --input="2xf32=1 3e38"
func.func @close(%found: tensor<2xf32>) {
  check.expect_almost_eq_const(%found, dense<[1.0, 0x7F800000]> : tensor<2xf32>, rtol 1.0e-6) : tensor<2xf32>
  return
}
