// RUN: opt --canonicalize
vm.module @m {
  vm.func private @f(%i: i32, %l: i64, %f: f32) -> (i32, i32, i32, i32, i64, i32) {
    %0 = vm.cmp.gt.i64.u %l, %l : i64
    %1 = vm.cmp.lte.i32.s %i, %0 : i32
    %2 = vm.cmp.gte.f32.u %f, %f : f32
    %3 = vm.cmp.nz.f32.o %f : f32
    %4 = vm.ext.i16.i64.s %i : i32 -> i64
    %5 = vm.trunc.i64.i8 %l : i64 -> i32
    vm.return %0, %1, %2, %3, %4, %5 : i32, i32, i32, i32, i64, i32
  }
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.func private @f(%arg0: i32, %arg1: i64, %arg2: f32) -> (i32, i32, i32, i32, i64, i32) {
//       %0 = vm.cmp.lt.i64.u %arg1, %arg1 : i64
//       %1 = vm.cmp.lt.i32.s %0, %arg0 : i32
//       %c1_i32 = vm.const.i32 1
//       %2 = vm.xor.i32 %1, %c1_i32 : i32
//       %3 = vm.cmp.lte.f32.u %arg2, %arg2 : f32
//       %4 = vm.const.f32.zero
//       %5 = vm.cmp.ne.f32.o %arg2, %4 : f32
//       %6 = vm.ext.i16.i32.s %arg0 : i32 -> i32
//       %7 = vm.ext.i32.i64.s %6 : i32 -> i64
//       %8 = vm.trunc.i64.i32 %arg1 : i64 -> i32
//       %9 = vm.trunc.i32.i8 %8 : i32 -> i32
//       vm.return %0, %2, %3, %5, %7, %9 : i32, i32, i32, i32, i64, i32
//     }
//   }
// }
