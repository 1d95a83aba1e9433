// RUN: opt --iree-codegen-lower-inner-tiled

#gfx942 = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none,
    mma = [<MFMA_F32_16x16x16_F16>, <MFMA_I32_16x16x32_I8>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024],
    max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [65535, 65535, 65535]>>
#maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>]
#in_lanes = #iree_gpu.mma_semantics<distributed = true, opaque = false>

module attributes {tilery.target = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #gfx942}>} {
  func.func @whole(%a: tensor<16x16xf16>, %b: tensor<16x16xf16>, %c: tensor<16x16xf32>) -> tensor<16x16xf32> {
    %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {indexing_maps = #maps, iterator_types = [],
        kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>, semantics = #iree_gpu.mma_semantics<distributed = false, opaque = false>}
        : tensor<16x16xf16>, tensor<16x16xf16> into tensor<16x16xf32>
    return %sums : tensor<16x16xf32>
  }

  func.func @column_major(%a: vector<4xf16>, %b: vector<4xf16>, %c: vector<4xf32>) -> vector<4xf32> {
    %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {indexing_maps = #maps, iterator_types = [],
        kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16, col_major = true>, semantics = #in_lanes}
        : vector<4xf16>, vector<4xf16> into vector<4xf32>
    return %sums : vector<4xf32>
  }

  func.func @grid(%a: vector<2x2x8xi8>, %b: vector<2x8xi8>, %c: vector<2x4xi32>) -> vector<2x4xi32> {
    %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {indexing_maps = #maps, iterator_types = [], semantics = #in_lanes,
        kind = #iree_gpu.data_tiled_mma_layout<intrinsic = MFMA_I32_16x16x32_I8, intrinsics_m = 2, subgroups_n = 4,
                                               intrinsics_k = 2, operands_interleaving_intrinsics_k = [0, 1]>}
        : vector<2x2x8xi8>, vector<2x8xi8> into vector<2x4xi32>
    return %sums : vector<2x4xi32>
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"rocm", "rocm-hsaco-fb", {iree_codegen.target_info = #iree_gpu.target<arch = "gfx942", features = "", wgp = <compute = fp32, storage = b32, subgroup = none, mma = [<MFMA_F32_16x16x16_F16>, <MFMA_I32_16x16x32_I8>], subgroup_size_choices = [64], max_workgroup_sizes = [1024, 1024, 1024], max_thread_count_per_workgroup = 1024, max_workgroup_memory_bytes = 65536, max_workgroup_counts = [65535, 65535, 65535]>>}>} {
//   func.func @whole(%arg0: tensor<16x16xf16>, %arg1: tensor<16x16xf16>, %arg2: tensor<16x16xf32>) -> tensor<16x16xf32> {
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<16x16xf16>, tensor<16x16xf16>) outs(%arg2 : tensor<16x16xf32>) attrs = {lowering_config = #iree_gpu.lowering_config<{mma_kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>}>} {
//     ^bb0(%arg3: f16, %arg4: f16, %arg5: f32):
//       %1 = arith.extf %arg3 : f16 to f32
//       %2 = arith.extf %arg4 : f16 to f32
//       %3 = arith.mulf %1, %2 : f32
//       %4 = arith.addf %arg5, %3 : f32
//       linalg.yield %4 : f32
//     } -> tensor<16x16xf32>
//     return %0 : tensor<16x16xf32>
//   }
//   func.func @column_major(%arg0: vector<4xf16>, %arg1: vector<4xf16>, %arg2: vector<4xf32>) -> vector<4xf32> {
//     %0 = amdgpu.mfma 16x16x16 %arg1 * %arg0 + %arg2 blgp = none : vector<4xf16>, vector<4xf16>, vector<4xf32>
//     return %0 : vector<4xf32>
//   }
//   func.func @grid(%arg0: vector<32xi8>, %arg1: vector<16xi8>, %arg2: vector<8xi32>) -> vector<8xi32> {
//     %0 = vector.shuffle %arg2, %arg2 [0, 1, 2, 3] : vector<8xi32>, vector<8xi32>
//     %1 = vector.shuffle %arg2, %arg2 [4, 5, 6, 7] : vector<8xi32>, vector<8xi32>
//     %2 = vector.shuffle %arg0, %arg0 [0, 1, 2, 3, 4, 5, 6, 7] : vector<32xi8>, vector<32xi8>
//     %3 = vector.shuffle %arg1, %arg1 [0, 1, 2, 3, 4, 5, 6, 7] : vector<16xi8>, vector<16xi8>
//     %4 = amdgpu.mfma 16x16x32 %2 * %3 + %0 blgp = none : vector<8xi8>, vector<8xi8>, vector<4xi32>
//     %5 = vector.shuffle %arg0, %arg0 [8, 9, 10, 11, 12, 13, 14, 15] : vector<32xi8>, vector<32xi8>
//     %6 = vector.shuffle %arg1, %arg1 [8, 9, 10, 11, 12, 13, 14, 15] : vector<16xi8>, vector<16xi8>
//     %7 = amdgpu.mfma 16x16x32 %5 * %6 + %4 blgp = none : vector<8xi8>, vector<8xi8>, vector<4xi32>
//     %8 = vector.shuffle %arg0, %arg0 [16, 17, 18, 19, 20, 21, 22, 23] : vector<32xi8>, vector<32xi8>
//     %9 = amdgpu.mfma 16x16x32 %8 * %3 + %1 blgp = none : vector<8xi8>, vector<8xi8>, vector<4xi32>
//     %10 = vector.shuffle %arg0, %arg0 [24, 25, 26, 27, 28, 29, 30, 31] : vector<32xi8>, vector<32xi8>
//     %11 = amdgpu.mfma 16x16x32 %10 * %6 + %9 blgp = none : vector<8xi8>, vector<8xi8>, vector<4xi32>
//     %12 = vector.shuffle %arg2, %7 [8, 9, 10, 11, 4, 5, 6, 7] : vector<8xi32>, vector<4xi32>
//     %13 = vector.shuffle %12, %11 [0, 1, 2, 3, 8, 9, 10, 11] : vector<8xi32>, vector<4xi32>
//     return %13 : vector<8xi32>
//   }
// }
