// RUN: opt --iree-vm-drop-empty-module-initializers --split-input-file
vm.module @empty {
  vm.export @__init
  vm.func private @__init() {
    vm.return
  }
  vm.export @__deinit
  vm.func private @__deinit() {
    vm.return
  }
}

// -----
vm.module @at_work_or_called {
  vm.export @__init
  vm.func private @__init() {
    vm.call @__deinit() : () -> ()
    vm.return
  }
  vm.export @__deinit
  vm.func private @__deinit() {
    vm.return
  }
}

// EXPECTED:
// module {
//   vm.module @empty {
//   }
// }
//
// // -----
// module {
//   vm.module @at_work_or_called {
//     vm.export @__init
//     vm.func private @__init() {
//       vm.call @__deinit() : () -> ()
//       vm.return
//     }
//     vm.export @__deinit
//     vm.func private @__deinit() {
//       vm.return
//     }
//   }
// }
