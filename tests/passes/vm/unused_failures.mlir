// RUN: opt --canonicalize
vm.module @m {
  vm.func @kept(%x: i32, %any: !vm.ref<?>, %bytes: !vm.buffer) {
    %zero = vm.const.i32.zero
    %0 = vm.div.i32.s %x, %zero : i32
    %1 = vm.rem.i32.u %x, %x : i32
    %2 = vm.cast.any.ref %any : !vm.ref<?> -> !vm.buffer
    %3 = vm.buffer.length %bytes : !vm.buffer -> i64
    vm.return
  }
  vm.func @dropped(%x: i32) {
    %three = vm.const.i32 3
    %0 = vm.div.i32.s %x, %three : i32
    %1 = vm.rem.i32.u %0, %three : i32
    %2 = vm.add.i32 %1, %1 : i32
    vm.return
  }
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.func @kept(%arg0: i32, %arg1: !vm.ref<?>, %arg2: !vm.buffer) {
//       %0 = vm.const.i32.zero
//       %1 = vm.div.i32.s %arg0, %0 : i32
//       %2 = vm.rem.i32.u %arg0, %arg0 : i32
//       %3 = vm.cast.any.ref %arg1 : !vm.ref<?> -> !vm.buffer
//       %4 = vm.buffer.length %arg2 : !vm.buffer -> i64
//       vm.return
//     }
//     vm.func @dropped(%arg0: i32) {
//       vm.return
//     }
//   }
// }
