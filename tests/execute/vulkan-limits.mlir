// COMPILE: --target=vulkan
// CALL: running_total --input=60000xi32=1 --expected_output=1xi32=60000
// FAILS: "65,535 loop trips" running_total --input=70000xi32=1
func.func @running_total(%x: tensor<?xi32>) -> tensor<1xi32> {
  %start = arith.constant dense<0> : tensor<i32>
  %0:2 = iree_linalg_ext.scan dimension(0) inclusive(true) ins(%x : tensor<?xi32>) outs(%x, %start : tensor<?xi32>, tensor<i32>) {
  ^bb0(%total: i32, %next: i32):
    %sum = arith.addi %total, %next : i32
    iree_linalg_ext.yield %sum : i32
  } -> tensor<?xi32>, tensor<i32>
  %total = tensor.expand_shape %0#1 [] output_shape [1] : tensor<i32> into tensor<1xi32>
  return %total : tensor<1xi32>
}

// The second has more rows than a device has workgroups along an axis.
// CALL: row_sums --input=1x200000xi32=3 --expected_output=1xi32=600000
// CALL: row_sums --input=65600x2xi32=3 --expected_output=65600xi32=6
func.func @row_sums(%x: tensor<?x?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %rows = tensor.dim %x, %c0 : tensor<?x?xi32>
  %zeros = tensor.splat %zero[%rows] : tensor<?xi32>
  %sums = linalg.reduce { arith.addi } ins(%x : tensor<?x?xi32>) outs(%zeros : tensor<?xi32>) dimensions = [1]
  return %sums : tensor<?xi32>
}

// Its indices are checked in 64 bits against a constant, which lavapipe gets wrong if that is done with signs.
// CALL: scatter --input="2x3x1xi32=1 2 3 4 5 6" --input="2x2xi32=2 -9 99 1" --input="2x2x1xi32=10 20 30 40" --expected_output="2x3x1xi32=1 2 10 4 40 6"
func.func @scatter(%x: tensor<?x3x1xi32>, %at: tensor<?x2xi32>, %new: tensor<?x2x1xi32>) -> tensor<?x3x1xi32> {
  %0 = tosa.scatter %x, %at, %new : (tensor<?x3x1xi32>, tensor<?x2xi32>, tensor<?x2x1xi32>) -> tensor<?x3x1xi32>
  return %0 : tensor<?x3x1xi32>
}
