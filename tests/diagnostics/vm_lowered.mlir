// RUN: opt --split-input-file --verify-diagnostics --tilery-vm-check-lowered
vm.module @m {
  // expected-error @below {{uses index, which no VM register can hold}}
  vm.func @f(%x: index) {
    vm.return
  }
}

// -----

vm.module @m {
  // expected-error @below {{needs a body}}
  vm.func @f()
}

// -----

vm.module @m {
  vm.func @f(%x: i32) {
    // expected-error @below {{returns [i32] from a function whose results are []}}
    vm.return %x : i32
  }
}

// -----

vm.module @m {
  vm.import @other.sum(i32 ...)
  vm.func @f(%x: i64) {
    // expected-error @below {{does not match its import}}
    vm.call.variadic @other.sum([%x]) : (i64 ...)
    vm.return
  }
}
