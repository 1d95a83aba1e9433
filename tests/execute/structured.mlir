// Rows 2 and -1 are out of range, and row 1 comes twice.
// CALL: add_rows --input="2x3xf32=1 2 3 4 5 6" --input="4xi32=1 2 -1 1" --input="4x3xf32=10 20 30 7 7 7 8 8 8 100 200 300" --expected_output="2x3xf32=1 2 3 114 225 336"
// CALL: add_rows --input="1x19xf32=1" --input="2xi32=0 0" --input="2x19xf32=3" --expected_output="1x19xf32=7"
// CALL: add_rows --input="2x3xf32=1" --input="0xi32=" --input="0x3xf32=" --expected_output="2x3xf32=1"
// CALL: add_rows --input="0x3xf32=" --input="1xi32=0" --input="1x3xf32=1" --expected_output="0x3xf32="
// CALL: add_rows --input="2x1xf32=1" --input="1xi32=0" --input="1x3xf32=1" --expected_output="2x1xf32=1"
// FAILS: "sizes differ" add_rows --input="2x3xf32=1" --input="2xi32=0" --input="1x3xf32=1"
func.func @add_rows(%x: tensor<?x?xf32>, %rows: tensor<?xi32>, %updates: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = iree_linalg_ext.scatter dimension_map = [0] unique_indices(false)
      ins(%updates, %rows : tensor<?x?xf32>, tensor<?xi32>) outs(%x : tensor<?x?xf32>) {
  ^bb0(%new: f32, %old: f32):
    %sum = arith.addf %old, %new : f32
    iree_linalg_ext.yield %sum : f32
  } -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// The updates are a part of the original, and the windows overlap them and each other.
// CALL: shift --input="5xi32=1 2 3 4 5" --input="3x1xi64=1 2 3" --expected_output="5xi32=1 1 1 2 3" --expected_output="5xi32=1 2 3 4 5"
func.func @shift(%x: tensor<5xi32>, %starts: tensor<3x1xi64>) -> (tensor<5xi32>, tensor<5xi32>) {
  %front = tensor.extract_slice %x[0] [3] [1] : tensor<5xi32> to tensor<3xi32>
  %empty = tensor.empty() : tensor<3x3xi32>
  %updates = linalg.broadcast ins(%front : tensor<3xi32>) outs(%empty : tensor<3x3xi32>) dimensions = [0]
  %0 = iree_linalg_ext.scatter dimension_map = [0] unique_indices(false)
      ins(%updates, %starts : tensor<3x3xi32>, tensor<3x1xi64>) outs(%x : tensor<5xi32>) {
  ^bb0(%new: i32, %old: i32):
    iree_linalg_ext.yield %new : i32
  } -> tensor<5xi32>
  return %0, %x : tensor<5xi32>, tensor<5xi32>
}

// CALL: sums_and_counts --input="3x2xi8=1 0 0 1 1 0" --input="3xi32=5 6 7" --expected_output="2x2xi32=0 12 6 0" --expected_output="2x2xi32=0 2 1 0"
func.func @sums_and_counts(%places: tensor<3x2xi8>, %values: tensor<3xi32>) -> (tensor<2x2xi32>, tensor<2x2xi32>) {
  %zeros = arith.constant dense<0> : tensor<2x2xi32>
  %ones = arith.constant dense<1> : tensor<3xi32>
  %0:2 = iree_linalg_ext.scatter dimension_map = [1, 0] unique_indices(false)
      ins(%values, %ones, %places : tensor<3xi32>, tensor<3xi32>, tensor<3x2xi8>)
      outs(%zeros, %zeros : tensor<2x2xi32>, tensor<2x2xi32>) {
  ^bb0(%value: i32, %one: i32, %sum: i32, %count: i32):
    %1 = arith.addi %sum, %value : i32
    %2 = arith.addi %count, %one : i32
    iree_linalg_ext.yield %1, %2 : i32, i32
  } -> tensor<2x2xi32>, tensor<2x2xi32>
  return %0#0, %0#1 : tensor<2x2xi32>, tensor<2x2xi32>
}

// CALL: sort_columns --input="7x1xf32=3 1 2 1 3 0 2" --input="7x1xi8=0 1 2 3 4 5 6" --expected_output="7x1xf32=0 1 1 2 2 3 3" --expected_output="7x1xi8=5 1 3 2 6 0 4"
// CALL: sort_columns --input="2x2xf32=2 1 1 2" --input="2x2xi8=0 1 2 3" --expected_output="2x2xf32=1 1 2 2" --expected_output="2x2xi8=2 1 0 3"
// CALL: sort_columns --input="0x2xf32=" --input="0x2xi8=" --expected_output="0x2xf32=" --expected_output="0x2xi8="
func.func @sort_columns(%keys: tensor<?x?xf32>, %tags: tensor<?x?xi8>) -> (tensor<?x?xf32>, tensor<?x?xi8>) {
  %0:2 = iree_linalg_ext.sort dimension(0) outs(%keys, %tags : tensor<?x?xf32>, tensor<?x?xi8>) {
  ^bb0(%a: f32, %b: f32, %c: i8, %d: i8):
    %less = arith.cmpf olt, %a, %b : f32
    iree_linalg_ext.yield %less : i1
  } -> tensor<?x?xf32>, tensor<?x?xi8>
  return %0#0, %0#1 : tensor<?x?xf32>, tensor<?x?xi8>
}

// CALL: largest --input="9xf32=1 5 3 5 9 0 5 7 5" --input=4 --expected_output="4xf32=9 7 5 5" --expected_output="4xi32=4 7 1 3"
// CALL: largest --input="3xf32=1 2 3" --input=3 --expected_output="3xf32=3 2 1" --expected_output="3xi32=2 1 0"
// CALL: largest --input="3xf32=1 2 3" --input=0 --expected_output="0xf32=" --expected_output="0xi32="
// FAILS: "more elements are wanted" largest --input="3xf32=1 2 3" --input=4
func.func @largest(%x: tensor<?xf32>, %count: i32) -> (tensor<?xf32>, tensor<?xi32>) {
  %k = arith.index_cast %count : i32 to index
  %values = tensor.empty(%k) : tensor<?xf32>
  %positions = tensor.empty(%k) : tensor<?xi32>
  %0:2 = iree_linalg_ext.topk_v2 dimension(0) is_sorted ins(%x : tensor<?xf32>)
      outs(%values, %positions : tensor<?xf32>, tensor<?xi32>) {
  ^bb0(%a: f32, %b: f32):
    %greater = arith.cmpf ogt, %a, %b : f32
    iree_linalg_ext.yield %greater : i1
  } -> tensor<?xf32>, tensor<?xi32>
  return %0#0, %0#1 : tensor<?xf32>, tensor<?xi32>
}

// CALL: sums_below --input="3x2xi32=1 2 3 4 5 6" --input="2xi32=10 20" --expected_output="3x2xi32=18 30 15 26 10 20" --expected_output="2xi32=18 30"
// CALL: sums_below --input="0x2xi32=" --input="2xi32=10 20" --expected_output="0x2xi32=" --expected_output="2xi32=10 20"
func.func @sums_below(%x: tensor<?x?xi32>, %starts: tensor<?xi32>) -> (tensor<?x?xi32>, tensor<?xi32>) {
  %0:2 = iree_linalg_ext.scan {reverse} dimension(0) inclusive(false) ins(%x : tensor<?x?xi32>)
      outs(%x, %starts : tensor<?x?xi32>, tensor<?xi32>) {
  ^bb0(%total: i32, %next: i32):
    %sum = arith.addi %total, %next : i32
    iree_linalg_ext.yield %sum : i32
  } -> tensor<?x?xi32>, tensor<?xi32>
  return %0#0, %0#1 : tensor<?x?xi32>, tensor<?xi32>
}

// A number rules out its multiples.
// CALL: primes --input="2x7xi32=2 3 4 5 6 7 11 3 6 4 8 5 7 11" --input="2xi32=99 4" --expected_output="2x4xi64=0 1 3 5 0 2 -1 -1"
func.func @primes(%numbers: tensor<2x?xi32>, %counts: tensor<2xi32>) -> tensor<2x4xi64> {
  %empty = tensor.empty() : tensor<2x4xi64>
  %zero = arith.constant 0 : i32
  %0 = tilery.suppress dimension(1) ins(%numbers, %counts : tensor<2x?xi32>, tensor<2xi32>) outs(%empty : tensor<2x4xi64>) {
  ^bb0(%kept: i32, %later: i32):
    %rest = arith.remsi %later, %kept : i32
    %divides = arith.cmpi eq, %rest, %zero : i32
    iree_linalg_ext.yield %divides : i1
  } -> tensor<2x4xi64>
  return %0 : tensor<2x4xi64>
}

// The same, evaluated when it is compiled.
// CALL: constant_primes --expected_output="4xi64=0 1 3 -1"
func.func @constant_primes() -> tensor<4xi64> {
  %numbers = arith.constant dense<[2, 3, 4, 5, 6, 7]> : tensor<6xi32>
  %count = arith.constant dense<5> : tensor<i32>
  %empty = tensor.empty() : tensor<4xi64>
  %zero = arith.constant 0 : i32
  %0 = tilery.suppress dimension(0) ins(%numbers, %count : tensor<6xi32>, tensor<i32>) outs(%empty : tensor<4xi64>) {
  ^bb0(%kept: i32, %later: i32):
    %rest = arith.remsi %later, %kept : i32
    %divides = arith.cmpi eq, %rest, %zero : i32
    iree_linalg_ext.yield %divides : i1
  } -> tensor<4xi64>
  return %0 : tensor<4xi64>
}

// CALL: add_to_scalar --input="i32=1" --input="3x0xi32=" --input="3xi32=2 3 4" --expected_output="i32=10"
func.func @add_to_scalar(%x: tensor<i32>, %places: tensor<3x0xi32>, %updates: tensor<3xi32>) -> tensor<i32> {
  %0 = iree_linalg_ext.scatter dimension_map = [] unique_indices(false)
      ins(%updates, %places : tensor<3xi32>, tensor<3x0xi32>) outs(%x : tensor<i32>) {
  ^bb0(%new: i32, %old: i32):
    %sum = arith.addi %old, %new : i32
    iree_linalg_ext.yield %sum : i32
  } -> tensor<i32>
  return %0 : tensor<i32>
}
