// RUN: opt --tilery-gpu-resolve-ids --cse

func.func @ids() -> (index, index, index, index, index) attributes {translation_info = #iree_codegen.translation_info<
    pipeline = #iree_gpu.pipeline<BaseLowering> workgroup_size = [64, 3] subgroup_size = 64>} {
  %height = gpu.block_dim y
  %lanes = gpu.subgroup_size : index
  %subgroups = gpu.num_subgroups upper_bound 4 : index
  %lane = gpu.lane_id upper_bound 64
  %subgroup = gpu.subgroup_id : index
  return %height, %lanes, %subgroups, %lane, %subgroup : index, index, index, index, index
}

// EXPECTED:
// module {
//   func.func @ids() -> (index, index, index, index, index) attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<BaseLowering> workgroup_size = [64, 3] subgroup_size = 64>} {
//     %c3 = arith.constant 3 : index
//     %c64 = arith.constant 64 : index
//     %0 = gpu.thread_id y upper_bound 3
//     %1 = gpu.thread_id x upper_bound 64
//     %2 = arith.muli %0, %c64 : index
//     %3 = arith.addi %2, %1 : index
//     %4 = arith.remui %3, %c64 : index
//     %5 = arith.divui %3, %c64 : index
//     %6 = iree_codegen.index_hint %5(#iree_gpu.lane_constant<64>) : index
//     return %c3, %c64, %c3, %4, %6 : index, index, index, index, index
//   }
// }
