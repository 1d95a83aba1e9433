// RUN: opt

// passes/codegen/materialize_tuning_specs.mlir applies this spec. Each entry marks what it matches with a label.
module @labels attributes {transform.with_named_sequence} {
  transform.named_sequence @label(%op: !transform.any_op {transform.readonly}, %label: !transform.any_param {transform.readonly}) {
    transform.annotate %op "label" = %label : !transform.any_op, !transform.any_param
    transform.yield
  }

  // The weights are in panels and narrowed, yet match as the source had them.
  transform.named_sequence @matmul(%op: !transform.any_op) -> (!transform.any_op, !transform.any_param) {
    transform.match.operation_name %op ["linalg.matmul"] : !transform.any_op
    transform.iree.match.has_no_lowering_config %op : !transform.any_op
    %batch, %m, %n, %k = transform.iree.match.contraction %op, lhs_type = f32, rhs_type = f32, output_type = f32,
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      : !transform.any_op -> !transform.param<i64>
    transform.iree.match.dims_equal %batch, [] : !transform.param<i64>
    transform.iree.match.dims_equal %m, [-1] : !transform.param<i64>
    transform.iree.match.dims_equal %n, [32] : !transform.param<i64>
    %six = transform.param.constant 6 : i64 -> !transform.param<i64>
    transform.match.param.cmpi gt %k, %six : !transform.param<i64>
    %weights = transform.get_operand %op[1] : (!transform.any_op) -> !transform.any_value
    transform.iree.match.cast_compatible_type %weights = tensor<?x32xf32> : !transform.any_value
    transform.iree.match.dim_is_multiple_of %weights[1], 16 : !transform.any_value
    transform.iree.match.dim_bounds %weights[0], umin = 2, none : !transform.any_value
    %ins, %outs = transform.iree.match.cast_compatible_dag_from_root %op {
    ^bb0(%lhs: tensor<?x?xf32>, %rhs: tensor<8x32xf32>, %init: tensor<?x32xf32>):
      %0 = linalg.matmul ins(%lhs, %rhs : tensor<?x?xf32>, tensor<8x32xf32>) outs(%init : tensor<?x32xf32>) -> tensor<?x32xf32>
    } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
    %label = transform.param.constant "matmul" -> !transform.any_param
    transform.yield %op, %label : !transform.any_op, !transform.any_param
  }

  transform.named_sequence @wider_matmul(%op: !transform.any_op) -> (!transform.any_op, !transform.any_param) {
    %batch, %m, %n, %k = transform.iree.match.contraction %op, lhs_type = f32, rhs_type = f32, output_type = f32
      : !transform.any_op -> !transform.param<i64>
    transform.iree.match.dims_equal %n, [64] : !transform.param<i64>
    %label = transform.param.constant "wider" -> !transform.any_param
    transform.yield %op, %label : !transform.any_op, !transform.any_param
  }

  transform.named_sequence @convolution(%op: !transform.any_op) -> (!transform.any_op, !transform.any_param) {
    %batch, %image, %outputs, %filter, %inputs, %depth, %strides, %dilations = transform.iree.match.convolution %op,
      lhs_type = f32, rhs_type = f32, output_type = f32 : !transform.any_op -> !transform.param<i64>
    transform.iree.match.dims_equal %image, [4] : !transform.param<i64>
    transform.iree.match.dims_equal %outputs, [16] : !transform.param<i64>
    transform.iree.match.dims_equal %filter, [3] : !transform.param<i64>
    transform.iree.match.dims_equal %inputs, [5] : !transform.param<i64>
    transform.iree.match.dims_equal %strides, [2] : !transform.param<i64>
    transform.iree.match.dims_equal %dilations, [1] : !transform.param<i64>
    transform.tilery.match.target %op {architecture = "x86_64", vector_bytes = 16} : !transform.any_op
    %label = transform.param.constant "convolution" -> !transform.any_param
    transform.yield %op, %label : !transform.any_op, !transform.any_param
  }

  // Only the op that negates matches, and the label goes to the op that gives its input.
  transform.named_sequence @negated(%op: !transform.any_op) -> (!transform.any_op, !transform.any_param) {
    %ins, %outs = transform.iree.match.cast_compatible_dag_from_root %op {
    ^bb0(%in: tensor<?x?xf32>):
      %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%in : tensor<?x?xf32>) {
      ^bb0(%a: f32):
        %b = arith.negf %a : f32
        linalg.yield %b : f32
      } -> tensor<?x?xf32>
    } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
    %function = transform.get_parent_op %op {isolated_from_above} : (!transform.any_op) -> !transform.any_op
    transform.annotate %function "negates" : !transform.any_op
    %producer = transform.get_producer_of_operand %op[0] : (!transform.any_op) -> !transform.any_op
    %value = transform.get_result %producer[-1] : (!transform.any_op) -> !transform.any_value
    %same = transform.get_defining_op %value : (!transform.any_value) -> !transform.any_op
    %label = transform.param.constant "negated" -> !transform.any_param
    transform.yield %same, %label : !transform.any_op, !transform.any_param
  }

  transform.named_sequence @main(%kernel: !transform.any_op {transform.consumed}) -> !transform.any_op
      attributes {iree_codegen.tuning_spec_entrypoint} {
    %0 = transform.foreach_match in %kernel
        @wider_matmul -> @label, @matmul -> @label, @convolution -> @label, @negated -> @label
        : (!transform.any_op) -> !transform.any_op
    transform.yield %0 : !transform.any_op
  }
}
