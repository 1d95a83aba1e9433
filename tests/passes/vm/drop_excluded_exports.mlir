// RUN: opt --iree-vm-drop-excluded-exports
vm.module @m {
  vm.export @f as("kept")
  vm.export @f as("dropped") attributes {emitc.exclude}
  vm.func private @f() {
    vm.return
  }
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.export @f as("kept")
//     vm.func private @f() {
//       vm.return
//     }
//   }
// }
