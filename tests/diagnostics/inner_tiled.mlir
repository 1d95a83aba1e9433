// RUN: opt --iree-codegen-lower-inner-tiled --split-input-file --verify-diagnostics

func.func @f(%a: vector<2x1xf32>, %b: tensor<2x8xf32>, %c: vector<8xf32>) -> vector<8xf32> {
  // expected-error @below {{has both tensors and vectors}}
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {semantics = #iree_cpu.mma_semantics<>,
      kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32>,
      indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
      iterator_types = [#linalg.iterator_type<reduction>]} : vector<2x1xf32>, tensor<2x8xf32> into vector<8xf32>
  return %sums : vector<8xf32>
}

// -----

func.func @f(%a: vector<1025x1xf32>, %b: vector<1025x8xf32>, %c: vector<8xf32>) -> vector<8xf32> {
  // expected-error @below {{at most 1024 instructions}}
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {semantics = #iree_cpu.mma_semantics<>,
      kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32>,
      indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
      iterator_types = [#linalg.iterator_type<reduction>]} : vector<1025x1xf32>, vector<1025x8xf32> into vector<8xf32>
  return %sums : vector<8xf32>
}

// -----

func.func @f(%x: vector<8xf32>) {
  // expected-error @below {{must keep the number of lanes}}
  %y = vector.shape_cast %x : vector<8xf32> to vector<3x3xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf16>, %c: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{is distributed, so it needs vectors}}
  %sums = iree_codegen.inner_tiled ins(%a, %a) outs(%c) {kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>,
      semantics = #iree_gpu.mma_semantics<distributed = true, opaque = false>, iterator_types = [],
      indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>]} : tensor<4xf16>, tensor<4xf16> into tensor<4xf32>
  return %sums : tensor<4xf32>
}

// -----

func.func @f(%a: vector<4xf16>, %c: vector<4xf32>) -> vector<4xf32> {
  // expected-error @below {{its target lacks MFMA_F32_16x16x16_F16}}
  %sums = iree_codegen.inner_tiled ins(%a, %a) outs(%c) {kind = #iree_gpu.mma_layout<MFMA_F32_16x16x16_F16>,
      semantics = #iree_gpu.mma_semantics<distributed = true, opaque = false>, iterator_types = [],
      indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>]} : vector<4xf16>, vector<4xf16> into vector<4xf32>
  return %sums : vector<4xf32>
}

// -----

func.func @f(%a: vector<1xf32>, %b: vector<8xf32>) -> vector<8xf32> {
  // expected-error @below {{has a kind that no lanes share}}
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%b) {kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32>,
      semantics = #iree_gpu.mma_semantics<distributed = true, opaque = false>, iterator_types = [],
      indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>]} : vector<1xf32>, vector<8xf32> into vector<8xf32>
  return %sums : vector<8xf32>
}
