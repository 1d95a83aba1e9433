// RUN: opt --iree-codegen-lower-inner-tiled

module @without attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = ""}>} {
  func.func @f(%a: tensor<?x?x2x1xf32>, %b: tensor<?x?x8xf32>, %c: tensor<?x?x2x1x8xf32>) -> tensor<?x?x2x1x8xf32> {
    %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
        indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
        iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
        semantics = #iree_cpu.mma_semantics<>} : tensor<?x?x2x1xf32>, tensor<?x?x8xf32> into tensor<?x?x2x1x8xf32>
    return %sums : tensor<?x?x2x1x8xf32>
  }
}

module @with attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+fma"}>} {
  func.func @f(%a: tensor<?x?x2x1xf32>, %b: tensor<?x?x8xf32>, %c: tensor<?x?x2x1x8xf32>) -> tensor<?x?x2x1x8xf32> {
    %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
        indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
        iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
        semantics = #iree_cpu.mma_semantics<>} : tensor<?x?x2x1xf32>, tensor<?x?x8xf32> into tensor<?x?x2x1x8xf32>
    return %sums : tensor<?x?x2x1x8xf32>
  }
}

// EXPECTED:
// module {
//   func.func @f(%arg0: tensor<?x?x2x1xf32>, %arg1: tensor<?x?x8xf32>, %arg2: tensor<?x?x2x1x8xf32>) -> tensor<?x?x2x1x8xf32> {
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d2, d3, 0)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d1, d2, d4)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d3, d5, d4)>], iterator_types = ["parallel", "parallel", "reduction", "parallel", "parallel", "parallel"]} ins(%arg0, %arg1 : tensor<?x?x2x1xf32>, tensor<?x?x8xf32>) outs(%arg2 : tensor<?x?x2x1x8xf32>) {
//     ^bb0(%arg3: f32, %arg4: f32, %arg5: f32):
//       %1 = arith.mulf %arg3, %arg4 : f32
//       %2 = arith.addf %arg5, %1 : f32
//       linalg.yield %2 : f32
//     } -> tensor<?x?x2x1x8xf32>
//     return %0 : tensor<?x?x2x1x8xf32>
//   }
// }
