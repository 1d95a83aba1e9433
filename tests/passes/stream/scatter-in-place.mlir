// RUN: opt --iree-abi-wrap-entry-points --tilery-dispatch-regions-pipeline --tilery-dispatch-workgroups-pipeline --iree-flow-transformation-pipeline --iree-stream-transformation-pipeline
// A cache is updated where it is, with no copy.
util.global private mutable @cache : tensor<64x8xf32>
func.func @append(%rows: tensor<2x1xi32>, %updates: tensor<2x8xf32>) {
  %cache = util.global.load @cache : tensor<64x8xf32>
  %0 = iree_linalg_ext.scatter dimension_map = [0] unique_indices(true)
      ins(%updates, %rows : tensor<2x8xf32>, tensor<2x1xi32>) outs(%cache : tensor<64x8xf32>) {
  ^bb0(%new: f32, %old: f32):
    iree_linalg_ext.yield %new : f32
  } -> tensor<64x8xf32>
  util.global.store %0, @cache : tensor<64x8xf32>
  return
}
