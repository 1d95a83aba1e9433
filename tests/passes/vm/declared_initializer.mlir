// RUN: opt --iree-vm-drop-empty-module-initializers --iree-vm-global-initialization
vm.module @m {
  vm.global.i32 @g = 1 : i32
  vm.func @__init()
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.global.i32 @g : i32
//     vm.func private @__init() {
//       %c1_i32 = vm.const.i32 1
//       vm.global.store.i32 %c1_i32, @g : i32
//       vm.return
//     }
//     vm.export @__init
//   }
// }
