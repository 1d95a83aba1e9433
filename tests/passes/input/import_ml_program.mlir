// RUN: opt --iree-import-ml-program

ml_program.global private @weights(dense<4> : tensor<4xi32>) : tensor<4xi32>
ml_program.global private mutable @state(dense<0> : tensor<1xi32>) : tensor<?xi32>

func.func @swap(%new: tensor<?xi32>) -> (tensor<?xi32>, tensor<4xi32>) {
  %old = ml_program.global_load @state : tensor<?xi32>
  %weights = ml_program.global_load_const @weights : tensor<4xi32>
  ml_program.global_store @state = %new : tensor<?xi32>
  return %old, %weights : tensor<?xi32>, tensor<4xi32>
}

ml_program.global private @table(#ml_program.extern) : tensor<2xf32>
ml_program.global private mutable @sized(#ml_program.extern : tensor<4xi32>) : tensor<?xi32>
ml_program.global private @scale(#ml_program.extern<f32>) : f32

ml_program.subgraph @backwards(%go: !ml_program.token, %new: tensor<?xi32>) -> (tensor<?xi32>, !ml_program.token) {
  %stored = ml_program.global_store_graph @state = %new ordering(%loaded -> !ml_program.token) : tensor<?xi32>
  %old, %loaded = ml_program.global_load_graph @state ordering(%go -> !ml_program.token) : tensor<?xi32>
  ml_program.output %old, %stored : tensor<?xi32>, !ml_program.token
}

// EXPECTED:
// module {
//   util.global private @weights = dense<4> : tensor<4xi32>
//   util.global private mutable @state : tensor<?xi32>
//   util.initializer {
//     %cst = arith.constant dense<0> : tensor<1xi32>
//     %c1 = arith.constant 1 : index
//     %0 = flow.tensor.reshape %cst : tensor<1xi32> -> tensor<?xi32>{%c1}
//     util.global.store %0, @state : tensor<?xi32>
//     util.return
//   }
//   func.func @swap(%arg0: tensor<?xi32>) -> (tensor<?xi32>, tensor<4xi32>) {
//     %0 = util.global.load @state : tensor<?xi32>
//     %1 = util.global.load @weights : tensor<4xi32>
//     util.global.store %arg0, @state : tensor<?xi32>
//     return %0, %1 : tensor<?xi32>, tensor<4xi32>
//   }
//   util.global private @table = #flow.parameter.named<"table"> : tensor<2xf32>
//   util.global private mutable @sized : tensor<?xi32>
//   util.global private @sized__initial = #flow.parameter.named<"sized"> : tensor<4xi32>
//   util.initializer {
//     %0 = util.global.load @sized__initial : tensor<4xi32>
//     %c4 = arith.constant 4 : index
//     %1 = flow.tensor.reshape %0 : tensor<4xi32> -> tensor<?xi32>{%c4}
//     util.global.store %1, @sized : tensor<?xi32>
//     util.return
//   }
//   util.global private @scale : f32
//   util.global private @scale__initial = #flow.parameter.named<"scale"> : tensor<f32>
//   util.initializer {
//     %0 = util.global.load @scale__initial : tensor<f32>
//     %1 = tensor.extract %0[] : tensor<f32>
//     util.global.store %1, @scale : f32
//     util.return
//   }
//   func.func @backwards(%arg0: tensor<?xi32>) -> tensor<?xi32> {
//     %0 = util.global.load @state : tensor<?xi32>
//     util.global.store %arg0, @state : tensor<?xi32>
//     return %0 : tensor<?xi32>
//   }
// }
