// RUN: opt --tilery-expand-unfoldable-constants --canonicalize

func.func @stay_unknown() -> (i32, index) {
  %two = util.unfoldable_constant 2 : i32
  %four = arith.addi %two, %two : i32
  %hidden = flow.tensor.dynamic_constant dense<1.0> : tensor<3x2xf32> -> tensor<?x2xf32>
  %first = arith.constant 0 : index
  %rows = tensor.dim %hidden, %first : tensor<?x2xf32>
  return %four, %rows : i32, index
}

// EXPECTED:
// module {
//   func.func @stay_unknown() -> (i32, index) {
//     %c2_i32 = arith.constant 2 : i32
//     %0 = util.optimization_barrier %c2_i32 : i32
//     %1 = arith.addi %0, %0 : i32
//     %cst = arith.constant dense<1.0> : tensor<3x2xf32>
//     %2 = util.optimization_barrier %cst : tensor<3x2xf32>
//     %c3 = arith.constant 3 : index
//     %3 = util.optimization_barrier %c3 : index
//     return %1, %3 : i32, index
//   }
// }
