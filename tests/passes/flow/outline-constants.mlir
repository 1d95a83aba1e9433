// RUN: opt --iree-flow-outline-constants

func.func @f() -> (tensor<2xi32>, tensor<2xi32>, i32) {
  %a = arith.constant dense<[1, 2]> : tensor<2xi32>
  %b = arith.constant dense<[3, 4]> : tensor<2xi32>
  %scalar = arith.constant 5 : i32
  return %a, %b, %scalar : tensor<2xi32>, tensor<2xi32>, i32
}

func.func @g() -> tensor<2xi32> {
  %again = arith.constant dense<[1, 2]> : tensor<2xi32>
  return %again : tensor<2xi32>
}

// EXPECTED:
// module {
//   util.global private @__constant = dense<[1, 2]> : tensor<2xi32>
//   util.global private @__constant_0 = dense<[3, 4]> : tensor<2xi32>
//   func.func @f() -> (tensor<2xi32>, tensor<2xi32>, i32) {
//     %0 = util.global.load @__constant : tensor<2xi32>
//     %1 = util.global.load @__constant_0 : tensor<2xi32>
//     %c5_i32 = arith.constant 5 : i32
//     return %0, %1, %c5_i32 : tensor<2xi32>, tensor<2xi32>, i32
//   }
//   func.func @g() -> tensor<2xi32> {
//     %0 = util.global.load @__constant : tensor<2xi32>
//     return %0 : tensor<2xi32>
//   }
// }
