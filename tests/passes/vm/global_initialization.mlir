// RUN: opt --iree-vm-global-initialization --split-input-file
vm.module @in_order {
  vm.global.i32 private mutable @count = 7 : i32
  vm.global.f32 private @negative_zero = -0.0 : f32
  vm.initializer {
    %count = vm.global.load.i32 @count : i32
    vm.cond_br %count, ^early, ^late
  ^early:
    vm.return
  ^late:
    vm.global.store.i32 %count, @count : i32
    vm.return
  }
  vm.initializer {
    %nine = vm.const.i32 9
    vm.global.store.i32 %nine, @count : i32
    vm.return
  }
}

// -----

vm.module @zeros_need_no_function {
  vm.global.i64 private @zero = 0 : i64
}

// -----

vm.module @written_by_hand {
  vm.global.i32 private mutable @count = 7 : i32
  vm.export @__init
  vm.func private @__init() {
    %nine = vm.const.i32 9
    vm.global.store.i32 %nine, @count : i32
    vm.return
  }
}

// EXPECTED:
// module {
//   vm.module @in_order {
//     vm.global.i32 private mutable @count : i32
//     vm.global.f32 private @negative_zero : f32
//     vm.func private @__init() {
//       %c7_i32 = vm.const.i32 7
//       vm.global.store.i32 %c7_i32, @count : i32
//       %cst = vm.const.f32 -0.0
//       vm.global.store.f32 %cst, @negative_zero : f32
//       %0 = vm.global.load.i32 @count : i32
//       vm.cond_br %0, ^bb1, ^bb2
//     ^bb1:
//       vm.br ^bb3
//     ^bb2:
//       vm.global.store.i32 %0, @count : i32
//       vm.br ^bb3
//     ^bb3:
//       %c9_i32 = vm.const.i32 9
//       vm.global.store.i32 %c9_i32, @count : i32
//       vm.return
//     }
//     vm.export @__init
//   }
// }
//
// // -----
// module {
//   vm.module @zeros_need_no_function {
//     vm.global.i64 private @zero : i64
//   }
// }
//
// // -----
// module {
//   vm.module @written_by_hand {
//     vm.global.i32 private mutable @count : i32
//     vm.export @__init
//     vm.func private @__init() {
//       %c7_i32 = vm.const.i32 7
//       vm.global.store.i32 %c7_i32, @count : i32
//       %c9_i32 = vm.const.i32 9
//       vm.global.store.i32 %c9_i32, @count : i32
//       vm.return
//     }
//   }
// }
