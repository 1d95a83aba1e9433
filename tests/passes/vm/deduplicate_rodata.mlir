// RUN: opt --iree-vm-deduplicate-rodata
vm.module @m {
  vm.rodata private @first <alignment = 4> "same"
  vm.rodata private @stricter <alignment = 32> "same"
  vm.rodata private @typed <mime_type = "text/plain"> "same"
  vm.rodata private @different "other"
  vm.func private @f() -> (!vm.buffer, !vm.buffer) {
    %stricter = vm.const.ref.rodata @stricter : !vm.buffer
    %typed = vm.const.ref.rodata @typed : !vm.buffer
    vm.return %stricter, %typed : !vm.buffer, !vm.buffer
  }
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.rodata private @first <alignment = 32> "same"
//     vm.rodata private @typed <mime_type = "text/plain"> "same"
//     vm.rodata private @different "other"
//     vm.func private @f() -> (!vm.buffer, !vm.buffer) {
//       %0 = vm.const.ref.rodata @first : !vm.buffer
//       %1 = vm.const.ref.rodata @typed : !vm.buffer
//       vm.return %0, %1 : !vm.buffer, !vm.buffer
//     }
//   }
// }
