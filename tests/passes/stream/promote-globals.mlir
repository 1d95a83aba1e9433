// RUN: opt --tilery-stream-promote-globals

util.global private mutable @count = 0 : i32
util.global private mutable @step = 1 : i32

func.func private @advance() {
  %count = util.global.load @count : i32
  %step = util.global.load @step : i32
  %sum = arith.addi %count, %step : i32
  util.global.store %sum, @count : i32
  return
}

func.func @up_to(%limit: i32) {
  cf.br ^test
^test:
  %count = util.global.load @count : i32
  %is_below = arith.cmpi slt, %count, %limit : i32
  cf.cond_br %is_below, ^body, ^end
^body:
  call @advance() : () -> ()
  cf.br ^test
^end:
  return
}

// EXPECTED:
// module {
//   util.global private mutable @count = 0 : i32
//   util.global private mutable @step = 1 : i32
//   func.func private @advance(%arg0: i32, %arg1: i32) -> i32 {
//     %0 = arith.addi %arg0, %arg1 : i32
//     return %0 : i32
//   }
//   func.func @up_to(%arg0: i32) {
//     %0 = util.global.load @count : i32
//     %1 = util.global.load @step : i32
//     cf.br ^bb1(%0 : i32)
//   ^bb1(%arg1: i32):
//     %2 = arith.cmpi slt, %arg1, %arg0 : i32
//     cf.cond_br %2, ^bb2, ^bb3
//   ^bb2:
//     %3 = call @advance(%arg1, %1) : (i32, i32) -> i32
//     cf.br ^bb1(%3 : i32)
//   ^bb3:
//     util.global.store %arg1, @count : i32
//     return
//   }
// }
