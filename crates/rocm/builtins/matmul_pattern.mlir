// A product of whole tiles, both of whose factors have the reduction innermost.
pdl.pattern @$NAME : benefit($COUNT) {
  %lhs = pdl.operand
  %rhs = pdl.operand
  %first = pdl.operand
  %type = pdl.type
  %product = pdl.operation (%lhs, %rhs, %first : !pdl.value, !pdl.value, !pdl.value) -> (%type : !pdl.type)

  %elements = pdl.attribute = [$FACTOR, $FACTOR, $SUM]
  %maps = pdl.attribute = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
  pdl.apply_native_constraint "matchContraction"(%product, %elements, %maps : !pdl.operation, !pdl.attribute, !pdl.attribute)
  %matrix = pdl.type : tensor<?x?x$SUM>
  pdl.apply_native_constraint "matchCastCompatibleType"(%first, %matrix : !pdl.value, !pdl.type)

  %ukernel_key = pdl.attribute = "iree_codegen.ukernel"
  %info_key = pdl.attribute = "compilation_info"
  %config_key = pdl.attribute = "lowering_config"
  pdl.apply_native_constraint "hasAttr"(%product, %ukernel_key : !pdl.operation, !pdl.attribute) is_negated = true
  pdl.apply_native_constraint "hasAttr"(%product, %info_key : !pdl.operation, !pdl.attribute) is_negated = true
  pdl.apply_native_constraint "hasAttr"(%product, %config_key : !pdl.operation, !pdl.attribute) is_negated = true

  %rows = pdl.attribute = 0
  %columns = pdl.attribute = 1
  %side = pdl.attribute = $SIDE
  %block = pdl.attribute = 64
  %least_area = pdl.attribute = $LEAST_AREA
  %unbounded = pdl.attribute = {}
  pdl.apply_native_constraint "dimIsMultipleOf"(%lhs, %rows, %side : !pdl.value, !pdl.attribute, !pdl.attribute)
  pdl.apply_native_constraint "dimIsMultipleOf"(%rhs, %rows, %side : !pdl.value, !pdl.attribute, !pdl.attribute)
  pdl.apply_native_constraint "dimIsMultipleOf"(%lhs, %columns, %block : !pdl.value, !pdl.attribute, !pdl.attribute)
  pdl.apply_native_constraint "dimIsBound"(%lhs, %columns, %block, %unbounded
    : !pdl.value, !pdl.attribute, !pdl.attribute, !pdl.attribute)
  pdl.apply_native_constraint "dimsMultipliedIsBound"(%first, %rows, %columns, %least_area, %unbounded
    : !pdl.value, !pdl.attribute, !pdl.attribute, !pdl.attribute, !pdl.attribute)

  %instruction = pdl.attribute = #iree_gpu.mma_layout<$INTRINSIC>
  pdl.apply_native_constraint "targetHasMma"(%product, %instruction : !pdl.operation, !pdl.attribute)
  pdl.apply_native_constraint "canLeadKernel"(%product : !pdl.operation)

  pdl.rewrite %product {
    %descriptor = pdl.attribute = #iree_codegen.ukernel_descriptor<"$NAME", tensor>
    pdl.apply_native_rewrite "annotateOperation"(%product, %ukernel_key, %descriptor : !pdl.operation, !pdl.attribute, !pdl.attribute)
    %info = pdl.attribute = #iree_codegen.compilation_info<
      lowering_config = #iree_gpu.lowering_config<{workgroup = [$SIDE, $SIDE, 0]}>,
      translation_info = #iree_codegen.translation_info<pipeline = #iree_gpu.pipeline<TileAndFuse>
        workgroup_size = [256, 1, 1] subgroup_size = 64>>
    pdl.apply_native_rewrite "annotateOperation"(%product, %info_key, %info : !pdl.operation, !pdl.attribute, !pdl.attribute)
    %builtin_key = pdl.attribute = "rocm.builtin_name"
    %builtin = pdl.attribute = "$FILE"
    pdl.apply_native_rewrite "annotateOperation"(%product, %builtin_key, %builtin : !pdl.operation, !pdl.attribute, !pdl.attribute)
  }
}
