// COMPILE:
// COMPILE: --disable-pass=iree-flow-replicate-globals-per-affinity
// COMPILE: --enable-pass=iree-flow-replicate-globals-per-affinity=use-transfers
// PARAMETERS: "w=2xf32=5 7"
util.global private @a = #hal.device.target<"local"> : !hal.device
util.global private @b = #hal.device.target<"local"> : !hal.device
util.global private @weights = #flow.parameter.named<"w"> : tensor<2xf32>
util.global private mutable @total {stream.affinity = #hal.device.affinity<@b>} = dense<1.0> : tensor<2xf32>

// CALL: there_and_back --input="3xf32=1 2 3" --expected_output="3xf32=5 18 39"
// CALL: there_and_back --device=local-sync --device=local-task --input="0xf32=" --expected_output="0xf32=" # on a CPU
func.func @there_and_back(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %twice = arith.addf %x, %x : tensor<?xf32>
  %there = flow.tensor.transfer %twice : tensor<?xf32>{%n} to #hal.device.affinity<@b>
  %square = arith.mulf %there, %there : tensor<?xf32>
  %done = flow.tensor.barrier %square : tensor<?xf32>{%n} on #hal.device.affinity<@b>
  %back = flow.tensor.transfer %done : tensor<?xf32>{%n} to #hal.device.affinity<@a>
  %sum = arith.addf %back, %x : tensor<?xf32>
  return %sum : tensor<?xf32>
}

// CALL: weights_on_both --input="2xf32=1 2" --expected_output="2xf32=15 42" --expected_output="2xf32=9 13"
func.func @weights_on_both(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %weights = util.global.load @weights : tensor<2xf32>
  %bias = arith.constant dense<[3.0, 4.0]> : tensor<2xf32>
  %0 = arith.mulf %x, %weights : tensor<2xf32>
  %1 = arith.addf %0, %0 : tensor<2xf32>
  %product = arith.addf %1, %0 : tensor<2xf32>
  %there = flow.tensor.transfer %x : tensor<2xf32> to #hal.device.promise<@b>
  %2 = arith.addf %there, %weights : tensor<2xf32>
  %sum = arith.addf %2, %bias : tensor<2xf32>
  return %product, %sum : tensor<2xf32>, tensor<2xf32>
}

// CALL: accumulate --input="2xf32=1 2" --repeat=3 --expected_output="2xf32=4 7"
func.func @accumulate(%x: tensor<2xf32>) -> tensor<2xf32> {
  %total = util.global.load @total : tensor<2xf32>
  %sum = arith.addf %x, %total : tensor<2xf32>
  util.global.store %sum, @total : tensor<2xf32>
  return %sum : tensor<2xf32>
}

// CALL: back_and_forth --input="2xi32=1 2" --input=3 --expected_output="2xi32=64 1024"
func.func @back_and_forth(%x: tensor<2xi32>, %trips: i32) -> tensor<2xi32> {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %last = scf.for %trip = %c0 to %trips step %c1 iter_args(%value = %x) -> tensor<2xi32> : i32 {
    %0 = arith.addi %value, %value {stream.affinity = #hal.device.affinity<@a>} : tensor<2xi32>
    %1 = arith.muli %0, %x {stream.affinity = #hal.device.affinity<@b>} : tensor<2xi32>
    %2 = arith.addi %1, %1 {stream.affinity = #hal.device.promise<@c>} : tensor<2xi32>
    scf.yield %2 : tensor<2xi32>
  }
  return %last : tensor<2xi32>
}

// An update of what was transferred leaves the original as it is.
// CALL: update --input="2xf32=1 2" --expected_output="2xf32=2 4" --expected_output="2xf32=9 4"
func.func @update(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %nine = arith.constant dense<9.0> : tensor<1xf32>
  %twice = arith.addf %x, %x : tensor<2xf32>
  %same = flow.tensor.transfer %twice : tensor<2xf32> to #hal.device.affinity<@a>
  %updated = tensor.insert_slice %nine into %same[0] [1] [1] : tensor<1xf32> into tensor<2xf32>
  return %twice, %updated : tensor<2xf32>, tensor<2xf32>
}

// CALL: other_types --input="2xui8=200 1" --input="2xf32=1 2" --expected_output="2xui8=200 1" --expected_output="2xf32=2 4"
func.func @other_types(%bytes: tensor<2xui8> {iree.abi.affinity = #hal.device.promise<@c>}, %x: tensor<2xf32>)
    -> (tensor<2xui8> {iree.abi.affinity = #hal.device.affinity<@b>}, tensor<2xf32>) {
  %twice = arith.addf %x, %x : tensor<2xf32>
  %both = stablehlo.complex %x, %twice : tensor<2xcomplex<f32>>
  %there = flow.tensor.transfer %both : tensor<2xcomplex<f32>> to #hal.device.affinity<@b>
  %imaginary = stablehlo.imag %there : (tensor<2xcomplex<f32>>) -> tensor<2xf32>
  return %bytes, %imaginary : tensor<2xui8>, tensor<2xf32>
}
