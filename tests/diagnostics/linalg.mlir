// RUN: opt --split-input-file --verify-diagnostics
func.func @f(%a: tensor<2x3xf32>, %s: tensor<2x2xf32>) {
  // expected-error @below {{has the sizes 3 and 2 for the loop d2}}
  %0 = linalg.matmul ins(%a, %a : tensor<2x3xf32>, tensor<2x3xf32>) outs(%s : tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%b: tensor<3x2xf32>, %s: tensor<2x2xf32>, %v: tensor<3xf32>) {
  // expected-error @below {{needs map #0 to have one result for each axis of tensor<3xf32>}}
  %0 = linalg.matmul ins(%v, %b : tensor<3xf32>, tensor<3x2xf32>) outs(%s : tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %s: tensor<2x2xf32>) {
  // expected-error @below {{cannot have 1 inputs}}
  %0 = linalg.matmul ins(%a : tensor<2x3xf32>) outs(%s : tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %b: tensor<3x2xf32>, %s: tensor<2x2xf32>, %x: f32) {
  // expected-error @below {{needs 3 operands for its indexing maps, but has 5}}
  %0 = linalg.matmul ins(%a, %b, %x, %x : tensor<2x3xf32>, tensor<3x2xf32>, f32, f32) outs(%s : tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%v: tensor<3xf32>, %w: tensor<2xf32>) {
  // expected-error @below {{reaches from 0 to 3 along axis 0 of operand #0}}
  %0 = linalg.conv_1d ins(%v, %v : tensor<3xf32>, tensor<3xf32>) outs(%w : tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%v: tensor<3xf32>, %w: tensor<2xf32>) {
  // expected-error @below {{needs 'strides' to be 1 positive integers}}
  %0 = linalg.conv_1d {strides = dense<0> : tensor<1xi64>} ins(%v, %w : tensor<3xf32>, tensor<2xf32>) outs(%w : tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%q: tensor<2xi32>) {
  // expected-error @below {{cannot compute 'exp' on i32}}
  %0 = linalg.elementwise <exp> ins(%q : tensor<2xi32>) outs(%q : tensor<2xi32>) -> tensor<2xi32>
  return
}

// -----

func.func @f(%w: tensor<2xf32>) {
  // expected-error @below {{has no function named 'gamma'}}
  %0 = linalg.elementwise <gamma> ins(%w : tensor<2xf32>) outs(%w : tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%w: tensor<2xf32>, %q: tensor<2xi32>) {
  // expected-error @below {{needs inputs of one element type}}
  %0 = linalg.elementwise <add> ins(%w, %q : tensor<2xf32>, tensor<2xi32>) outs(%w : tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%w: tensor<2xf32>, %u: tensor<2xui8>) {
  // expected-error @below {{cannot convert ui8 to f32}}
  %0 = linalg.copy ins(%u : tensor<2xui8>) outs(%w : tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %b: tensor<3x2xf32>) {
  // expected-error @below {{has 0 twice in 'permutation'}}
  %0 = linalg.transpose ins(%a : tensor<2x3xf32>) outs(%b : tensor<3x2xf32>) permutation = [0, 0]
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %b: tensor<3x2xf32>) {
  // expected-error @below {{needs every axis in 'permutation'}}
  %0 = linalg.transpose ins(%a : tensor<2x3xf32>) outs(%b : tensor<3x2xf32>) permutation = [1]
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %v: tensor<3xf32>) {
  // expected-error @below {{has 2 in 'dimensions', but there are 2 axes}}
  %0 = linalg.broadcast ins(%v : tensor<3xf32>) outs(%a : tensor<2x3xf32>) dimensions = [2]
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %w: tensor<2xf32>) {
  // expected-error @below {{needs an output for each input}}
  %0 = linalg.reduce { arith.addf } ins(%a, %a : tensor<2x3xf32>, tensor<2x3xf32>) outs(%w : tensor<2xf32>) dimensions = [1]
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{names the axis 2, but there are 2}}
  %0 = linalg.softmax dimension(2) ins(%a : tensor<2x3xf32>) outs(%a : tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%s: tensor<2x2xf32>, %v: tensor<3xf32>) {
  // expected-error @below {{needs a padding value, since 2 does not divide 3}}
  %0 = linalg.pack %v inner_dims_pos = [0] inner_tiles = [2] into %s : tensor<3xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @f(%b: tensor<3x2xf32>, %v: tensor<3xf32>) {
  // expected-error @below {{tiles tensor<3xf32> as tensor<2x2xf32>, not tensor<3x2xf32>}}
  %0 = linalg.unpack %b inner_dims_pos = [0] inner_tiles = [2] into %v : tensor<3x2xf32> -> tensor<3xf32>
  return
}

// -----

func.func @f(%w: tensor<2xf32>, %i: i32) {
  // expected-error @below {{needs a value of f32, but it is i32}}
  %0 = linalg.fill ins(%i : i32) outs(%w : tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{must be inside a linalg op}}
  %0 = linalg.index 0 : index
  return
}
