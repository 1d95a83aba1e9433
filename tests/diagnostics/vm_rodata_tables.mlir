// RUN: opt --split-input-file --verify-diagnostics --iree-vm-reify-rodata-tables
vm.module @m {
  vm.func private @f() {
    // expected-error @+1 {{the offset or length 256 does not fit in this table's i8}}
    %table, %data = vm.rodata.table.inline i8 {data_alignment = 256 : i64} : !vm.buffer, !vm.buffer = ["a", "b"]
    vm.return
  }
}

// -----
vm.module @m {
  vm.func private @f() {
    // expected-error @+1 {{must be at least 1}}
    %table, %data = vm.rodata.table.inline i32 {data_alignment = 0 : i64} : !vm.buffer, !vm.buffer = ["a"]
    vm.return
  }
}
