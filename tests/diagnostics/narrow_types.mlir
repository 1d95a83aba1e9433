// RUN: opt --split-input-file --verify-diagnostics
func.func @f(%x: tensor<3xi8>) {
  // expected-error @below {{which has another size}}
  %0 = flow.tensor.bitcast %x : tensor<3xi8> -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<4xf4E2M1FN>, %scales: tensor<2xf8E8M0FNU>) {
  // expected-error @below {{needs a scale for each element}}
  %0 = arith.scaling_extf %x, %scales : tensor<4xf4E2M1FN>, tensor<2xf8E8M0FNU> to tensor<4xf32>
  return
}

// -----

func.func @f(%view: !hal.buffer_view) {
  // expected-error @below {{cannot read tensor<5xi4> as tensor<2xi8>}}
  %0 = hal.tensor.import %view : !hal.buffer_view -> tensor<5xi4> as tensor<2xi8>
  return
}
