// RUN: opt --split-input-file --verify-diagnostics --iree-convert-vm-to-emitc
vm.module @m {
  // expected-error @below {{must be a string that is a name in C}}
  vm.rodata @bytes {emitc.symbol = "a; b"} "text"
}

// -----
vm.module @m {
  // expected-error @below {{too many to spell in C}}
  vm.rodata private @bytes dense<1> : tensor<100000000xi8>
  vm.export @f
  vm.func @f() -> !vm.buffer {
    %bytes = vm.const.ref.rodata @bytes : !vm.buffer
    vm.return %bytes : !vm.buffer
  }
}

// -----
vm.module @m {
  // expected-error @below {{the name that this one has in C}}
  vm.import private @m.g()
  vm.export @f
  vm.func @f() {
    vm.call @m.g() : () -> ()
    vm.return
  }
}
