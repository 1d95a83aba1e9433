// RUN: opt --tilery-rocm-keep-data-layouts
func.func @f(%a: tensor<1x2x4x16x8xi8>, %c: tensor<1x1x4x16x4xi32>) -> tensor<1x1x4x16x4xi32> {
  %0 = iree_codegen.inner_tiled ins(%a, %a) outs(%c) {
    indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
    iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
    kind = #iree_gpu.data_tiled_mma_layout<intrinsic = MFMA_I32_16x16x32_I8>,
    semantics = #iree_gpu.mma_semantics<distributed = false, opaque = false>,
    iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"iree_uk_amdgpu_multi_mma_mfma_i32_16x16x32_i8", bitcode>
  } : tensor<1x2x4x16x8xi8>, tensor<1x2x4x16x8xi8> into tensor<1x1x4x16x4xi32>
  return %0 : tensor<1x1x4x16x4xi32>
}

// EXPECTED:
// module {
//   func.func @f(%arg0: tensor<1x2x4x16x8xi8>, %arg1: tensor<1x1x4x16x4xi32>) -> tensor<1x1x4x16x4xi32> {
//     %0 = iree_codegen.inner_tiled ins(%arg0, %arg0) outs(%arg1) {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"iree_uk_amdgpu_multi_mma_mfma_i32_16x16x32_i8", bitcode>, iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>], kind = #iree_gpu.data_tiled_mma_layout<intrinsic = MFMA_I32_16x16x32_I8>, rocm.data_layout = #iree_gpu.data_tiled_mma_layout<intrinsic = MFMA_I32_16x16x32_I8>, semantics = #iree_gpu.mma_semantics<distributed = false, opaque = false>} : tensor<1x2x4x16x8xi8>, tensor<1x2x4x16x8xi8> into tensor<1x1x4x16x4xi32>
//     return %0 : tensor<1x1x4x16x4xi32>
//   }
// }
