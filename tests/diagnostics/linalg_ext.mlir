// RUN: opt --split-input-file --verify-diagnostics
func.func @f(%t0: tensor<4xf32>) {
  // expected-error @below {{needs an update for each output, and then indices}}
  %0 = iree_linalg_ext.scatter dimension_map = [0] unique_indices(false) outs(%t0 : tensor<4xf32>) {
  ^bb0(%a0: f32, %a1: f32):
    iree_linalg_ext.yield %a0 : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%t0: tensor<2xf32>, %t1: tensor<2x1xi32>, %t2: tensor<4xf32>) {
  // expected-error @below {{needs a dimension_map of distinct axes}}
  %0 = iree_linalg_ext.scatter dimension_map = [-1] unique_indices(false) ins(%t0, %t1 : tensor<2xf32>, tensor<2x1xi32>) outs(%t2 : tensor<4xf32>) {
  ^bb0(%a0: f32, %a1: f32):
    iree_linalg_ext.yield %a0 : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%t0: tensor<2xf32>, %t1: tensor<2x3xi32>, %t2: tensor<4x4xf32>) {
  // expected-error @below {{needs indices whose last axis has the size 2}}
  %0 = iree_linalg_ext.scatter dimension_map = [0, 1] unique_indices(false) ins(%t0, %t1 : tensor<2xf32>, tensor<2x3xi32>) outs(%t2 : tensor<4x4xf32>) {
  ^bb0(%a0: f32, %a1: f32):
    iree_linalg_ext.yield %a0 : f32
  } -> tensor<4x4xf32>
  return
}

// -----

func.func @f(%t0: tensor<2x1x1xf32>, %t1: tensor<2x1xi32>, %t2: tensor<4xf32>) {
  // expected-error @below {{needs updates with the batch axes of its indices}}
  %0 = iree_linalg_ext.scatter dimension_map = [0] unique_indices(false) ins(%t0, %t1 : tensor<2x1x1xf32>, tensor<2x1xi32>) outs(%t2 : tensor<4xf32>) {
  ^bb0(%a0: f32, %a1: f32):
    iree_linalg_ext.yield %a0 : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%t0: tensor<3xf32>, %t1: tensor<2x1xi32>, %t2: tensor<4xf32>) {
  // expected-error @below {{has operands whose sizes do not agree}}
  %0 = iree_linalg_ext.scatter dimension_map = [0] unique_indices(false) ins(%t0, %t1 : tensor<3xf32>, tensor<2x1xi32>) outs(%t2 : tensor<4xf32>) {
  ^bb0(%a0: f32, %a1: f32):
    iree_linalg_ext.yield %a0 : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%t0: tensor<4xf32>) {
  // expected-error @below {{needs a dimension that is below its rank, 1}}
  %0 = iree_linalg_ext.sort dimension(1) outs(%t0 : tensor<4xf32>) {
  ^bb0(%a0: f32, %a1: f32):
    iree_linalg_ext.yield %a0 : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%t0: tensor<4xf32>) {
  // expected-error @below {{needs its region to end in an iree_linalg_ext.yield of [i1]}}
  %0 = iree_linalg_ext.sort dimension(0) outs(%t0 : tensor<4xf32>) {
  ^bb0(%a0: f32, %a1: f32):
    iree_linalg_ext.yield %a0 : f32
  } -> tensor<4xf32>
  return
}

// -----

func.func @f(%t0: tensor<4xf32>, %t1: tensor<5xf32>, %t2: tensor<5xi32>) {
  // expected-error @below {{cannot take 5 of 4 elements}}
  %0:2 = iree_linalg_ext.topk_v2 dimension(0) ins(%t0 : tensor<4xf32>) outs(%t1, %t2 : tensor<5xf32>, tensor<5xi32>) {
  ^bb0(%a0: f32, %a1: f32):
    iree_linalg_ext.yield %a0 : f32
  } -> tensor<5xf32>, tensor<5xi32>
  return
}

// -----

func.func @f(%t0: tensor<4xf32>, %t1: tensor<4xf32>, %t2: tensor<1xf32>) {
  // expected-error @below {{needs accumulators of rank 0}}
  %0:2 = iree_linalg_ext.scan dimension(0) inclusive(true) ins(%t0 : tensor<4xf32>) outs(%t1, %t2 : tensor<4xf32>, tensor<1xf32>) {
  ^bb0(%a0: f32, %a1: f32):
    iree_linalg_ext.yield %a0 : f32
  } -> tensor<4xf32>, tensor<1xf32>
  return
}

// -----

func.func @f(%t0: tensor<4xf32>, %t1: tensor<i32>, %t2: tensor<2xi64>) {
  // expected-error @below {{needs its region to take}}
  %0 = tilery.suppress dimension(0) ins(%t0, %t1 : tensor<4xf32>, tensor<i32>) outs(%t2 : tensor<2xi64>) {
  ^bb0(%a0: f32):
    iree_linalg_ext.yield %a0 : f32
  } -> tensor<2xi64>
  return
}
