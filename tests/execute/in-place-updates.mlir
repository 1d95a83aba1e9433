// Updates share bytes with what they update, which no other value may notice.

// CALL: old_value_survives --input="4xi32=1 2 3 4" --input="2xi32=8 9" --expected_output="4xi32=2 4 6 8" --expected_output="4xi32=2 8 9 8"
func.func @old_value_survives(%x: tensor<4xi32>, %part: tensor<2xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %twice = arith.addi %x, %x : tensor<4xi32>
  %updated = tensor.insert_slice %part into %twice[1] [2] [1] : tensor<2xi32> into tensor<4xi32>
  return %twice, %updated : tensor<4xi32>, tensor<4xi32>
}

// CALL: input_survives --input="4xi32=1 2 3 4" --input="2xi32=8 9" --expected_output="4xi32=7 7 0 0"
func.func @input_survives(%x: tensor<4xi32>, %part: tensor<2xi32>) -> tensor<4xi32> {
  %updated = tensor.insert_slice %part into %x[0] [2] [1] : tensor<2xi32> into tensor<4xi32>
  %change = arith.subi %updated, %x : tensor<4xi32>
  return %change : tensor<4xi32>
}

// CALL: two_updates_of_a_constant --input="2xi32=8 9" --expected_output="4xi32=8 9 3 4" --expected_output="4xi32=1 2 8 9"
func.func @two_updates_of_a_constant(%part: tensor<2xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %constant = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %front = tensor.insert_slice %part into %constant[0] [2] [1] : tensor<2xi32> into tensor<4xi32>
  %back = tensor.insert_slice %part into %constant[2] [2] [1] : tensor<2xi32> into tensor<4xi32>
  return %front, %back : tensor<4xi32>, tensor<4xi32>
}

// CALL: overlapping_shift --input="5xi32=1 2 3 4 5" --expected_output="5xi32=2 2 4 6 8"
func.func @overlapping_shift(%x: tensor<5xi32>) -> tensor<5xi32> {
  %twice = arith.addi %x, %x : tensor<5xi32>
  %front = tensor.extract_slice %twice[0] [4] [1] : tensor<5xi32> to tensor<4xi32>
  %shifted = tensor.insert_slice %front into %twice[1] [4] [1] : tensor<4xi32> into tensor<5xi32>
  return %shifted : tensor<5xi32>
}

// CALL: through_a_reshape --input="4xi32=1 2 3 4" --input="2xi32=8 9" --expected_output="2x2xi32=2 4 8 9" --expected_output="4xi32=2 4 6 8"
func.func @through_a_reshape(%x: tensor<4xi32>, %row: tensor<2xi32>) -> (tensor<2x2xi32>, tensor<4xi32>) {
  %twice = arith.addi %x, %x : tensor<4xi32>
  %square = flow.tensor.reshape %twice : tensor<4xi32> -> tensor<2x2xi32>
  %updated = tensor.insert_slice %row into %square[1, 0] [1, 2] [1, 1] : tensor<2xi32> into tensor<2x2xi32>
  return %updated, %twice : tensor<2x2xi32>, tensor<4xi32>
}

// CALL: repeated_results --input="2xi32=1 2" --expected_output="2xi32=1 2" --expected_output="2xi32=2 4" --expected_output="2xi32=2 4" --expected_output="2xi32=5 6"
func.func @repeated_results(%x: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) {
  %constant = arith.constant dense<[5, 6]> : tensor<2xi32>
  %twice = arith.addi %x, %x : tensor<2xi32>
  return %x, %twice, %twice, %constant : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>
}
