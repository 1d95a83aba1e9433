// RUN: opt --transform-interpreter

func.func @ops(%a: tensor<4x8xf16>, %b: tensor<8x2xf16>, %c: tensor<4x2xf32>, %d: tensor<4xf32>, %e: tensor<2x4xf32>, %square: tensor<4x4xf32>) {
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf16>, tensor<8x2xf16>) outs(%c : tensor<4x2xf32>) -> tensor<4x2xf32>
  %1 = linalg.matmul ins(%c, %e : tensor<4x2xf32>, tensor<2x4xf32>) outs(%square : tensor<4x4xf32>) -> tensor<4x4xf32>
  %2 = linalg.reduce { arith.addf } ins(%0 : tensor<4x2xf32>) outs(%d : tensor<4xf32>) dimensions = [1]
  %3 = linalg.copy ins(%d : tensor<4xf32>) outs(%d : tensor<4xf32>) -> tensor<4xf32>
  %4 = linalg.add ins(%d, %d : tensor<4xf32>, tensor<4xf32>) outs(%d : tensor<4xf32>) -> tensor<4xf32>
  %5 = linalg.mul ins(%d, %d : tensor<4xf32>, tensor<4xf32>) outs(%d : tensor<4xf32>) -> tensor<4xf32>
  return
}

transform.named_sequence @product_of_halves(%op: !transform.any_op) -> (!transform.any_op, !transform.any_param) {
  %found = transform.match.structured failures(propagate) %op : (!transform.any_op) -> !transform.any_op {
  ^bb0(%it: !transform.any_op):
    transform.match.structured.body %it {contraction = ["arith.mulf", "arith.addf"]} : !transform.any_op
    %batch, %m, %n, %k = transform.match.structured.classify_contraction_dims %it : (!transform.any_op) -> (!transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>)
    transform.iree.match.dims_equal %n, [1] : !transform.param<i64>
    %lhs = transform.match.structured.input %it[0] {projected_permutation} : (!transform.any_op) -> !transform.any_value
    %bits = transform.match.structured.elemental_bitwidth %lhs : (!transform.any_value) -> !transform.param<i64>
    transform.iree.match.dims_equal %bits, [16] : !transform.param<i64>
    transform.match.structured.yield %it : !transform.any_op
  }
  %kind = transform.param.constant "product_of_halves" -> !transform.any_param
  transform.yield %found, %kind : !transform.any_op, !transform.any_param
}
transform.named_sequence @row_sum(%op: !transform.any_op) -> (!transform.any_op, !transform.any_param) {
  %two = transform.param.constant 2 : i64 -> !transform.param<i64>
  %found = transform.match.structured failures(propagate) %op : (!transform.any_op) -> !transform.any_op {
  ^bb0(%it: !transform.any_op):
    %rank = transform.match.structured.rank %it : (!transform.any_op) -> !transform.param<i64>
    transform.match.param.cmpi eq %rank, %two : !transform.param<i64>
    transform.match.structured.dim %it[except(-1)] {parallel} : !transform.any_op
    %length = transform.match.structured.dim %it[-1] {reduction} : (!transform.any_op) -> !transform.param<i64>
    transform.match.param.cmpi eq %length, %two : !transform.param<i64>
    transform.match.structured.body %it {reduction_position = 0} : !transform.any_op
    transform.match.structured.yield %it : !transform.any_op
  }
  %kind = transform.param.constant "row_sum" -> !transform.any_param
  transform.yield %found, %kind : !transform.any_op, !transform.any_param
}
transform.named_sequence @copy(%op: !transform.any_op) -> (!transform.any_op, !transform.any_param) {
  %found = transform.match.structured failures(propagate) %op : (!transform.any_op) -> !transform.any_op {
  ^bb0(%it: !transform.any_op):
    transform.match.structured.body %it {passthrough} : !transform.any_op
    %inits = transform.match.structured.num_inits %it : (!transform.any_op) -> !transform.param<i64>
    %inputs = transform.match.structured.num_inputs %it : (!transform.any_op) -> !transform.param<i64>
    transform.match.param.cmpi eq %inits, %inputs : !transform.param<i64>
    transform.match.structured.yield %it : !transform.any_op
  }
  %kind = transform.param.constant "copy" -> !transform.any_param
  transform.yield %found, %kind : !transform.any_op, !transform.any_param
}
transform.named_sequence @product_of_elements(%op: !transform.any_op) -> (!transform.any_op, !transform.any_param) {
  transform.iree.match.regions %op : !transform.any_op {
  ^bb0(%x: tensor<9xf32>):
    %0 = linalg.mul ins(%x, %x : tensor<9xf32>, tensor<9xf32>) outs(%x : tensor<9xf32>) -> tensor<9xf32>
  }
  %found = transform.match.structured failures(propagate) %op : (!transform.any_op) -> !transform.any_op {
  ^bb0(%it: !transform.any_op):
    transform.match.structured.body %it {elementwise} : !transform.any_op
    transform.match.structured.init %it[all] {permutation} : !transform.any_op
    transform.match.structured.yield %it : !transform.any_op
  }
  %kind = transform.param.constant "product_of_elements" -> !transform.any_param
  transform.yield %found, %kind : !transform.any_op, !transform.any_param
}
transform.named_sequence @mark(%op: !transform.any_op, %kind: !transform.any_param) {
  transform.annotate %op "kind" = %kind : !transform.any_op, !transform.any_param
  transform.yield
}
transform.named_sequence @__transform_main(%root: !transform.any_op) {
  %function = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
  %0 = transform.foreach_match in %function @product_of_halves -> @mark, @row_sum -> @mark, @copy -> @mark, @product_of_elements -> @mark
    : (!transform.any_op) -> !transform.any_op
  transform.yield
}

// EXPECTED:
// module {
//   func.func @ops(%arg0: tensor<4x8xf16>, %arg1: tensor<8x2xf16>, %arg2: tensor<4x2xf32>, %arg3: tensor<4xf32>, %arg4: tensor<2x4xf32>, %arg5: tensor<4x4xf32>) {
//     %0 = linalg.matmul {kind = "product_of_halves"} ins(%arg0, %arg1 : tensor<4x8xf16>, tensor<8x2xf16>) outs(%arg2 : tensor<4x2xf32>) -> tensor<4x2xf32>
//     %5 = linalg.matmul ins(%arg2, %arg4 : tensor<4x2xf32>, tensor<2x4xf32>) outs(%arg5 : tensor<4x4xf32>) -> tensor<4x4xf32>
//     %8 = linalg.reduce ins(%0 : tensor<4x2xf32>) outs(%arg3 : tensor<4xf32>) dimensions = [1] {kind = "row_sum"} (%arg12: f32, %arg13: f32) {
//       %9 = arith.addf %arg13, %arg12 : f32
//       linalg.yield %9 : f32
//     }
//     %10 = linalg.copy {kind = "copy"} ins(%arg3 : tensor<4xf32>) outs(%arg3 : tensor<4xf32>) -> tensor<4xf32>
//     %11 = linalg.add ins(%arg3, %arg3 : tensor<4xf32>, tensor<4xf32>) outs(%arg3 : tensor<4xf32>) -> tensor<4xf32>
//     %13 = linalg.mul {kind = "product_of_elements"} ins(%arg3, %arg3 : tensor<4xf32>, tensor<4xf32>) outs(%arg3 : tensor<4xf32>) -> tensor<4xf32>
//     return
//   }
//   transform.named_sequence @product_of_halves(%arg0: !transform.any_op) -> (!transform.any_op, !transform.any_param) {
//     %0 = transform.match.structured failures(propagate) %arg0 : (!transform.any_op) -> !transform.any_op {
//     ^bb0(%arg1: !transform.any_op):
//       transform.match.structured.body %arg1 {contraction = ["arith.mulf", "arith.addf"]} : !transform.any_op
//       %1:4 = transform.match.structured.classify_contraction_dims %arg1 : (!transform.any_op) -> (!transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>)
//       transform.iree.match.dims_equal %1#2, [1] : !transform.param<i64>
//       %2 = transform.match.structured.input %arg1[0] {projected_permutation} : (!transform.any_op) -> !transform.any_value
//       %3 = transform.match.structured.elemental_bitwidth %2 : (!transform.any_value) -> !transform.param<i64>
//       transform.iree.match.dims_equal %3, [16] : !transform.param<i64>
//       transform.match.structured.yield %arg1 : !transform.any_op
//     }
//     %4 = transform.param.constant "product_of_halves" -> !transform.any_param
//     transform.yield %0, %4 : !transform.any_op, !transform.any_param
//   }
//   transform.named_sequence @row_sum(%arg0: !transform.any_op) -> (!transform.any_op, !transform.any_param) {
//     %0 = transform.param.constant 2 : i64 -> !transform.param<i64>
//     %1 = transform.match.structured failures(propagate) %arg0 : (!transform.any_op) -> !transform.any_op {
//     ^bb0(%arg1: !transform.any_op):
//       %2 = transform.match.structured.rank %arg1 : (!transform.any_op) -> !transform.param<i64>
//       transform.match.param.cmpi eq %2, %0 : !transform.param<i64>
//       transform.match.structured.dim %arg1[except(-1)] {parallel} : !transform.any_op
//       %3 = transform.match.structured.dim %arg1[-1] {reduction} : (!transform.any_op) -> !transform.param<i64>
//       transform.match.param.cmpi eq %3, %0 : !transform.param<i64>
//       transform.match.structured.body %arg1 {reduction_position = 0 : i64} : !transform.any_op
//       transform.match.structured.yield %arg1 : !transform.any_op
//     }
//     %4 = transform.param.constant "row_sum" -> !transform.any_param
//     transform.yield %1, %4 : !transform.any_op, !transform.any_param
//   }
//   transform.named_sequence @copy(%arg0: !transform.any_op) -> (!transform.any_op, !transform.any_param) {
//     %0 = transform.match.structured failures(propagate) %arg0 : (!transform.any_op) -> !transform.any_op {
//     ^bb0(%arg1: !transform.any_op):
//       transform.match.structured.body %arg1 {passthrough} : !transform.any_op
//       %1 = transform.match.structured.num_inits %arg1 : (!transform.any_op) -> !transform.param<i64>
//       %2 = transform.match.structured.num_inputs %arg1 : (!transform.any_op) -> !transform.param<i64>
//       transform.match.param.cmpi eq %1, %2 : !transform.param<i64>
//       transform.match.structured.yield %arg1 : !transform.any_op
//     }
//     %3 = transform.param.constant "copy" -> !transform.any_param
//     transform.yield %0, %3 : !transform.any_op, !transform.any_param
//   }
//   transform.named_sequence @product_of_elements(%arg0: !transform.any_op) -> (!transform.any_op, !transform.any_param) {
//     transform.iree.match.regions %arg0 : !transform.any_op {
//     ^bb0(%arg0: tensor<9xf32>):
//       %0 = linalg.mul ins(%arg0, %arg0 : tensor<9xf32>, tensor<9xf32>) outs(%arg0 : tensor<9xf32>) -> tensor<9xf32>
//     }
//     %0 = transform.match.structured failures(propagate) %arg0 : (!transform.any_op) -> !transform.any_op {
//     ^bb0(%arg1: !transform.any_op):
//       transform.match.structured.body %arg1 {elementwise} : !transform.any_op
//       transform.match.structured.init %arg1[all] {permutation} : !transform.any_op
//       transform.match.structured.yield %arg1 : !transform.any_op
//     }
//     %1 = transform.param.constant "product_of_elements" -> !transform.any_param
//     transform.yield %0, %1 : !transform.any_op, !transform.any_param
//   }
//   transform.named_sequence @mark(%arg0: !transform.any_op, %arg1: !transform.any_param) {
//     transform.annotate %arg0 "kind" = %arg1 : !transform.any_op, !transform.any_param
//     transform.yield
//   }
//   transform.named_sequence @__transform_main(%arg0: !transform.any_op) {
//     %0 = transform.structured.match ops{["func.func"]} in %arg0 : (!transform.any_op) -> !transform.any_op
//     %1 = transform.foreach_match in %0
//         @product_of_halves -> @mark,
//         @row_sum -> @mark,
//         @copy -> @mark,
//         @product_of_elements -> @mark : (!transform.any_op) -> !transform.any_op
//     transform.yield
//   }
// }
