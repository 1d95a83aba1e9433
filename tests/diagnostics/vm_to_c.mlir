// RUN: opt --verify-diagnostics --iree-vm-ir-to-c-module
vm.module @m {
  // An excluded export is dropped before its name can clash.
  vm.export @f as("g") attributes {emitc.exclude}
  vm.export @f as("g")
  // expected-error @below {{__deinit can have neither arguments nor results}}
  vm.export @f as("__deinit")
  vm.func @f(%x: i32) {
    vm.return
  }
}
