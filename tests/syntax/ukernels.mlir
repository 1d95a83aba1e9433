// RUN: opt --split-input-file

func.func @calls(%x: tensor<?x4xf32>, %y: tensor<?xf32>, %buffer: memref<8xi8>, %n: index) -> (tensor<?xf32>, i32)
    attributes {iree_codegen.ukernel_provider = #iree_codegen.symbolic_ukernel_provider} {
  %null = iree_codegen.null_pointer
  iree_codegen.ukernel.generic "nothing"
  iree_codegen.ukernel.generic {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"clear", memref>} "clear" outs(%buffer : memref<8xi8>)
  %z:2 = iree_codegen.ukernel.generic "sum" ins(%x, %null : tensor<?x4xf32>, !iree_codegen.null_pointer) outs(%y : tensor<?xf32>)
      (%n : index) fn_def_attrs {hal.import.bitcode = true} strided_dims([[0], []]) -> tensor<?xf32>, i32
  return %z#0, %z#1 : tensor<?xf32>, i32
}

// -----

func.func @f(%a: vector<1x2x1x2xf32>, %b: vector<3x2x8xf32>, %c: vector<1x3x2x8xf32>) -> vector<1x3x2x8xf32> {
  %sums = iree_codegen.inner_tiled ins(%a, %b) outs(%c) {kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>,
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>],
      semantics = #iree_cpu.mma_semantics<>} : vector<1x2x1x2xf32>, vector<3x2x8xf32> into vector<1x3x2x8xf32>
  return %sums : vector<1x3x2x8xf32>
}

// -----

tilery.llvm_ir @empty local_memory(64) ["define hidden i32 @kernel(ptr, ptr, ptr) \"key\" {", "", "  ret i32 0", "}"]

// EXPECTED:
// module {
//   func.func @calls(%arg0: tensor<?x4xf32>, %arg1: tensor<?xf32>, %arg2: memref<8xi8>, %arg3: index) -> (tensor<?xf32>, i32) attributes {iree_codegen.ukernel_provider = #iree_codegen.symbolic_ukernel_provider} {
//     %0 = iree_codegen.null_pointer
//     iree_codegen.ukernel.generic "nothing"
//     iree_codegen.ukernel.generic {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"clear", memref>} "clear" outs(%arg2 : memref<8xi8>)
//     %1:2 = iree_codegen.ukernel.generic "sum" ins(%arg0, %0 : tensor<?x4xf32>, !iree_codegen.null_pointer) outs(%arg1 : tensor<?xf32>) (%arg3 : index) fn_def_attrs {hal.import.bitcode = true} strided_dims([[0], []]) -> tensor<?xf32>, i32
//     return %1#0, %1#1 : tensor<?xf32>, i32
//   }
// }
//
// // -----
// module {
//   func.func @f(%arg0: vector<1x2x1x2xf32>, %arg1: vector<3x2x8xf32>, %arg2: vector<1x3x2x8xf32>) -> vector<1x3x2x8xf32> {
//     %0 = iree_codegen.inner_tiled ins(%arg0, %arg1) outs(%arg2) {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>], kind = #iree_cpu.data_tiled_mma_layout<intrinsic = MMA_X86_AVX2_FMA_1x8x1_F32_F32, intrinsics_m = 2>, semantics = #iree_cpu.mma_semantics<>} : vector<1x2x1x2xf32>, vector<3x2x8xf32> into vector<1x3x2x8xf32>
//     return %0 : vector<1x3x2x8xf32>
//   }
// }
//
// // -----
// module {
//   tilery.llvm_ir @empty local_memory(64) [
//     "define hidden i32 @kernel(ptr, ptr, ptr) \22key\22 {",
//     "",
//     "  ret i32 0",
//     "}"
//   ]
// }
