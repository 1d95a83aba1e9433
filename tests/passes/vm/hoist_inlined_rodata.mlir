// RUN: opt --iree-vm-hoist-inlined-rodata
vm.module @m {
  vm.rodata private @table "the name is taken"
  vm.func private @f() -> (!vm.buffer, !vm.buffer) {
    %named = vm.rodata.inline "table" <alignment = 16> : !vm.buffer = dense<[1, 2]> : tensor<2xi32>
    %nameless = vm.rodata.inline : !vm.buffer = "text"
    vm.return %named, %nameless : !vm.buffer, !vm.buffer
  }
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.rodata private @table "the name is taken"
//     vm.rodata private @table_0 <alignment = 16> dense<[1, 2]> : tensor<2xi32>
//     vm.rodata private @_const "text"
//     vm.func private @f() -> (!vm.buffer, !vm.buffer) {
//       %0 = vm.const.ref.rodata @table_0 : !vm.buffer
//       %1 = vm.const.ref.rodata @_const : !vm.buffer
//       vm.return %0, %1 : !vm.buffer, !vm.buffer
//     }
//   }
// }
