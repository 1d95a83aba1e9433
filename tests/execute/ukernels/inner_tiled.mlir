// With the instructions that this CPU has, and with none.
// COMPILE: --verify-each
// COMPILE: --target=x86-64-v2
// COMPILE: --target=vmvx

#maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
#loops = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>]

// CALL: on_tensors --input="2x2x2x1xf32=3 3 4 4 4 -3 -4 0" --input="1x2x8x1xf32=-1 4 3 -1 1 1 4 -4 0 2 0 4 4 3 0 3" --input="2x1x2x8xf32=-4 1 -2 -2 2 2 3 -3 3 3 -2 -4 2 3 0 -3 -3 -1 2 -2 -4 2 2 -3 1 -1 0 -4 1 -2 0 -1" --expected_output="2x1x2x8xf32=-7 21 7 11 21 17 15 -3 0 23 7 9 21 18 12 -3 -7 7 14 -22 -16 -6 18 -31 4 -13 -9 -1 -2 -5 -12 11"
// FAILS: "size" on_tensors --input=1x2x2x1xf32=1 --input=1x3x8x1xf32=1 --input=1x1x2x8xf32=1
func.func @on_tensors(%a: tensor<?x?x2x1xf32>, %b: tensor<?x?x8x1xf32>, %c: tensor<?x?x2x8xf32>) -> tensor<?x?x2x8xf32> {
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {indexing_maps = #maps, iterator_types = #loops,
      kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
      semantics = #iree_cpu.mma_semantics<>} : tensor<?x?x2x1xf32>, tensor<?x?x8x1xf32> into tensor<?x?x2x8xf32>
  return %sums : tensor<?x?x2x8xf32>
}

// CALL: on_vectors --input="2x2x2x1xf32=3 3 4 4 4 -3 -4 0" --input="1x2x8x1xf32=-1 4 3 -1 1 1 4 -4 0 2 0 4 4 3 0 3" --input="2x1x2x8xf32=-4 1 -2 -2 2 2 3 -3 3 3 -2 -4 2 3 0 -3 -3 -1 2 -2 -4 2 2 -3 1 -1 0 -4 1 -2 0 -1" --expected_output="2x1x2x8xf32=-7 21 7 11 21 17 15 -3 0 23 7 9 21 18 12 -3 -7 7 14 -22 -16 -6 18 -31 4 -13 -9 -1 -2 -5 -12 11"
func.func @on_vectors(%a: vector<2x2x2x1xf32>, %b: vector<1x2x8x1xf32>, %c: vector<2x1x2x8xf32>) -> vector<2x1x2x8xf32> {
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {indexing_maps = #maps, iterator_types = #loops,
      kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
      semantics = #iree_cpu.mma_semantics<>} : vector<2x2x2x1xf32>, vector<1x2x8x1xf32> into vector<2x1x2x8xf32>
  return %sums : vector<2x1x2x8xf32>
}

// CALL: by_microkernel --input="2x2x2x1xf32=3 3 4 4 4 -3 -4 0" --input="1x2x8x1xf32=-1 4 3 -1 1 1 4 -4 0 2 0 4 4 3 0 3" --input="2x1x2x8xf32=-4 1 -2 -2 2 2 3 -3 3 3 -2 -4 2 3 0 -3 -3 -1 2 -2 -4 2 2 -3 1 -1 0 -4 1 -2 0 -1" --expected_output="2x1x2x8xf32=-11 22 5 9 23 19 18 -6 3 26 5 5 23 21 12 -6 -10 6 16 -24 -20 -4 20 -34 5 -14 -9 -5 -1 -7 -12 10"
func.func @by_microkernel(%a: tensor<?x?x2x1xf32>, %b: tensor<?x?x8x1xf32>, %c: tensor<?x?x2x8xf32>) -> tensor<?x?x2x8xf32> {
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {indexing_maps = #maps, iterator_types = #loops,
      kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
      semantics = #iree_cpu.mma_semantics<>, iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"from_twice", tensor>} : tensor<?x?x2x1xf32>, tensor<?x?x8x1xf32> into tensor<?x?x2x8xf32>
  return %sums : tensor<?x?x2x8xf32>
}

func.func private @from_twice(%a: tensor<1x?x2x1xf32>, %b: tensor<1x?x8x1xf32>, %c: tensor<1x1x2x8xf32>) -> tensor<1x1x2x8xf32> {
  %twice = arith.addf %c, %c : tensor<1x1x2x8xf32>
  %sums = linalg.mmt4d ins(%a, %b : tensor<1x?x2x1xf32>, tensor<1x?x8x1xf32>) outs(%twice : tensor<1x1x2x8xf32>) -> tensor<1x1x2x8xf32>
  return %sums : tensor<1x1x2x8xf32>
}

// CALL: by_vectors --input="2x2x2x1xf32=3 3 4 4 4 -3 -4 0" --input="1x2x8x1xf32=-1 4 3 -1 1 1 4 -4 0 2 0 4 4 3 0 3" --input="2x1x2x8xf32=-4 1 -2 -2 2 2 3 -3 3 3 -2 -4 2 3 0 -3 -3 -1 2 -2 -4 2 2 -3 1 -1 0 -4 1 -2 0 -1" --expected_output="2x1x2x8xf32=-7 21 7 11 21 17 15 -3 0 23 7 9 21 18 12 -3 -7 7 14 -22 -16 -6 18 -31 4 -13 -9 -1 -2 -5 -12 11"
func.func @by_vectors(%a: tensor<2x2x2x1xf32>, %b: tensor<1x2x8x1xf32>, %c: tensor<2x1x2x8xf32>) -> tensor<2x1x2x8xf32> {
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {indexing_maps = #maps, iterator_types = #loops,
      kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
      semantics = #iree_cpu.mma_semantics<>, iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"rows", memref>} : tensor<2x2x2x1xf32>, tensor<1x2x8x1xf32> into tensor<2x1x2x8xf32>
  return %sums : tensor<2x1x2x8xf32>
}

func.func private @rows(%a: memref<1x2x2x1xf32>, %b: memref<1x2x8x1xf32>, %c: memref<1x1x2x8xf32>) {
  %c0 = arith.constant 0 : index
  %a_flat = memref.collapse_shape %a [[0, 1, 2, 3]] : memref<1x2x2x1xf32> into memref<4xf32>
  %b_flat = memref.collapse_shape %b [[0, 1, 2, 3]] : memref<1x2x8x1xf32> into memref<16xf32>
  %c_flat = memref.collapse_shape %c [[0, 1, 2, 3]] : memref<1x1x2x8xf32> into memref<16xf32>
  %a_lanes = vector.load %a_flat[%c0] : memref<4xf32>, vector<4xf32>
  %b_lanes = vector.load %b_flat[%c0] : memref<16xf32>, vector<16xf32>
  %c_lanes = vector.load %c_flat[%c0] : memref<16xf32>, vector<16xf32>
  %lhs = vector.shape_cast %a_lanes : vector<4xf32> to vector<2x2xf32>
  %rhs = vector.shape_cast %b_lanes : vector<16xf32> to vector<2x8xf32>
  %old = vector.shape_cast %c_lanes : vector<16xf32> to vector<2x8xf32>
  %new = iree_codegen.inner_tiled ins(%lhs, %rhs) outs(%old) {iterator_types = [#linalg.iterator_type<reduction>],
      indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
      kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
      semantics = #iree_cpu.mma_semantics<>} : vector<2x2xf32>, vector<2x8xf32> into vector<2x8xf32>
  %sums = vector.shape_cast %new : vector<2x8xf32> to vector<16xf32>
  vector.store %sums, %c_flat[%c0] : memref<16xf32>, vector<16xf32>
  return
}

// The left bytes are unsigned.
// CALL: unsigned --input="1x1x1x4xi8=-50 -115 -82 -47" --input="1x1x16x4xi8=2 -1 -4 2 0 1 -3 -1 3 3 -2 1 -4 3 -2 -1 4 0 3 -3 2 4 -4 -2 -3 -2 -2 -4 4 -2 4 2 -3 2 2 -3 -3 -1 -4 -1 0 1 1 0 -3 1 0 3 2 2 1 -1 -2 0 1 -1 -3 -4 -4 -3 -1 -2 -3 -2" --input="1x1x1x16xi32=2 -2 4 1 -3 4 3 2 -3 3 2 2 2 1 -1 4" --expected_output="1x1x1x16xi32=-5 -592 906 -957 716 -134 -2081 1658 -618 -1661 317 152 661 -446 -2506 -1424"
func.func @unsigned(%a: tensor<1x1x1x4xi8>, %b: tensor<1x1x16x4xi8>, %c: tensor<1x1x1x16xi32>) -> tensor<1x1x1x16xi32> {
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {indexing_maps = #maps, iterator_types = #loops,
      kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX512VNNI_1x16x4_I32_UI8_I8>,
      semantics = #iree_cpu.mma_semantics<>} : tensor<1x1x1x4xi8>, tensor<1x1x16x4xi8> into tensor<1x1x1x16xi32>
  return %sums : tensor<1x1x1x16xi32>
}

// CALL: blocked --input="1x1x16x2xi8=4 2 -1 0 1 -4 -4 0 1 -3 -2 -3 4 0 -2 3 4 -2 4 2 3 0 4 -3 -4 4 0 -1 2 -2 1 3" --input="1x1x16x2xi8=3 -3 4 2 2 -3 4 -1 4 -2 -4 3 1 -1 4 4 -4 1 3 2 1 0 0 -2 -3 -1 2 4 4 -3 -4 4" --input=1x1x4x4x4x4xi32=0 --expected_output="1x1x4x4x4x4xi32=6 20 2 14 12 -2 11 7 18 12 14 18 -24 -8 -20 -20 12 -10 2 24 10 -13 4 -8 20 -22 6 8 -24 28 -8 0 -14 16 4 -4 -7 -3 1 6 -18 8 4 4 20 -4 -4 -8 -14 16 10 -8 0 -10 13 -16 -10 0 22 -24 8 8 -28 32 -3 -4 -2 -4 3 -14 5 -5 6 20 2 14 3 -2 3 1 -4 4 -1 -4 -2 -1 1 -20 12 -10 2 24 2 -3 1 -4 4 -3 -1 0 5 -12 -2 6 -14 16 4 -4 -1 -2 0 2 3 -2 -4 4 9 -16 1 -4 -14 16 10 -8 1 -4 3 -4 15 -4 14 8 12 16 8 16 9 12 6 12 12 4 10 10 12 -16 5 -12 16 -16 4 16 12 -12 3 12 12 -14 4 0 -8 -5 1 8 -16 12 4 0 -12 9 3 0 -10 2 2 4 1 -14 16 -20 -12 8 16 -16 -9 6 12 -12 -4 -4 14 -16 -12 -16 -8 -16 -15 -2 -13 -11 21 10 17 19 -6 10 -7 1 -16 16 -4 -16 -14 17 -5 4 22 -25 7 4 -2 5 -2 16 16 -12 -4 0 11 0 -2 -6 -19 6 4 6 -1 9 1 -6 12 -8 -16 16 3 8 -17 20 -9 -4 25 -28 -6 14 -5 8"
func.func @blocked(%a: tensor<1x1x16x2xi8>, %b: tensor<1x1x16x2xi8>, %c: tensor<1x1x4x4x4x4xi32>) -> tensor<1x1x4x4x4x4xi32> {
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {indexing_maps = #maps, iterator_types = #loops,
      kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX512VNNI_16x16x2_I32_I8_CASTI16>,
      semantics = #iree_cpu.mma_semantics<>} : tensor<1x1x16x2xi8>, tensor<1x1x16x2xi8> into tensor<1x1x4x4x4x4xi32>
  return %sums : tensor<1x1x4x4x4x4xi32>
}

// CALL: permuted --input="1x2x2x3x1x1xi16=2 2 3 -1 3 1 1 -1 -1 -1 2 0" --input="1x2x3x2x1x1xf32=-4 -4 -3 0 1 4 3 -2 0 2 3 -1" --input="1x1x2x2x1x1xf64=2 -3 0 4" --expected_output="1x1x2x2x1x1xf64=-9 -2 -7 18"
func.func @permuted(%a: tensor<1x2x2x3x1x1xi16>, %b: tensor<1x2x3x2x1x1xf32>, %c: tensor<1x1x2x2x1x1xf64>) -> tensor<1x1x2x2x1x1xf64> {
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {indexing_maps = #maps, iterator_types = #loops,
      kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_GENERIC_SCALAR_1x1x1_REG16, intrinsics_m = 2, intrinsics_n = 2,
          intrinsics_k = 3, lhs_type = i16, rhs_type = f32, acc_type = f64>,
      semantics = #iree_cpu.mma_semantics<>,
      permutations = [array<i64: 0, 1, 2, 3>, array<i64: 1, 0, 2, 3>, array<i64: 0, 1, 2, 3>]} : tensor<1x2x2x3x1x1xi16>, tensor<1x2x3x2x1x1xf32> into tensor<1x1x2x2x1x1xf64>
  return %sums : tensor<1x1x2x2x1x1xf64>
}

// CALL: scalable --input="1x2x1x1xf32=-1 -4" --input="1x2x4x1xf32=3 -2 -1 4 -1 -2 -2 3" --input="1x1x4x1xf32=-3 1 -2 3" --expected_output="1x1x4x1xf32=-2 11 7 -13"
func.func @scalable(%a: tensor<1x2x1x1xf32>, %b: tensor<1x2x?x1xf32>, %c: tensor<1x1x?x1xf32>) -> tensor<1x1x?x1xf32> {
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {indexing_maps = #maps, iterator_types = #loops,
      kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_ARM_SVE_FMLA_1x4VLx1_F32_F32>,
      semantics = #iree_cpu.mma_semantics<>} : tensor<1x2x1x1xf32>, tensor<1x2x?x1xf32> into tensor<1x1x?x1xf32>
  return %sums : tensor<1x1x?x1xf32>
}

// CALL: reshaped --input="2xf32=1 2" --input="8xf32=1 2 3 4 5 6 7 8" --input=16xf32=1 --expected_output="16xf32=2 3 4 5 6 7 8 9 3 5 7 9 11 13 15 17"
func.func @reshaped(%left: vector<2xf32>, %right: vector<8xf32>, %old: vector<16xf32>) -> vector<16xf32> {
  %a = vector.shape_cast %left : vector<2xf32> to vector<1x1x2x1xf32>
  %b = vector.shape_cast %right : vector<8xf32> to vector<1x1x8x1xf32>
  %c = vector.shape_cast %old : vector<16xf32> to vector<1x1x2x8xf32>
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {indexing_maps = #maps, iterator_types = #loops,
      kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
      semantics = #iree_cpu.mma_semantics<>} : vector<1x1x2x1xf32>, vector<1x1x8x1xf32> into vector<1x1x2x8xf32>
  %flat = vector.shape_cast %sums : vector<1x1x2x8xf32> to vector<16xf32>
  return %flat : vector<16xf32>
}

// CALL: configured --input="2x2x2x1xf32=3 3 4 4 4 -3 -4 0" --input="1x2x8x1xf32=-1 4 3 -1 1 1 4 -4 0 2 0 4 4 3 0 3" --input="2x1x2x8xf32=-4 1 -2 -2 2 2 3 -3 3 3 -2 -4 2 3 0 -3 -3 -1 2 -2 -4 2 2 -3 1 -1 0 -4 1 -2 0 -1" --expected_output="2x1x2x8xf32=-7 21 7 11 21 17 15 -3 0 23 7 9 21 18 12 -3 -7 7 14 -22 -16 -6 18 -31 4 -13 -9 -1 -2 -5 -12 11"
func.func @configured(%a: tensor<?x?x2x1xf32>, %b: tensor<?x?x8x1xf32>, %c: tensor<?x?x2x8xf32>) -> tensor<?x?x2x8xf32> {
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {indexing_maps = #maps, iterator_types = #loops,
      kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
      lowering_config = #iree_cpu.lowering_config<distribution = [1, 1, 0]>,
      semantics = #iree_cpu.mma_semantics<>} : tensor<?x?x2x1xf32>, tensor<?x?x8x1xf32> into tensor<?x?x2x8xf32>
  return %sums : tensor<?x?x2x8xf32>
}
