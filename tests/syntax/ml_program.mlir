// RUN: opt

ml_program.global private @weights(dense<4> : tensor<4xi32>) : tensor<4xi32>
ml_program.global private mutable @state : tensor<4xi32>

func.func @reset() -> tensor<4xi32> {
  %old = ml_program.global_load @state : tensor<4xi32>
  %weights = ml_program.global_load_const @weights : tensor<4xi32>
  ml_program.global_store @state = %weights : tensor<4xi32>
  return %old : tensor<4xi32>
}

// EXPECTED:
// module {
//   ml_program.global private @weights(dense<4> : tensor<4xi32>) : tensor<4xi32>
//   ml_program.global private mutable @state : tensor<4xi32>
//   func.func @reset() -> tensor<4xi32> {
//     %0 = ml_program.global_load @state : tensor<4xi32>
//     %1 = ml_program.global_load_const @weights : tensor<4xi32>
//     ml_program.global_store @state = %1 : tensor<4xi32>
//     return %0 : tensor<4xi32>
//   }
// }
