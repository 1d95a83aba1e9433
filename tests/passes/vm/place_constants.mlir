// RUN: opt --tilery-vm-place-constants
vm.module @m {
  vm.func private @f(%x: i32) -> i32 {
    %five = vm.const.i32 5
    %five_again = vm.const.i32 5
    %unused = vm.const.i32 6
    vm.cond_br %x, ^twice, ^once
  ^twice:
    %sum = vm.add.i32 %x, %five : i32
    %product = vm.mul.i32 %sum, %five_again : i32
    vm.return %product : i32
  ^once:
    vm.return %five : i32
  }
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.func private @f(%arg0: i32) -> i32 {
//       vm.cond_br %arg0, ^bb1, ^bb2
//     ^bb1:
//       %c5_i32 = vm.const.i32 5
//       %0 = vm.add.i32 %arg0, %c5_i32 : i32
//       %1 = vm.mul.i32 %0, %c5_i32 : i32
//       vm.return %1 : i32
//     ^bb2:
//       %c5_i32_1 = vm.const.i32 5
//       vm.return %c5_i32_1 : i32
//     }
//   }
// }
