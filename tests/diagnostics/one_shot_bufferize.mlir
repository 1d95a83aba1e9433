// RUN: opt --one-shot-bufferize=bufferize-function-boundaries --split-input-file --verify-diagnostics

func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{'stablehlo.negate' cannot be bufferized}}
  %0 = stablehlo.negate %t : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// expected-error @below {{the type tensor<4xf32, "sparse"> cannot be bufferized}}
func.func @f(%t: tensor<4xf32, "sparse">) {
  return
}

// -----

func.func private @first(tensor<4xf32>) -> f32

func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.generate {
  ^bb0(%i: index):
    // expected-error @below {{the call of @first cannot be bufferized inside 'tensor.generate'}}
    %x = func.call @first(%t) : (tensor<4xf32>) -> f32
    tensor.yield %x : f32
  } : tensor<4xf32>
  return %0 : tensor<4xf32>
}
