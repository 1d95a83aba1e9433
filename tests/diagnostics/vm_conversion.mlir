// RUN: opt --split-input-file --verify-diagnostics --iree-vm-conversion
// expected-error @below {{cannot hold the tensor<4xf32>}}
func.func @tensors(%x: tensor<4xf32>) {
  return
}

// -----

func.func @allocates(%flag: i1) {
  scf.if %flag {
    // expected-error @below {{cannot hold the memref<4xf32> of this 'memref.alloc'}}
    %0 = memref.alloc() : memref<4xf32>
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
