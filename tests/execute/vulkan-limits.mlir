// COMPILE: --target=vulkan
// CALL: running_total --input=70000xi32=1 --expected_output=1xi32=70000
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

// Differences cannot be regrouped, so one thread takes them all.
// CALL: running_difference --input=60000xi32=1 --expected_output=i32=-59998
// FAILS: "65,535 loop trips" running_difference --input=70000xi32=1 # on lavapipe
func.func @running_difference(%x: tensor<?xi32>) -> tensor<i32> {
  %start = arith.constant dense<0> : tensor<i32>
  %0:2 = iree_linalg_ext.scan dimension(0) inclusive(true) ins(%x : tensor<?xi32>) outs(%x, %start : tensor<?xi32>, tensor<i32>) {
  ^bb0(%total: i32, %next: i32):
    %rest = arith.subi %total, %next : i32
    iree_linalg_ext.yield %rest : i32
  } -> tensor<?xi32>, tensor<i32>
  return %0#1 : tensor<i32>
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

// Its indices are extended to 64 bits and compared with a constant, which Mesa 22 gets wrong after an `OpSConvert`.
// CALL: scatter --input="2x3x1xi32=1 2 3 4 5 6" --input="2x2xi32=2 -9 99 1" --input="2x2x1xi32=10 20 30 40" --expected_output="2x3x1xi32=1 2 10 4 40 6"
func.func @scatter(%x: tensor<?x3x1xi32>, %at: tensor<?x2xi32>, %new: tensor<?x2x1xi32>) -> tensor<?x3x1xi32> {
  %0 = tosa.scatter %x, %at, %new : (tensor<?x3x1xi32>, tensor<?x2xi32>, tensor<?x2x1xi32>) -> tensor<?x3x1xi32>
  return %0 : tensor<?x3x1xi32>
}

// Here only the driver finds the constant, when it unrolls the loop.
// CALL: bounds_exceeded --input="4xi32=-9 0 1 7" --expected_output="4xi32=0 0 1 3"
func.func @bounds_exceeded(%x: tensor<4xi32>) -> tensor<4xi32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : tensor<4xi32>) {
  ^bb0(%n: i32):
    %c0 = arith.constant 0 : i64
    %c1 = arith.constant 1 : i64
    %c3 = arith.constant 3 : i64
    %none = arith.constant 0 : i32
    %wide = arith.extsi %n : i32 to i64
    %count:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%so_far = %none, %bound = %c0) -> (i32, i64) : i64 {
      %exceeds = arith.cmpi sgt, %wide, %bound : i64
      %one = arith.extui %exceeds : i1 to i32
      %more = arith.addi %so_far, %one : i32
      %next = arith.addi %bound, %c1 : i64
      scf.yield %more, %next : i32, i64
    }
    linalg.yield %count#0 : i32
  } -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// Its 18 sizes and offsets are more than Vulkan's push constants hold.
// CALL: window --input="2x1x1x1x2x3xi32=1 2 3 4 5 6 7 8 9 10 11 12" --input=1 --input=0 --input=0 --input=0 --input=0 --input=1 --input=1 --input=1 --input=1 --input=1 --input=2 --input=2 --expected_output="1x1x1x1x2x2xi32=8 9 11 12"
func.func @window(%x: tensor<?x?x?x?x?x?xi32>, %a: index, %b: index, %c: index, %d: index, %e: index, %f: index,
    %g: index, %h: index, %i: index, %j: index, %k: index, %l: index) -> tensor<?x?x?x?x?x?xi32> {
  %0 = tensor.extract_slice %x[%a, %b, %c, %d, %e, %f] [%g, %h, %i, %j, %k, %l] [1, 1, 1, 1, 1, 1]
      : tensor<?x?x?x?x?x?xi32> to tensor<?x?x?x?x?x?xi32>
  return %0 : tensor<?x?x?x?x?x?xi32>
}
