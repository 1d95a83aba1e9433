// State that is updated in place, and values that were read from it before.

util.global private mutable @cache = dense<[1, 2, 3, 4]> : tensor<4xi32>
util.global private mutable @log : tensor<?xi32>
util.global private mutable @zeros : tensor<2048xi32>
util.global private mutable @sevens = dense<7> : tensor<4099xi8>

// CALL: write_in_a_loop --input="1xi32=5" --input=3 --expected_output="4xi32=1 2 3 4" --expected_output="4xi32=5 5 5 4"
func.func @write_in_a_loop(%value: tensor<1xi32>, %count: i32) -> (tensor<4xi32>, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_cast %count : i32 to index
  %before = util.global.load @cache : tensor<4xi32>
  scf.for %i = %c0 to %n step %c1 {
    %old = util.global.load @cache : tensor<4xi32>
    %new = tensor.insert_slice %value into %old[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    util.global.store %new, @cache : tensor<4xi32>
  }
  %after = util.global.load @cache : tensor<4xi32>
  return %before, %after : tensor<4xi32>, tensor<4xi32>
}

// CALL: append --input="2xi32=1 2" --input=2 --expected_output="4xi32=1 2 1 2"
// CALL: append --input="2xi32=1 2" --input=0 --expected_output="0xi32="
func.func @append(%entry: tensor<2xi32>, %count: i32) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_cast %count : i32 to index
  scf.for %i = %c0 to %n step %c1 {
    %old = util.global.load @log : tensor<?xi32>
    %new = tensor.concat dim(0) %old, %entry : (tensor<?xi32>, tensor<2xi32>) -> tensor<?xi32>
    util.global.store %new, @log : tensor<?xi32>
  }
  %all = util.global.load @log : tensor<?xi32>
  return %all : tensor<?xi32>
}

// CALL: filled --input="1xi32=5" --expected_output="3xi32=0 5 0" --expected_output="3xi8=7 7 7"
func.func @filled(%value: tensor<1xi32>) -> (tensor<3xi32>, tensor<3xi8>) {
  %old = util.global.load @zeros : tensor<2048xi32>
  %new = tensor.insert_slice %value into %old[2046] [1] [1] : tensor<1xi32> into tensor<2048xi32>
  util.global.store %new, @zeros : tensor<2048xi32>
  %sevens = util.global.load @sevens : tensor<4099xi8>
  %a = tensor.extract_slice %new[2045] [3] [1] : tensor<2048xi32> to tensor<3xi32>
  %b = tensor.extract_slice %sevens[4096] [3] [1] : tensor<4099xi8> to tensor<3xi8>
  return %a, %b : tensor<3xi32>, tensor<3xi8>
}
