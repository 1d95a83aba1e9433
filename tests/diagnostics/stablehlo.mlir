// RUN: opt --split-input-file --verify-diagnostics
func.func @f(%v: tensor<3xf32>, %w: tensor<2xf32>) {
  // expected-error @below {{needs operand #0 to be tensor<3xf32>, but it is tensor<2xf32>}}
  %0 = stablehlo.add %w, %v : (tensor<2xf32>, tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%w: tensor<2xf32>) {
  // expected-error @below {{needs 1 operands, but has 2}}
  %0 = stablehlo.tanh %w, %w : tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{gives tensor<3x2xf32>, not tensor<2x3xf32>}}
  %0 = stablehlo.transpose %a, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%v: tensor<3xf32>) {
  // expected-error @below {{cannot stretch tensor<3xf32> to tensor<2x3xf32>}}
  %0 = stablehlo.broadcast_in_dim %v, dims = [0] : (tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs [2] to be different axes among 2}}
  %0 = stablehlo.iota dim = 2 : tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @below {{has contracting axes that differ in size}}
  %0 = stablehlo.dot_general %a, %a, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%k: tensor<1x2x3xf32>) {
  // expected-error @below {{has a kernel for other input features}}
  %0 = stablehlo.convolution(%k, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} {batch_group_count = 1, feature_group_count = 1} : (tensor<1x2x3xf32>, tensor<1x2x3xf32>) -> tensor<1x2x3xf32>
  return
}

// -----

func.func @f(%v: tensor<3xf32>, %q: tensor<2xi32>) {
  // expected-error @below {{has wrong 'slice_sizes'}}
  %0 = "stablehlo.gather"(%v, %q) <{dimension_numbers = #stablehlo.gather<offset_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 4>}> : (tensor<3xf32>, tensor<2xi32>) -> tensor<4x2xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>, %z: tensor<f32>) {
  // expected-error @below {{gives tensor<3xf32>, not tensor<2xf32>}}
  %0 = stablehlo.reduce(%a init: %z) applies stablehlo.add across dimensions = [0] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%v: tensor<3xf32>, %s: tensor<f32>) {
  // expected-error @below {{has ranges that do not lie in tensor<3xf32>}}
  %0 = stablehlo.slice %v [1:4] : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%v: tensor<3xf32>, %s: tensor<f32>) {
  // expected-error @below {{has padding that leaves no valid size}}
  %0 = stablehlo.pad %v, %s, low = [-4], high = [0], interior = [0] : (tensor<3xf32>, tensor<f32>) -> tensor<0xf32>
  return
}

// -----

func.func @f(%v: tensor<3xf32>, %s: tensor<f32>) {
  // expected-error @below {{needs 1 starts, but has 0}}
  %0 = stablehlo.dynamic_slice %v, sizes = [1] : (tensor<3xf32>) -> tensor<1xf32>
  return
}

// -----

func.func @f(%v: tensor<3xf32>, %s: tensor<f32>) {
  // expected-error @below {{needs integers of shape [1], not tensor<3xf32>}}
  %0 = stablehlo.dynamic_reshape %v, %v : (tensor<3xf32>, tensor<3xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%v: tensor<3xf32>, %s: tensor<f32>) {
  // expected-error @below {{needs a last axis of 2 elements}}
  %0 = stablehlo.bitcast_convert %v : (tensor<3xf32>) -> tensor<f64>
  return
}

// -----

func.func @f(%v: tensor<3xf32>, %s: tensor<f32>) {
  // expected-error @below {{and returns one i1}}
  %0 = "stablehlo.sort"(%v) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %a : tensor<f32>
  }) : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%v: tensor<3xf32>, %s: tensor<f32>) {
  // expected-error @below {{needs its region to return [tensor<i1>]}}
  %0 = stablehlo.while(%a = %s) : tensor<f32> cond {
    stablehlo.return %a : tensor<f32>
  } do {
    stablehlo.return %a : tensor<f32>
  }
  return
}
