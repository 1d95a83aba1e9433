// RUN: opt --split-input-file --verify-diagnostics
func.func @f() {
  // expected-error @below {{needs 1 dynamic sizes, but has 0}}
  %0 = tensor.empty() : tensor<?xf32>
  return
}

// -----

func.func @f(%x: f32, %n: index) {
  // expected-error @below {{needs 1 dynamic sizes, but has 2}}
  %0 = tensor.splat %x[%n, %n] : tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %x: f32, %n: index) {
  // expected-error @below {{needs 2 indices, but has 1}}
  %0 = tensor.insert %x into %a[%n] : tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{cannot make tensor<2xf32> of 1 elements}}
  %0 = tensor.from_elements %x : tensor<2xf32>
  return
}

// -----

func.func @f(%v: tensor<3xf32>) {
  // expected-error @below {{runs out of tensor<3xf32> along axis 0}}
  %0 = tensor.extract_slice %v[1] [2] [2] : tensor<3xf32> to tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %b: tensor<3x2xf32>) {
  // expected-error @below {{has inputs that differ along axis 1}}
  %0 = tensor.concat dim(0) %a, %b : (tensor<2x3xf32>, tensor<3x2xf32>) -> tensor<5x3xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{cannot turn tensor<2x3xf32> into tensor<3x?xf32>}}
  %0 = tensor.cast %a : tensor<2x3xf32> to tensor<3x?xf32>
  return
}

// -----

func.func @f(%w: tensor<2xf32>) {
  // expected-error @below {{to have one width}}
  %0 = tensor.bitcast %w : tensor<2xf32> to tensor<2xi16>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{needs to group the axes of tensor<2x3xf32> in order}}
  %0 = tensor.collapse_shape %a [[1, 0]] : tensor<2x3xf32> into tensor<6xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{needs axis 0 of tensor<5xf32> to have size 6}}
  %0 = tensor.collapse_shape %a [[0, 1]] : tensor<2x3xf32> into tensor<5xf32>
  return
}

// -----

func.func @f(%n: index, %d: tensor<?xf32>) {
  // expected-error @below {{has an output_shape that does not give tensor<?x2xf32>}}
  %0 = tensor.expand_shape %d [[0, 1]] output_shape [%n, 3] : tensor<?xf32> into tensor<?x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %q: tensor<2xi32>) {
  // expected-error @below {{needs 1 sizes, but has tensor<2xi32>}}
  %0 = tensor.reshape %a(%q) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<?xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{must yield one f32}}
  %0 = tensor.generate { ^body(%at: index): tensor.yield %at : index } : tensor<2xf32>
  return
}
