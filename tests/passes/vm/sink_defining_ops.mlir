// RUN: opt --iree-vm-sink-defining-ops
vm.module @m {
  vm.import private @other.use(i32)
  vm.global.i32 private @fixed = 3 : i32
  vm.global.i32 private mutable @changing : i32
  vm.func private @f(%x: i32) -> (i32, i32, i32) {
    %seven = vm.const.i32 7
    %fixed = vm.global.load.i32 @fixed : i32
    %changing = vm.global.load.i32 @changing : i32
    %may_fail = vm.div.i32.s %seven, %x : i32
    %product = vm.mul.i32 %x, %seven : i32
    %inverse = vm.not.i32 %product : i32
    vm.call @other.use(%x) : (i32) -> ()
    vm.call @other.use(%inverse) : (i32) -> ()
    vm.br ^end
  ^end:
    vm.return %fixed, %changing, %may_fail : i32, i32, i32
  }
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.import private @other.use(i32)
//     vm.global.i32 private @fixed = 3 : i32
//     vm.global.i32 private mutable @changing : i32
//     vm.func private @f(%arg0: i32) -> (i32, i32, i32) {
//       %0 = vm.global.load.i32 @changing : i32
//       %c7_i32 = vm.const.i32 7
//       %1 = vm.div.i32.s %c7_i32, %arg0 : i32
//       vm.call @other.use(%arg0) : (i32) -> ()
//       %c7_i32_1 = vm.const.i32 7
//       %2 = vm.mul.i32 %arg0, %c7_i32_1 : i32
//       %3 = vm.not.i32 %2 : i32
//       vm.call @other.use(%3) : (i32) -> ()
//       vm.br ^bb1
//     ^bb1:
//       %4 = vm.global.load.i32 @fixed : i32
//       vm.return %4, %0, %1 : i32, i32, i32
//     }
//   }
// }
