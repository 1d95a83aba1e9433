// RUN: opt --split-input-file --verify-diagnostics
func.func @f(%in: tensor<1x4x4x8xf32>, %out: tensor<1x1x1x4x4x8xf32>) {
  // expected-error @below {{needs one input, and one output like its result}}
  %0 = tilery.winograd.input_transform ins(%in : tensor<1x4x4x8xf32>) outs(%out : tensor<1x1x1x4x4x8xf32>) -> tensor<1x1x1x4x4x7xf32>
  return
}

// -----

func.func @f(%in: tensor<1x4x4x8xf16>, %out: tensor<1x1x1x4x4x8xf16>) {
  // expected-error @below {{needs f32 tensors of ranks 4 and 6}}
  %0 = tilery.winograd.input_transform ins(%in : tensor<1x4x4x8xf16>) outs(%out : tensor<1x1x1x4x4x8xf16>) -> tensor<1x1x1x4x4x8xf16>
  return
}

// -----

func.func @f(%in: tensor<1x2x2x8xf32>, %out: tensor<1x1x1x4x4x8xf32>) {
  // expected-error @below {{needs f32 tensors of ranks 4 and 6}}
  %0 = tilery.winograd.output_transform ins(%in : tensor<1x2x2x8xf32>) outs(%out : tensor<1x1x1x4x4x8xf32>) -> tensor<1x1x1x4x4x8xf32>
  return
}

// -----

func.func @f(%in: tensor<1x5x5x8xf32>, %out: tensor<1x1x1x5x5x8xf32>) {
  // expected-error @below {{needs tiles of 4x4 or 6x6 points}}
  %0 = tilery.winograd.input_transform ins(%in : tensor<1x5x5x8xf32>) outs(%out : tensor<1x1x1x5x5x8xf32>) -> tensor<1x1x1x5x5x8xf32>
  return
}

// -----

func.func @f(%in: tensor<1x3x4x8xf32>, %out: tensor<1x1x1x4x4x8xf32>) {
  // expected-error @below {{has tiles that do not match its image}}
  %0 = tilery.winograd.input_transform ins(%in : tensor<1x3x4x8xf32>) outs(%out : tensor<1x1x1x4x4x8xf32>) -> tensor<1x1x1x4x4x8xf32>
  return
}

// -----

func.func @f(%in: tensor<1x1x1x4x4x8xf32>, %out: tensor<1x2x3x8xf32>) {
  // expected-error @below {{has tiles that do not match its image}}
  %0 = tilery.winograd.output_transform ins(%in : tensor<1x1x1x4x4x8xf32>) outs(%out : tensor<1x2x3x8xf32>) -> tensor<1x2x3x8xf32>
  return
}

// -----

func.func @f(%in: tensor<1x1x1x4x4x8xf32>, %out: tensor<1x2x2x9xf32>) {
  // expected-error @below {{has tiles that do not match its image}}
  %0 = tilery.winograd.output_transform ins(%in : tensor<1x1x1x4x4x8xf32>) outs(%out : tensor<1x2x2x9xf32>) -> tensor<1x2x2x9xf32>
  return
}
