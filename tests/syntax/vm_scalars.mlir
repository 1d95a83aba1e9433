// RUN: opt
// One op of each form that the table of instructions gives.
vm.module @scalars {
  vm.func private @forms(%i: i32, %l: i64, %f: f32, %d: f64) {
    %0 = vm.const.i32 -7
    %1 = vm.const.i64 5000000000
    %2 = vm.const.f32 0.25
    %3 = vm.const.f64 0x7FF0000000000000
    %4 = vm.const.i32.zero
    %5 = vm.const.f64.zero
    %6 = vm.not.i32 %i : i32
    %7 = vm.div.i64.s %l, %1 : i64
    %8 = vm.fma.f32 %f, %f, %2 : f32
    %9 = vm.shl.i64 %l, %i : i64
    %10 = vm.round.f64.even %d : f64
    %11 = vm.cmp.lt.i64.u %l, %1 : i64
    %12 = vm.cmp.gte.f32.o %f, %2 : f32
    %13 = vm.cmp.nan.f64 %d : f64
    %14 = vm.select.f64 %i, %d, %3 : f64
    %15 = vm.switch.i64 %i[%l, %1] else %7 : i64
    %16 = vm.cast.si32.f32 %i : i32 -> f32
    %17 = vm.bitcast.f64.i64 %d : f64 -> i64
    %18 = vm.ext.i8.i64.s %i : i32 -> i64
    %19 = vm.trunc.f64.f32 %d : f64 -> f32
    vm.return
  }
}

// EXPECTED:
// module {
//   vm.module @scalars {
//     vm.func private @forms(%arg0: i32, %arg1: i64, %arg2: f32, %arg3: f64) {
//       %c-7_i32 = vm.const.i32 -7
//       %c5000000000_i64 = vm.const.i64 5000000000
//       %cst = vm.const.f32 0.25
//       %cst_1 = vm.const.f64 0x7FF0000000000000
//       %0 = vm.const.i32.zero
//       %1 = vm.const.f64.zero
//       %2 = vm.not.i32 %arg0 : i32
//       %3 = vm.div.i64.s %arg1, %c5000000000_i64 : i64
//       %4 = vm.fma.f32 %arg2, %arg2, %cst : f32
//       %5 = vm.shl.i64 %arg1, %arg0 : i64
//       %6 = vm.round.f64.even %arg3 : f64
//       %7 = vm.cmp.lt.i64.u %arg1, %c5000000000_i64 : i64
//       %8 = vm.cmp.gte.f32.o %arg2, %cst : f32
//       %9 = vm.cmp.nan.f64 %arg3 : f64
//       %10 = vm.select.f64 %arg0, %arg3, %cst_1 : f64
//       %11 = vm.switch.i64 %arg0[%arg1, %c5000000000_i64] else %3 : i64
//       %12 = vm.cast.si32.f32 %arg0 : i32 -> f32
//       %13 = vm.bitcast.f64.i64 %arg3 : f64 -> i64
//       %14 = vm.ext.i8.i64.s %arg0 : i32 -> i64
//       %15 = vm.trunc.f64.f32 %arg3 : f64 -> f32
//       vm.return
//     }
//   }
// }
