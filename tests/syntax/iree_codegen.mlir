// RUN: opt
func.func @plain() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Default>>} {
  iree_codegen.workgroup_count_hint(1)
  return
}

func.func @full(%count: index) attributes {
  translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert> workgroup_size = [2, 1, 1] subgroup_size = 4, {note}>,
  lowering_config = #iree_codegen.lowering_config<tile_sizes = [[8, 0], [0, 16], []]>
} {
  iree_codegen.workgroup_count_hint(%count, 4, %count)
  return
}

// EXPECTED:
// module {
//   func.func @plain() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Default>>} {
//     iree_codegen.workgroup_count_hint(1)
//     return
//   }
//   func.func @full(%arg0: index) attributes {lowering_config = #iree_codegen.lowering_config<tile_sizes = [[8, 0], [0, 16], []]>, translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<DoubleTilingExpert> workgroup_size = [2, 1, 1] subgroup_size = 4, {note}>} {
//     iree_codegen.workgroup_count_hint(%arg0, 4, %arg0)
//     return
//   }
// }
