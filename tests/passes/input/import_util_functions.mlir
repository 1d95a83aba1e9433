// RUN: opt --tilery-import-util-functions
util.initializer {
  %0 = util.call @one() : () -> i32
  util.return
}
util.func public @one() -> i32 {
  %0 = arith.constant 1 : i32
  util.return %0 : i32
}

// EXPECTED:
// module {
//   util.initializer {
//     %0 = func.call @one() : () -> i32
//     util.return
//   }
//   func.func public @one() -> i32 {
//     %c1_i32 = arith.constant 1 : i32
//     return %c1_i32 : i32
//   }
// }
