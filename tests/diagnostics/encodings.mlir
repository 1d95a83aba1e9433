// RUN: opt --split-input-file --verify-diagnostics
func.func @f(%x: tensor<4x4xf32>) {
  // expected-error @below {{which has another shape}}
  %0 = flow.tensor.encode %x : tensor<4x4xf32> -> tensor<4x5xf32, #iree_encoding.identity>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{which has other elements}}
  %0 = flow.tensor.encode %x : tensor<4xf32> -> tensor<4xi32, #iree_encoding.identity>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{needs tensor<4xf32> to have an encoding}}
  %0 = iree_encoding.set_encoding %x : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{has a layout of 2 axes}}
  %0 = iree_encoding.set_encoding %x : tensor<4xf32> -> tensor<4xf32, #tilery.layout<affine_map<(i, j) -> (j, i)>>>
  return
}

// -----

// expected-error @below {{needs an affine map that has each axis once}}
func.func private @f(tensor<4xf32, #tilery.layout<affine_map<(i) -> (i floordiv 2, i mod 4)>>>)
