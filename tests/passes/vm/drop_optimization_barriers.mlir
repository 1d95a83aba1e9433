// RUN: opt --iree-vm-drop-optimization-barriers
vm.module @m {
  vm.func private @f(%buffer: !vm.buffer) -> (i32, !vm.buffer) {
    %one = vm.const.i32 1
    %hidden:2 = vm.optimization_barrier %one, %buffer : i32, !vm.buffer
    %again = vm.optimization_barrier %hidden#0 : i32
    vm.return %again, %hidden#1 : i32, !vm.buffer
  }
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.func private @f(%arg0: !vm.buffer) -> (i32, !vm.buffer) {
//       %c1_i32 = vm.const.i32 1
//       vm.return %c1_i32, %arg0 : i32, !vm.buffer
//     }
//   }
// }
