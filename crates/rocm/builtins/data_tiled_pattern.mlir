// The product that was given this microkernel's layout.
pdl.pattern @$NAME : benefit($COUNT) {
  %operands = pdl.operands
  %types = pdl.types
  %descriptor = pdl.attribute = #iree_codegen.ukernel_descriptor<"$NAME", tensor>
  %product = pdl.operation (%operands : !pdl.range<value>) {"iree_codegen.ukernel" = %descriptor} -> (%types : !pdl.range<type>)

  %info_key = pdl.attribute = "compilation_info"
  %config_key = pdl.attribute = "lowering_config"
  pdl.apply_native_constraint "hasAttr"(%product, %info_key : !pdl.operation, !pdl.attribute) is_negated = true
  pdl.apply_native_constraint "hasAttr"(%product, %config_key : !pdl.operation, !pdl.attribute) is_negated = true

  pdl.rewrite %product {
    %info = pdl.attribute = #iree_codegen.compilation_info<
      lowering_config = #iree_gpu.lowering_config<{workgroup = [1, 1, 0]}>,
      translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse>
        workgroup_size = [256, 1, 1] subgroup_size = 64>>
    pdl.apply_native_rewrite "annotateOperation"(%product, %info_key, %info : !pdl.operation, !pdl.attribute, !pdl.attribute)
    %builtin_key = pdl.attribute = "rocm.builtin_name"
    %builtin = pdl.attribute = "$FILE"
    pdl.apply_native_rewrite "annotateOperation"(%product, %builtin_key, %builtin : !pdl.operation, !pdl.attribute, !pdl.attribute)
  }
}
