// RUN: opt --iree-rocm-apply-builtin-pdl-patterns="targets=gfx950 enable-tensor-ukernels"
#transposed = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
func.func @large(%a: tensor<256x64xf16>, %b: tensor<256x64xf16>, %c: tensor<256x256xf32>) -> tensor<256x256xf32> {
  %0 = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<256x64xf16>, tensor<256x64xf16>)
    outs(%c : tensor<256x256xf32>) -> tensor<256x256xf32>
  return %0 : tensor<256x256xf32>
}
func.func @too_few_large_tiles(%a: tensor<128x64xbf16>, %b: tensor<256x64xbf16>, %c: tensor<128x256xf32>) -> tensor<128x256xf32> {
  %0 = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<128x64xbf16>, tensor<256x64xbf16>)
    outs(%c : tensor<128x256xf32>) -> tensor<128x256xf32>
  return %0 : tensor<128x256xf32>
}
func.func @no_multiple(%a: tensor<256x96xi8>, %b: tensor<256x96xi8>, %c: tensor<256x256xi32>) -> tensor<256x256xi32> {
  %0 = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<256x96xi8>, tensor<256x96xi8>)
    outs(%c : tensor<256x256xi32>) -> tensor<256x256xi32>
  return %0 : tensor<256x256xi32>
}
func.func @dynamic(%a: tensor<?x64xf16>, %b: tensor<256x64xf16>, %c: tensor<?x256xf32>) -> tensor<?x256xf32> {
  %0 = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<?x64xf16>, tensor<256x64xf16>)
    outs(%c : tensor<?x256xf32>) -> tensor<?x256xf32>
  return %0 : tensor<?x256xf32>
}
func.func @unsigned(%a: tensor<64x64xi8>, %b: tensor<64x64xi8>, %c: tensor<64x64xi32>) -> tensor<64x64xi32> {
  %0 = linalg.matmul indexing_maps = #transposed {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : tensor<64x64xi8>, tensor<64x64xi8>)
    outs(%c : tensor<64x64xi32>) -> tensor<64x64xi32>
  return %0 : tensor<64x64xi32>
}

// EXPECTED:
// module {
//   func.func @large(%arg0: tensor<256x64xf16>, %arg1: tensor<256x64xf16>, %arg2: tensor<256x256xf32>) -> tensor<256x256xf32> {
//     %0 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] {compilation_info = #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{workgroup = [128, 128, 0]}>, translation_info = <pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [256, 1, 1] subgroup_size = 64>>, iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"matmul_128x128_f16_gfx950", tensor>, rocm.builtin_name = "iree_uk_amdgpu_matmul_f16.mlir"} ins(%arg0, %arg1 : tensor<256x64xf16>, tensor<256x64xf16>) outs(%arg2 : tensor<256x256xf32>) -> tensor<256x256xf32>
//     return %0 : tensor<256x256xf32>
//   }
//   func.func @too_few_large_tiles(%arg0: tensor<128x64xbf16>, %arg1: tensor<256x64xbf16>, %arg2: tensor<128x256xf32>) -> tensor<128x256xf32> {
//     %0 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] {compilation_info = #iree_codegen.compilation_info<lowering_config = #iree_gpu.lowering_config<{workgroup = [64, 64, 0]}>, translation_info = <pipeline = #iree_gpu.pipeline<TileAndFuse> workgroup_size = [256, 1, 1] subgroup_size = 64>>, iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"matmul_64x64_bf16_gfx950", tensor>, rocm.builtin_name = "iree_uk_amdgpu_matmul_bf16.mlir"} ins(%arg0, %arg1 : tensor<128x64xbf16>, tensor<256x64xbf16>) outs(%arg2 : tensor<128x256xf32>) -> tensor<128x256xf32>
//     return %0 : tensor<128x256xf32>
//   }
//   func.func @no_multiple(%arg0: tensor<256x96xi8>, %arg1: tensor<256x96xi8>, %arg2: tensor<256x256xi32>) -> tensor<256x256xi32> {
//     %0 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%arg0, %arg1 : tensor<256x96xi8>, tensor<256x96xi8>) outs(%arg2 : tensor<256x256xi32>) -> tensor<256x256xi32>
//     return %0 : tensor<256x256xi32>
//   }
//   func.func @dynamic(%arg0: tensor<?x64xf16>, %arg1: tensor<256x64xf16>, %arg2: tensor<?x256xf32>) -> tensor<?x256xf32> {
//     %0 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%arg0, %arg1 : tensor<?x64xf16>, tensor<256x64xf16>) outs(%arg2 : tensor<?x256xf32>) -> tensor<?x256xf32>
//     return %0 : tensor<?x256xf32>
//   }
//   func.func @unsigned(%arg0: tensor<64x64xi8>, %arg1: tensor<64x64xi8>, %arg2: tensor<64x64xi32>) -> tensor<64x64xi32> {
//     %0 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] {cast = #linalg.type_fn<cast_unsigned>} ins(%arg0, %arg1 : tensor<64x64xi8>, tensor<64x64xi8>) outs(%arg2 : tensor<64x64xi32>) -> tensor<64x64xi32>
//     return %0 : tensor<64x64xi32>
//   }
// }
