// RUN: opt --split-input-file --verify-diagnostics --iree-stream-conversion
func.func @f() {
  // expected-error @below {{a parameter cannot be read as a tensor<8xi4> in this phase}}
  %0 = flow.tensor.constant #flow.parameter.named<"table"> : tensor<8xi4>
  return
}

// -----
func.func @f(%value: complex<f32>) {
  // expected-error @below {{the host has no complex<f32> in this phase}}
  %0 = flow.tensor.splat %value : tensor<2xcomplex<f32>>
  return
}

// -----
func.func @f(%x: tensor<?xcomplex<f64>>, %n: index, %m: index) {
  // expected-error @below {{these elements cannot be cut up in this phase}}
  %0 = flow.tensor.bitcast %x : tensor<?xcomplex<f64>>{%n} -> tensor<?xi4>{%m}
  return
}
