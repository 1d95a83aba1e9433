// RUN: opt --arith-expand
func.func @main(%a: i16, %b: i16, %x: f32, %y: f32) -> (i1, i16, f32) {
  %sum, %wrapped = arith.addui_extended %a, %b : i16, i1
  %low, %high = arith.mulsi_extended %a, %b : i16
  %smaller = arith.minimumnumf %x, %y : f32
  return %wrapped, %high, %smaller : i1, i16, f32
}

// EXPECTED:
// module {
//   func.func @main(%arg0: i16, %arg1: i16, %arg2: f32, %arg3: f32) -> (i1, i16, f32) {
//     %0 = arith.addi %arg0, %arg1 : i16
//     %1 = arith.cmpi ult, %0, %arg0 : i16
//     %2 = arith.muli %arg0, %arg1 : i16
//     %3 = arith.extsi %arg0 : i16 to i64
//     %4 = arith.extsi %arg1 : i16 to i64
//     %5 = arith.muli %3, %4 : i64
//     %c16_i64 = arith.constant 16 : i64
//     %6 = arith.shrui %5, %c16_i64 : i64
//     %7 = arith.trunci %6 : i64 to i16
//     %8 = arith.cmpf uno, %arg2, %arg2 : f32
//     %9 = arith.select %8, %arg3, %arg2 : f32
//     %10 = arith.cmpf uno, %arg3, %arg3 : f32
//     %11 = arith.select %10, %arg2, %arg3 : f32
//     %12 = arith.minimumf %9, %11 : f32
//     return %1, %7, %12 : i1, i16, f32
//   }
// }
