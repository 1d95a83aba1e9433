// RUN: opt --split-input-file --verify-diagnostics --iree-abi-wrap-entry-points --tilery-dispatch-workgroups-pipeline --iree-flow-transformation-pipeline --iree-stream-transformation-pipeline
// expected-error @+1 {{the input 'input0' has no rank}}
func.func @f(%x: tensor<*xf32>) {
  return
}

// -----

func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{'arith.negf' cannot run on the host}}
  %y = arith.negf %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @f() -> tensor<16777216x16777216xf32> {
  // expected-error @+1 {{is too large for memory}}
  %y = tensor.empty() : tensor<16777216x16777216xf32>
  return %y : tensor<16777216x16777216xf32>
}

// -----

// expected-error @+1 {{a function that takes or returns tensors needs a body}}
func.func private @elsewhere(tensor<4xf32>)

// -----

func.func @f(%x: f32) -> f32 {
  // expected-error @+1 {{can return only tensors}}
  %y = flow.dispatch.region -> (f32) {
    flow.return %x : f32
  }
  return %y : f32
}
