// RUN: opt --one-shot-bufferize="bufferize-function-boundaries test-analysis-only"

ml_program.global private mutable @state(dense<1> : tensor<4xi32>) : tensor<4xi32>

func.func @f(%t: tensor<4xi32>, %x: i32, %i: index) -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) {
  %first = tensor.insert %x into %t[%i] : tensor<4xi32>
  %last = linalg.fill ins(%x : i32) outs(%t : tensor<4xi32>) -> tensor<4xi32>
  %again = tensor.insert %x into %first[%i] : tensor<4xi32>
  %old = ml_program.global_load @state : tensor<4xi32>
  ml_program.global_store @state = %last : tensor<4xi32>
  return %first, %again, %old : tensor<4xi32>, tensor<4xi32>, tensor<4xi32>
}

// EXPECTED:
// module {
//   ml_program.global private mutable @state(dense<1> : tensor<4xi32>) : tensor<4xi32>
//   func.func @f(%arg0: tensor<4xi32>, %arg1: i32, %arg2: index) -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) {
//     %0 = tensor.insert %arg1 into %arg0[%arg2] {__inplace_operands_attr__ = ["none", "true", "none"]} : tensor<4xi32>
//     %1 = linalg.fill {__inplace_operands_attr__ = ["none", "false"]} ins(%arg1 : i32) outs(%arg0 : tensor<4xi32>) -> tensor<4xi32>
//     %2 = tensor.insert %arg1 into %0[%arg2] {__inplace_operands_attr__ = ["none", "false", "none"]} : tensor<4xi32>
//     %3 = ml_program.global_load @state : tensor<4xi32>
//     ml_program.global_store @state = %1 : tensor<4xi32> {__inplace_operands_attr__ = ["true"]}
//     return {__inplace_operands_attr__ = ["true", "true", "false"]} %0, %2, %3 : tensor<4xi32>, tensor<4xi32>, tensor<4xi32>
//   }
// }
