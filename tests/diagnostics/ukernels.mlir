// RUN: opt --split-input-file --verify-diagnostics --iree-codegen-lower-tensor-ukernels --iree-codegen-lower-ukernel-ops-to-calls
func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{needs a tensor result for each of its 1 output tensors, but has 0}}
  iree_codegen.ukernel.generic "f" outs(%x : tensor<4xf32>)
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{needs result #0 to be tensor<4xf32>}}
  %y = iree_codegen.ukernel.generic "f" outs(%x : tensor<4xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%x: memref<4xf32>) {
  // expected-error @below {{has strided_dims that do not fit its operands}}
  iree_codegen.ukernel.generic "g" outs(%x : memref<4xf32>) strided_dims([[1]])
  return
}

// -----

func.func @f(%x: vector<4xf32>) {
  // expected-error @below {{cannot be passed vector<4xf32>}}
  iree_codegen.ukernel.generic "g" ins(%x : vector<4xf32>)
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{but its module has another @f}}
  iree_codegen.ukernel.generic "f" ins(%x, %x : f32, f32)
  return
}

// -----

func.func @f() {
  // expected-error @below {{no hal.import.fields}}
  iree_codegen.ukernel.generic "g" fn_def_attrs {hal.import.fields = ["processor_data"]}
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{there is no function @g with a body}}
  %y = linalg.copy {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"g", tensor>} ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{but its tile needs (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>}}
  %y = linalg.copy {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"f", tensor>} ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

module attributes {hal.executable.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {iree_codegen.ukernel_provider = 7}>} {
func.func @f(%x: tensor<4xf32>) {
  // expected-error @below {{provides no microkernels}}
  %y = linalg.copy {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"f", tensor>} ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return
}
}

// -----

func.func @f(%a: tensor<1x2x2xf32>, %b: tensor<1x2x4xf32>, %c: tensor<1x1x2x8xf32>) -> tensor<1x1x2x8xf32> {
  // expected-error @below {{needs the tile of operand #1 to be tensor<8x1xf32>}}
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
      semantics = #iree_cpu.mma_semantics<>} : tensor<1x2x2xf32>, tensor<1x2x4xf32> into tensor<1x1x2x8xf32>
  return %sums : tensor<1x1x2x8xf32>
}

// -----

func.func @f(%a: tensor<1x2x2xf32>, %b: tensor<1x3x8xf32>, %c: tensor<1x1x2x8xf32>) -> tensor<1x1x2x8xf32> {
  // expected-error @below {{differ in the size of loop 2}}
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
      semantics = #iree_cpu.mma_semantics<>} : tensor<1x2x2xf32>, tensor<1x3x8xf32> into tensor<1x1x2x8xf32>
  return %sums : tensor<1x1x2x8xf32>
}

// -----

func.func @f(%a: tensor<1x2xf32>, %b: tensor<1x2x8xf32>, %c: tensor<1x1x2x8xf32>) -> tensor<1x1x2x8xf32> {
  // expected-error @below {{leave some axes of its operand to the tile}}
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
      semantics = #iree_cpu.mma_semantics<>} : tensor<1x2xf32>, tensor<1x2x8xf32> into tensor<1x1x2x8xf32>
  return %sums : tensor<1x1x2x8xf32>
}

// -----

func.func @f(%a: tensor<1x2x2xf32>, %b: tensor<1x2x8xf32>, %c: tensor<1x1x2x8xf32>) -> tensor<1x1x2x8xf32> {
  // expected-error @below {{needs permutation #0 to reorder}}
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
      semantics = #iree_cpu.mma_semantics<>, permutations = [array<i64: 0, 0, 1>, array<i64: 0, 1>, array<i64: 0, 1, 2>]} : tensor<1x2x2xf32>, tensor<1x2x8xf32> into tensor<1x1x2x8xf32>
  return %sums : tensor<1x1x2x8xf32>
}

// -----

func.func @f(%a: tensor<1x2x2xf32>, %b: tensor<1x2x8xf32>, %c: tensor<1x1x2x8xf32>) -> tensor<1x1x2x8xf32> {
  // expected-error @below {{needs map #1 to choose among its 3 loops}}
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k + 1)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
      semantics = #iree_cpu.mma_semantics<>} : tensor<1x2x2xf32>, tensor<1x2x8xf32> into tensor<1x1x2x8xf32>
  return %sums : tensor<1x1x2x8xf32>
}

// -----

func.func @f(%a: tensor<1x1x1xf32>, %b: tensor<1x1x1xf32>, %c: tensor<1x1x1xf32>) -> tensor<1x1x1xf32> {
  // expected-error @below {{needs lhs_type, rhs_type, acc_type}}
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_GENERIC_SCALAR_1x1x1_REG8>,
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
      semantics = #iree_cpu.mma_semantics<>} : tensor<1x1x1xf32>, tensor<1x1x1xf32> into tensor<1x1x1xf32>
  return %sums : tensor<1x1x1xf32>
}

// -----

func.func @f(%a: tensor<1x1x1xf32>, %b: tensor<1x1x1xf32>, %c: tensor<1x1x1xi32>) -> tensor<1x1x1xi32> {
  // expected-error @below {{cannot sum f32 in i32}}
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_GENERIC_SCALAR_1x1x1_REG8, lhs_type = f32, rhs_type = f32, acc_type = i32>,
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
      semantics = #iree_cpu.mma_semantics<>} : tensor<1x1x1xf32>, tensor<1x1x1xf32> into tensor<1x1x1xi32>
  return %sums : tensor<1x1x1xi32>
}
