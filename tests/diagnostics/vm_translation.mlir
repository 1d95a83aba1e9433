// RUN: opt --verify-diagnostics --iree-vm-ir-to-bytecode-module
// expected-error @+1 {{there is no vm.module to translate}}
module {
  func.func @f() {
    return
  }
}
