module attributes {transform.with_named_sequence, iree_codegen.tuning_spec_with_default_entrypoint} {
  // Where there are enough tiles for every compute unit, one of 256 by 128 reads a quarter less than two of 128 by 128.
  transform.named_sequence @large_f16_product(%op: !transform.any_op) -> !transform.any_op {
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    %batch, %m, %n, %k = transform.iree.match.contraction %op, lhs_type = f16, rhs_type = f16, output_type = f32,
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
      : !transform.any_op -> !transform.param<i64>
    %lhs = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    %rhs = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.dim_bounds %lhs[0], umin = 4096, none : !transform.any_value
    transform.iree.match.dim_bounds %rhs[0], umin = 4096, none : !transform.any_value
    transform.iree.match.dim_is_multiple_of %lhs[0], 256 : !transform.any_value
    transform.iree.match.dim_is_multiple_of %rhs[0], 128 : !transform.any_value
    transform.iree.match.dim_is_multiple_of %lhs[1], 64 : !transform.any_value
    transform.yield %op : !transform.any_op
  }

  transform.named_sequence @use_tall_tiles(%op: !transform.any_op) {
    %info = transform.param.constant #iree_codegen.compilation_info<
      lowering_config = #iree_gpu.lowering_config<{
        mma_kind = #iree_gpu.mma_layout<$INTRINSIC>, promote_operands = [0, 1],
        workgroup = [256, 128, 0], subgroup = [4, 4, 0], reduction = [0, 0, $STEPS]}>,
      translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse>
        workgroup_size = [512, 1, 1] subgroup_size = 64>> -> !transform.any_param
    transform.annotate %op "compilation_info" = %info : !transform.any_op, !transform.any_param
    transform.yield
  }

  transform.named_sequence @__kernel_config(%kernel: !transform.any_op {transform.consumed}) -> !transform.any_op
      attributes {iree_codegen.tuning_spec_entrypoint} {
    %result = transform.foreach_match in %kernel @large_f16_product -> @use_tall_tiles
      : (!transform.any_op) -> !transform.any_op
    transform.yield %result : !transform.any_op
  }
}
