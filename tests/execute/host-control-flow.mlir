// Tensors that pass through loops, conditions and calls.

// CALL: fill_rows --input="2xi32=1 2" --input=3 --expected_output="3x2xi32=1 2 2 4 4 8"
// CALL: fill_rows --input="2xi32=1 2" --input=0 --expected_output="0x2xi32="
func.func @fill_rows(%first: tensor<2xi32>, %count: i32) -> tensor<?x2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_cast %count : i32 to index
  %empty = tensor.empty(%n) : tensor<?x2xi32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%rows = %empty, %row = %first) -> (tensor<?x2xi32>, tensor<2xi32>) {
    %more = tensor.insert_slice %row into %rows[%i, 0] [1, 2] [1, 1] : tensor<2xi32> into tensor<?x2xi32>
    %next = arith.addi %row, %row : tensor<2xi32>
    scf.yield %more, %next : tensor<?x2xi32>, tensor<2xi32>
  }
  return %r#0 : tensor<?x2xi32>
}

// Both carried values start as the same tensor, and change places in each round.
// CALL: swap --input="2xi32=1 2" --input=3 --expected_output="2xi32=1 1" --expected_output="2xi32=1 1"
// CALL: swap --input="2xi32=1 2" --input=1 --expected_output="2xi32=1 2" --expected_output="2xi32=1 1"
func.func @swap(%x: tensor<2xi32>, %count: i32) -> (tensor<2xi32>, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.index_cast %count : i32 to index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %x) -> (tensor<2xi32>, tensor<2xi32>) {
    %head = tensor.extract_slice %b[0] [1] [1] : tensor<2xi32> to tensor<1xi32>
    %updated = tensor.insert_slice %head into %a[1] [1] [1] : tensor<1xi32> into tensor<2xi32>
    scf.yield %b, %updated : tensor<2xi32>, tensor<2xi32>
  }
  return %r#0, %r#1 : tensor<2xi32>, tensor<2xi32>
}

// CALL: double_until --input="2xi32=3 1" --input=20 --expected_output="2xi32=24 8"
// CALL: double_until --input="2xi32=3 1" --input=2 --expected_output="2xi32=3 1"
func.func @double_until(%x: tensor<2xi32>, %limit: i32) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %last = scf.while (%now = %x) : (tensor<2xi32>) -> tensor<2xi32> {
    %head = tensor.extract %now[%c0] : tensor<2xi32>
    %small = arith.cmpi slt, %head, %limit : i32
    scf.condition(%small) %now : tensor<2xi32>
  } do {
  ^bb0(%now: tensor<2xi32>):
    %twice = arith.addi %now, %now : tensor<2xi32>
    scf.yield %twice : tensor<2xi32>
  }
  return %last : tensor<2xi32>
}

// CALL: either_size --input="1xi32=7" --input="3xi32=1 2 3" --input=1 --expected_output="1xi32=14"
// CALL: either_size --input="1xi32=7" --input="3xi32=1 2 3" --input=0 --expected_output="3xi32=1 2 3"
func.func @either_size(%a: tensor<?xi32>, %b: tensor<?xi32>, %which: i32) -> tensor<?xi32> {
  %first = arith.trunci %which : i32 to i1
  %chosen = scf.if %first -> tensor<?xi32> {
    %twice = arith.addi %a, %a : tensor<?xi32>
    scf.yield %twice : tensor<?xi32>
  } else {
    scf.yield %b : tensor<?xi32>
  }
  return %chosen : tensor<?xi32>
}

// CALL: repeat --input="2xi32=1 2" --input=2 --expected_output="8xi32=1 2 1 2 1 2 1 2"
// CALL: repeat --input="0xi32=" --input=2 --expected_output="0xi32="
func.func @repeat(%x: tensor<?xi32>, %depth: i32) -> tensor<?xi32> {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %done = arith.cmpi eq, %depth, %zero : i32
  cf.cond_br %done, ^leaf, ^deeper
^leaf:
  return %x : tensor<?xi32>
^deeper:
  %less = arith.subi %depth, %one : i32
  %half = func.call @repeat(%x, %less) : (tensor<?xi32>, i32) -> tensor<?xi32>
  %both = tensor.concat dim(0) %half, %half : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  return %both : tensor<?xi32>
}

// CALL: element --input="2x2xi64=1 2 3 5000000000" --input=1 --expected_output=5
// FAILS: "the index is outside" element --input="2x2xi64=1 2 3 4" --input=2
// FAILS: "the index is outside" element --input="2x2xi64=1 2 3 4" --input=-1
func.func @element(%x: tensor<?x?xi64>, %at: i32) -> i32 {
  %i = arith.index_cast %at : i32 to index
  %value = tensor.extract %x[%i, %i] : tensor<?x?xi64>
  %billion = arith.constant 1000000000 : i64
  %billions = arith.divsi %value, %billion : i64
  %y = arith.trunci %billions : i64 to i32
  return %y : i32
}
