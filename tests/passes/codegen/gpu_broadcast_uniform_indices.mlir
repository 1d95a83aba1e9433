// RUN: opt --tilery-gpu-broadcast-uniform-indices

// Only the first holds for a whole subgroup.
func.func @rows() -> (index, index) attributes {translation_info = #iree_codegen.translation_info<
    pipeline = #iree_gpu.pipeline<BaseLowering> workgroup_size = [256] subgroup_size = 64>} {
  %thread = gpu.thread_id x
  %c128 = arith.constant 128 : index
  %c16 = arith.constant 16 : index
  %half = arith.divui %thread, %c128 : index
  %row = arith.divui %thread, %c16 : index
  %0 = iree_codegen.index_hint %half(#iree_gpu.lane_constant<128>) : index
  %1 = iree_codegen.index_hint %row(#iree_gpu.lane_constant<16>) : index
  return %0, %1 : index, index
}

// EXPECTED:
// module {
//   func.func @rows() -> (index, index) attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<BaseLowering> workgroup_size = [256] subgroup_size = 64>} {
//     %0 = gpu.thread_id x
//     %c128 = arith.constant 128 : index
//     %c16 = arith.constant 16 : index
//     %1 = arith.divui %0, %c128 : index
//     %2 = arith.divui %0, %c16 : index
//     %3 = gpu.subgroup_broadcast %1, first_active_lane : index
//     %4 = iree_codegen.index_hint %2(#iree_gpu.lane_constant<16>) : index
//     return %3, %4 : index, index
//   }
// }
