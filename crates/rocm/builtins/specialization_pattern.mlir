// In a variant for whole tiles, a product needs no masks and can have a microkernel.
pdl.pattern @$NAME : benefit(1) {
  %operands = pdl.operands
  %types = pdl.types
  %product = pdl.operation (%operands : !pdl.range<value>) -> (%types : !pdl.range<type>)

  %elements = pdl.attribute = [$FACTOR, $FACTOR, $SUM]
  %maps = pdl.attribute = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> ($RHS)>, affine_map<(m, n, k) -> (m, n)>]
  pdl.apply_native_constraint "matchContraction"(%product, %elements, %maps : !pdl.operation, !pdl.attribute, !pdl.attribute)

  %ranges_key = pdl.attribute = "iree_codegen.specialization_ranges"
  %info_key = pdl.attribute = "compilation_info"
  %config_key = pdl.attribute = "lowering_config"
  pdl.apply_native_constraint "hasAttr"(%product, %ranges_key : !pdl.operation, !pdl.attribute) is_negated = true
  pdl.apply_native_constraint "hasAttr"(%product, %info_key : !pdl.operation, !pdl.attribute) is_negated = true
  pdl.apply_native_constraint "hasAttr"(%product, %config_key : !pdl.operation, !pdl.attribute) is_negated = true
  pdl.apply_native_constraint "hostKnowsSizes"(%product : !pdl.operation)

  pdl.rewrite %product {
    %ranges = pdl.attribute = #util<int.assumption.multi_array[
      [<umin = 256, udiv = 128>, <umin = 256, udiv = 128>, <umin = 64, udiv = 64>],
      [<umin = 64, udiv = 64>, <umin = 64, udiv = 64>, <umin = 64, udiv = 64>]]>
    pdl.apply_native_rewrite "annotateOperation"(%product, %ranges_key, %ranges : !pdl.operation, !pdl.attribute, !pdl.attribute)
  }
}
