ml_program.global private @step(dense<[1, 10]> : tensor<2xi32>) : tensor<2xi32>
ml_program.global private mutable @total(dense<100> : tensor<2xi32>) : tensor<2xi32>
ml_program.global private mutable @history(dense<7> : tensor<1xi32>) : tensor<?xi32>

// The value that was loaded is not changed by the store.
// CALL: count --repeat=3 --expected_output="2xi32=102 120" --expected_output="2xi32=103 130"
func.func @count() -> (tensor<2xi32>, tensor<2xi32>) {
  %step = ml_program.global_load_const @step : tensor<2xi32>
  %old = ml_program.global_load @total : tensor<2xi32>
  %new = arith.addi %old, %step : tensor<2xi32>
  ml_program.global_store @total = %new : tensor<2xi32>
  return %old, %new : tensor<2xi32>, tensor<2xi32>
}

// CALL: append --input=1xi32=5 --repeat=2 --expected_output="3xi32=7 5 5"
func.func @append(%next: tensor<1xi32>) -> tensor<?xi32> {
  %old = ml_program.global_load @history : tensor<?xi32>
  %new = tensor.concat dim(0) %old, %next : (tensor<?xi32>, tensor<1xi32>) -> tensor<?xi32>
  ml_program.global_store @history = %new : tensor<?xi32>
  return %new : tensor<?xi32>
}
