// The second append learns its number of rows from the result of the first.
ml_program.global private mutable @list(dense<[5, 6]> : tensor<2xi32>) : tensor<?xi32>

// CALL: main --input="3xi32=2 1 3" --expected_output="8xi32=5 6 2 1 3 2 1 3"
// CALL: main --input="2xi32=7 1" --repeat=2 --expected_output="8xi32=5 6 7 1 7 7 1 7"
func.func @main(%rows: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %old = ml_program.global_load @list : tensor<?xi32>
  %once = tensor.concat dim(0) %old, %rows : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %length = tensor.dim %once, %c0 : tensor<?xi32>
  %end = arith.subi %length, %c1 : index
  %last = tensor.extract %once[%end] : tensor<?xi32>
  %count = arith.index_cast %last : i32 to index
  %more = tensor.extract_slice %rows[0] [%count] [1] : tensor<?xi32> to tensor<?xi32>
  %twice = tensor.concat dim(0) %once, %more : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  ml_program.global_store @list = %twice : tensor<?xi32>
  return %twice : tensor<?xi32>
}
