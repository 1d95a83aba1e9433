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

// EXPECTED:
// module @labels attributes {transform.with_named_sequence} {
//   transform.named_sequence @label(%arg0: !transform.any_op {transform.readonly}, %arg1: !transform.any_param {transform.readonly}) {
//     transform.annotate %arg0 "label" = %arg1 : !transform.any_op, !transform.any_param
//     transform.yield
//   }
//   transform.named_sequence @matmul(%arg0: !transform.any_op) -> (!transform.any_op, !transform.any_param) {
//     transform.match.operation_name %arg0 ["linalg.matmul"] : !transform.any_op
//     transform.iree.match.has_no_lowering_config %arg0 : !transform.any_op
//     %0:4 = transform.iree.match.contraction %arg0, lhs_type = f32, rhs_type = f32, output_type = f32, indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>] : !transform.any_op -> !transform.param<i64>
//     transform.iree.match.dims_equal %0#0, [] : !transform.param<i64>
//     transform.iree.match.dims_equal %0#1, [-1] : !transform.param<i64>
//     transform.iree.match.dims_equal %0#2, [32] : !transform.param<i64>
//     %1 = transform.param.constant 6 : i64 -> !transform.param<i64>
//     transform.match.param.cmpi gt %0#3, %1 : !transform.param<i64>
//     %2 = transform.get_operand %arg0 [1] : (!transform.any_op) -> !transform.any_value
//     transform.iree.match.cast_compatible_type %2 = tensor<?x32xf32> : !transform.any_value
//     transform.iree.match.dim_is_multiple_of %2[1], 16 : !transform.any_value
//     transform.iree.match.dim_bounds %2[0], umin = 2, none : !transform.any_value
//     %3:2 = transform.iree.match.cast_compatible_dag_from_root %arg0 {
//     ^bb0(%arg0: tensor<?x?xf32>, %arg1: tensor<8x32xf32>, %arg2: tensor<?x32xf32>):
//       %0 = linalg.matmul ins(%arg0, %arg1 : tensor<?x?xf32>, tensor<8x32xf32>) outs(%arg2 : tensor<?x32xf32>) -> tensor<?x32xf32>
//     } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
//     %4 = transform.param.constant "matmul" -> !transform.any_param
//     transform.yield %arg0, %4 : !transform.any_op, !transform.any_param
//   }
//   transform.named_sequence @wider_matmul(%arg0: !transform.any_op) -> (!transform.any_op, !transform.any_param) {
//     %0:4 = transform.iree.match.contraction %arg0, lhs_type = f32, rhs_type = f32, output_type = f32 : !transform.any_op -> !transform.param<i64>
//     transform.iree.match.dims_equal %0#2, [64] : !transform.param<i64>
//     %1 = transform.param.constant "wider" -> !transform.any_param
//     transform.yield %arg0, %1 : !transform.any_op, !transform.any_param
//   }
//   transform.named_sequence @convolution(%arg0: !transform.any_op) -> (!transform.any_op, !transform.any_param) {
//     %0:8 = transform.iree.match.convolution %arg0, lhs_type = f32, rhs_type = f32, output_type = f32 : !transform.any_op -> !transform.param<i64>
//     transform.iree.match.dims_equal %0#1, [4] : !transform.param<i64>
//     transform.iree.match.dims_equal %0#2, [16] : !transform.param<i64>
//     transform.iree.match.dims_equal %0#3, [3] : !transform.param<i64>
//     transform.iree.match.dims_equal %0#4, [5] : !transform.param<i64>
//     transform.iree.match.dims_equal %0#6, [2] : !transform.param<i64>
//     transform.iree.match.dims_equal %0#7, [1] : !transform.param<i64>
//     transform.tilery.match.target %arg0 {architecture = "x86_64", vector_bytes = 16 : i64} : !transform.any_op
//     %1 = transform.param.constant "convolution" -> !transform.any_param
//     transform.yield %arg0, %1 : !transform.any_op, !transform.any_param
//   }
//   transform.named_sequence @negated(%arg0: !transform.any_op) -> (!transform.any_op, !transform.any_param) {
//     %0:2 = transform.iree.match.cast_compatible_dag_from_root %arg0 {
//     ^bb0(%arg0: tensor<?x?xf32>):
//       %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} outs(%arg0 : tensor<?x?xf32>) {
//       ^bb0(%arg1: f32):
//         %1 = arith.negf %arg1 : f32
//         linalg.yield %1 : f32
//       } -> tensor<?x?xf32>
//     } : (!transform.any_op) -> (!transform.any_value, !transform.any_value)
//     %1 = transform.get_parent_op %arg0 {isolated_from_above} : (!transform.any_op) -> !transform.any_op
//     transform.annotate %1 "negates" : !transform.any_op
//     %2 = transform.get_producer_of_operand %arg0[0] : (!transform.any_op) -> !transform.any_op
//     %3 = transform.get_result %2 [-1] : (!transform.any_op) -> !transform.any_value
//     %4 = transform.get_defining_op %3 : (!transform.any_value) -> !transform.any_op
//     %5 = transform.param.constant "negated" -> !transform.any_param
//     transform.yield %4, %5 : !transform.any_op, !transform.any_param
//   }
//   transform.named_sequence @main(%arg0: !transform.any_op {transform.consumed}) -> !transform.any_op attributes {iree_codegen.tuning_spec_entrypoint} {
//     %0 = transform.foreach_match in %arg0
//         @wider_matmul -> @label,
//         @matmul -> @label,
//         @convolution -> @label,
//         @negated -> @label : (!transform.any_op) -> !transform.any_op
//     transform.yield %0 : !transform.any_op
//   }
// }
