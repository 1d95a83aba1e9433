// RUN: opt
#level = #iree_codegen.lowering_config_level<tile_sizes = [16, 16, 4]>
#levels = #iree_codegen.lowering_config_levels<[[8, 0], {sizes = [1, [4]], interchange = [1, 0]}]>
func.func private @levels() attributes {
  a = #level, b = #levels, c = #iree_codegen<lowering_config_level[2, [4]]>, d = #iree_codegen<lowering_config_levels[[], [1]]>,
  e = #iree_codegen.lowering_config<tile_sizes = [#level, [0, 0, 1]]>, f = #iree_codegen.lowering_config<tile_sizes = #levels>
}

func.func private @named_levels() attributes {
  a = #iree_cpu.lowering_config<>,
  b = #iree_cpu.lowering_config<vector_reduction = [0, 4], distribution = {sizes = [8, 0], interchange = [1, 0]}, lowering_strategy = "mine">
}

func.func private @pipelines() attributes {
  a = #iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline>,
  b = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"func.func(cse)">>,
  c = #iree_codegen.translation_info<pipeline = #iree_codegen.transform_dialect_codegen codegen_spec = @mine workgroup_size = [4]>,
  d = #iree_codegen.translation_info<pipeline = #iree_codegen.vmvx_pipeline>
}

func.func private @others() attributes {
  a = #iree_codegen.compilation_info<lowering_config = <tile_sizes = [[8], [4]]>, translation_info = <pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>>,
  b = #iree_codegen.export_config<workgroup_size = [4, 1]>,
  c = [#iree_codegen.denormal_fp_math<none>, #iree_codegen.denormal_fp_math<"preserve-sign">, #iree_codegen.denormal_fp_math<"positive-zero">]
}

iree_codegen.dispatch_config @others workgroup_size = [4] subgroup_size = 8 workgroup_local_memory = 4096 {
^bb0(%n: index):
  %c1 = arith.constant 1 : index
  iree_codegen.yield %n, %c1, %c1 : index, index, index
}

// EXPECTED:
// module {
//   func.func private @levels() attributes {a = #iree_codegen<lowering_config_level[16, 16, 4]>, b = #iree_codegen<lowering_config_levels[[8, 0], {sizes = [1, [4]], interchange = [1, 0]}]>, c = #iree_codegen<lowering_config_level[2, [4]]>, d = #iree_codegen<lowering_config_levels[[], [1]]>, e = #iree_codegen.lowering_config<tile_sizes = [[16, 16, 4], [0, 0, 1]]>, f = #iree_codegen.lowering_config<tile_sizes = [[8, 0], {sizes = [1, [4]], interchange = [1, 0]}]>}
//   func.func private @named_levels() attributes {a = #iree_cpu.lowering_config<>, b = #iree_cpu.lowering_config<distribution = {sizes = [8, 0], interchange = [1, 0]}, lowering_strategy = "mine", vector_reduction = [0, 4]>}
//   func.func private @pipelines() attributes {a = #iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline>, b = #iree_codegen.translation_info<pipeline = #iree_codegen.pass_pipeline<"func.func(cse)">>, c = #iree_codegen.translation_info<pipeline = #iree_codegen.transform_dialect_codegen codegen_spec = @mine workgroup_size = [4]>, d = #iree_codegen.translation_info<pipeline = #iree_codegen.vmvx_pipeline>}
//   func.func private @others() attributes {a = #iree_codegen.compilation_info<lowering_config = #iree_codegen.lowering_config<tile_sizes = [[8], [4]]>, translation_info = <pipeline = #iree_cpu.pipeline<DoubleTilingExpert>>>, b = #iree_codegen.export_config<workgroup_size = [4, 1]>, c = [#iree_codegen.denormal_fp_math<none>, #iree_codegen.denormal_fp_math<"preserve-sign">, #iree_codegen.denormal_fp_math<"positive-zero">]}
//   iree_codegen.dispatch_config @others workgroup_size = [4] subgroup_size = 8 workgroup_local_memory = 4096 {
//   ^bb0(%arg0: index):
//     %c1 = arith.constant 1 : index
//     iree_codegen.yield %arg0, %c1, %c1 : index, index, index
//   }
// }
