// RUN: opt --tilery-expand-scaling --canonicalize --cse

func.func @scales(%x: f4E2M1FN, %scale: f8E8M0FNU) -> f16 {
  %y = arith.scaling_extf %x, %scale : f4E2M1FN, f8E8M0FNU to f16
  return %y : f16
}

// A wider scale counts by its exponent alone: 12 / 4.
func.func @folds() -> f8E4M3FN {
  %x = arith.constant 12.0 : f32
  %scale = arith.constant 7.0 : f32
  %y = arith.scaling_truncf %x, %scale : f32, f32 to f8E4M3FN
  return %y : f8E4M3FN
}

// EXPECTED:
// module {
//   func.func @scales(%arg0: f4E2M1FN, %arg1: f8E8M0FNU) -> f16 {
//     %0 = arith.bitcast %arg1 : f8E8M0FNU to i8
//     %1 = arith.extui %0 : i8 to i32
//     %c127_i32 = arith.constant 127 : i32
//     %2 = arith.subi %1, %c127_i32 : i32
//     %c1_i32 = arith.constant 1 : i32
//     %3 = arith.shrsi %2, %c1_i32 : i32
//     %4 = arith.subi %2, %3 : i32
//     %5 = arith.extf %arg0 : f4E2M1FN to f32
//     %6 = arith.addi %3, %c127_i32 : i32
//     %c23_i32 = arith.constant 23 : i32
//     %7 = arith.shli %6, %c23_i32 : i32
//     %8 = arith.bitcast %7 : i32 to f32
//     %9 = arith.mulf %5, %8 : f32
//     %10 = arith.addi %4, %c127_i32 : i32
//     %11 = arith.shli %10, %c23_i32 : i32
//     %12 = arith.bitcast %11 : i32 to f32
//     %13 = arith.mulf %9, %12 : f32
//     %c255_i32 = arith.constant 255 : i32
//     %14 = arith.cmpi eq, %1, %c255_i32 : i32
//     %cst = arith.constant 0x7FC00000 : f32
//     %15 = arith.select %14, %cst, %13 : f32
//     %16 = arith.truncf %15 : f32 to f16
//     return %16 : f16
//   }
//   func.func @folds() -> f8E4M3FN {
//     %cst = arith.constant 3.0 : f8E4M3FN
//     return %cst : f8E4M3FN
//   }
// }
