// RUN: opt
util.global private @weights = dense<[1.0, 2.0]> : tensor<2xf32>
util.global public mutable @count = 0 : i32
util.global private @computed : f32

util.initializer {
  %one = arith.constant 1.0 : f32
  util.global.store %one, @computed : f32
  util.return
}

util.func private @same(%a: i32) -> i32 {
  util.return %a : i32
}

util.func public @main() -> tensor<2xf32> {
  %weights = util.global.load immutable @weights : tensor<2xf32>
  %count = util.global.load @count : i32
  %hidden:2 = util.optimization_barrier %count, %weights : i32, tensor<2xf32>
  %next = util.call @same(%hidden#0) : (i32) -> i32
  util.global.store %next, @count : i32
  util.return %hidden#1 : tensor<2xf32>
}

// EXPECTED:
// module {
//   util.global private @weights = dense<[1.0, 2.0]> : tensor<2xf32>
//   util.global public mutable @count = 0 : i32
//   util.global private @computed : f32
//   util.initializer {
//     %cst = arith.constant 1.0 : f32
//     util.global.store %cst, @computed : f32
//     util.return
//   }
//   util.func private @same(%arg0: i32) -> i32 {
//     util.return %arg0 : i32
//   }
//   util.func public @main() -> tensor<2xf32> {
//     %0 = util.global.load immutable @weights : tensor<2xf32>
//     %1 = util.global.load @count : i32
//     %2:2 = util.optimization_barrier %1, %0 : i32, tensor<2xf32>
//     %3 = util.call @same(%2#0) : (i32) -> i32
//     util.global.store %3, @count : i32
//     util.return %2#1 : tensor<2xf32>
//   }
// }
