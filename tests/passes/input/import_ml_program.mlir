// RUN: opt --iree-import-ml-program

ml_program.global private @weights(dense<4> : tensor<4xi32>) : tensor<4xi32>
ml_program.global private mutable @state(dense<0> : tensor<1xi32>) : tensor<?xi32>

func.func @swap(%new: tensor<?xi32>) -> (tensor<?xi32>, tensor<4xi32>) {
  %old = ml_program.global_load @state : tensor<?xi32>
  %weights = ml_program.global_load_const @weights : tensor<4xi32>
  ml_program.global_store @state = %new : tensor<?xi32>
  return %old, %weights : tensor<?xi32>, tensor<4xi32>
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
// }
