// RUN: opt --split-input-file --verify-diagnostics --iree-vm-conversion
// expected-error @below {{cannot hold the tensor<4xf32>}}
func.func @tensors(%x: tensor<4xf32>) {
  return
}

// -----

func.func @structured(%flag: i1) {
  // expected-error @below {{'scf.if' cannot run in the virtual machine}}
  scf.if %flag {
  }
  return
}

// -----

vm.module @first {
}
// expected-error @below {{cannot stand beside a vm.module}}
func.func @second() {
  return
}
