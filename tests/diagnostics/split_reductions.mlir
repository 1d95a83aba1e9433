// RUN: opt --split-input-file --verify-diagnostics --linalg-generalize-named-ops --iree-dispatch-creation-form-split-reduction-dispatches
func.func @f(%x: tensor<?xf32>, %s: tensor<f32>) -> tensor<f32> {
  // expected-error @below {{needs a size from 0 to 2^30 for each of 1 reduction loops}}
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<?xf32>) outs(%s : tensor<f32>) dimensions = [0] {iree_linalg_ext.split_reduction = [4, 4]}
  return %0 : tensor<f32>
}

// -----

func.func @f(%x: tensor<?xf32>, %s: tensor<f32>) -> tensor<f32> {
  // expected-error @below {{its result depends on the order of its steps}}
  %0 = linalg.reduce { arith.subf } ins(%x : tensor<?xf32>) outs(%s : tensor<f32>) dimensions = [0] {iree_linalg_ext.split_reduction = [4]}
  return %0 : tensor<f32>
}
