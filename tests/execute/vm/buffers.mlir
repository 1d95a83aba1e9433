// Tensors that the host passes around and reads, with no kernel.

// CALL: choose --input=1 --input="2xf32=1 2" --input="3xf32=3 4 5" --expected_output="2xf32=1 2"
// CALL: choose --input=0 --input="2xf32=1 2" --input="0xf32=" --expected_output="0xf32="
func.func @choose(%first: i1, %a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %result = arith.select %first, %a, %b : tensor<?xf32>
  return %result : tensor<?xf32>
}

// CALL: swap --input=3 --input="1xi8=1" --input="1xi8=2" --expected_output="1xi8=2" --expected_output="1xi8=1"
func.func @swap(%turns: index, %a: tensor<1xi8>, %b: tensor<1xi8>) -> (tensor<1xi8>, tensor<1xi8>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %x, %y = scf.for %turn = %zero to %turns step %one iter_args(%p = %a, %q = %b) -> (tensor<1xi8>, tensor<1xi8>) {
    scf.yield %q, %p : tensor<1xi8>, tensor<1xi8>
  }
  return %x, %y : tensor<1xi8>, tensor<1xi8>
}

// CALL: read --input=1 --input="2xi64=1 -5000000000" --input="2xi8=1 -3" --input="2xf16=1 0.25" --expected_output=-5000000000 --expected_output=-3 --expected_output=0.25
func.func @read(%i: index, %wide: tensor<2xi64>, %narrow: tensor<2xi8>, %half: tensor<2xf16>) -> (i64, i8, f16) {
  %a = tensor.extract %wide[%i] : tensor<2xi64>
  %b = tensor.extract %narrow[%i] : tensor<2xi8>
  %c = tensor.extract %half[%i] : tensor<2xf16>
  return %a, %b, %c : i64, i8, f16
}

// CALL: constants --expected_output="3xi32=1 2 3" --expected_output="2x2xf64=0.5 0.5 0.5 0.5"
func.func @constants() -> (tensor<3xi32>, tensor<2x2xf64>) {
  %list = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %splat = arith.constant dense<0.5> : tensor<2x2xf64>
  return %list, %splat : tensor<3xi32>, tensor<2x2xf64>
}

util.global private mutable @last = dense<[7, 8]> : tensor<2xi32>

// CALL: exchange --input="2xi32=1 2" --expected_output="2xi32=7 8"
// CALL: exchange --repeat=2 --input="2xi32=1 2" --expected_output="2xi32=1 2"
func.func @exchange(%new: tensor<2xi32>) -> tensor<2xi32> {
  %old = util.global.load @last : tensor<2xi32>
  util.global.store %new, @last : tensor<2xi32>
  return %old : tensor<2xi32>
}
