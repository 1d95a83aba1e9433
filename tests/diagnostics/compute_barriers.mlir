// RUN: opt --split-input-file --verify-diagnostics
func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @below {{needs a result of its operand's type tensor<2x3xf32>, not tensor<6xf32>}}
  %0 = iree_tensor_ext.compute_barrier.start %x : tensor<2x3xf32> -> tensor<6xf32>
  return
}

// -----

func.func @f(%x: tensor<?xf32>) {
  // expected-error @below {{needs 1}}
  %0 = iree_tensor_ext.compute_barrier.end %x : tensor<?xf32> -> tensor<?xf32>
  return
}
