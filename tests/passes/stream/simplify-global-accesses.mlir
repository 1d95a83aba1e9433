// RUN: opt --iree-util-simplify-global-accesses

util.global private mutable @count = 0 : i32

func.func @f(%step: i32) -> i32 {
  %a = util.global.load @count : i32
  %b = arith.addi %a, %step : i32
  util.global.store %b, @count : i32
  %c = util.global.load @count : i32
  %d = arith.addi %c, %step : i32
  util.global.store %d, @count : i32
  %e = arith.muli %d, %d : i32
  %f = func.call @f(%e) : (i32) -> i32
  %after_the_call = util.global.load @count : i32
  util.global.store %after_the_call, @count : i32
  return %after_the_call : i32
}

// EXPECTED:
// module {
//   util.global private mutable @count = 0 : i32
//   func.func @f(%arg0: i32) -> i32 {
//     %0 = util.global.load @count : i32
//     %1 = arith.addi %0, %arg0 : i32
//     %2 = arith.addi %1, %arg0 : i32
//     %3 = arith.muli %2, %2 : i32
//     util.global.store %2, @count : i32
//     %4 = call @f(%3) : (i32) -> i32
//     %5 = util.global.load @count : i32
//     return %5 : i32
//   }
// }
