// Affine ops and maps, loops whose trips have no order, and gathers and scatters.

// CALL: indices --input=-7 --input=3 --expected_output="6xi64=2 -3 3 -2 1 -7"
func.func @indices(%a: i32, %b: i32) -> tensor<6xi64> {
  %i = arith.index_cast %a : i32 to index
  %n = arith.index_cast %b : i32 to index
  %0 = affine.apply affine_map<(i)[n] -> (i mod n)>(%i)[%n]
  %1 = affine.min affine_map<(i)[n] -> (i floordiv n, i ceildiv n)>(%i)[%n]
  %2 = affine.max affine_map<(i, n) -> (i, n, 0)>(%i, %n)
  %digits:3 = affine.delinearize_index %i into (2, %n) : index, index, index
  %3 = affine.linearize_index [%digits#0, %digits#1, %digits#2] by (9, 2, %n) : index
  %all = tensor.from_elements %0, %1, %2, %digits#0, %digits#1, %3 : tensor<6xindex>
  %wide = arith.index_cast %all : tensor<6xindex> to tensor<6xi64>
  return %wide : tensor<6xi64>
}

// The last tile is shorter.
// CALL: tiles --input="5xf32=1 2 3 4 5" --expected_output="5xf32=1 4 9 16 25"
// CALL: tiles --input="0xf32=" --expected_output="0xf32="
func.func @tiles(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %empty = tensor.empty(%n) : tensor<?xf32>
  %0 = scf.forall (%at) = (0) to (%n) step (2) shared_outs(%out = %empty) -> tensor<?xf32> {
    %size = affine.min affine_map<(at)[n] -> (2, n - at)>(%at)[%n]
    %tile = tensor.extract_slice %x[%at] [%size] [1] : tensor<?xf32> to tensor<?xf32>
    %squares = arith.mulf %tile, %tile : tensor<?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %squares into %out[%at] [%size] [1] : tensor<?xf32> into tensor<?xf32>
    }
  }
  return %0 : tensor<?xf32>
}

// CALL: two_writes --input="2x2xi32=1 2 3 4" --expected_output="2x4xi32=1 3 1 3 2 4 2 4"
func.func @two_writes(%x: tensor<2x2xi32>) -> tensor<2x4xi32> {
  %empty = tensor.empty() : tensor<2x4xi32>
  %0 = scf.forall (%i, %j) in (2, 2) shared_outs(%out = %empty) -> tensor<2x4xi32> {
    %one = tensor.extract_slice %x[%j, %i] [1, 1] [1, 1] : tensor<2x2xi32> to tensor<i32>
    %later = affine.apply affine_map<(j) -> (j + 2)>(%j)
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %out[%i, %j] [1, 1] [1, 1] : tensor<i32> into tensor<2x4xi32>
      tensor.parallel_insert_slice %one into %out[%i, %later] [1, 1] [1, 1] : tensor<i32> into tensor<2x4xi32>
    }
  } {mapping = [#gpu.block<y>, #gpu.block<x>]}
  return %0 : tensor<2x4xi32>
}

// CALL: sums --input="5xi32=1 2 3 4 5" --expected_output=15 --expected_output=6
func.func @sums(%x: tensor<?xi32>) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %all = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> i32 {
    %next = tensor.extract %x[%i] : tensor<?xi32>
    scf.reduce(%next : i32) {
    ^bb0(%lhs: i32, %rhs: i32):
      %sum = arith.addi %lhs, %rhs : i32
      scf.reduce.return %sum : i32
    }
  }
  %odd = affine.for %i = 1 to min affine_map<()[n] -> (n, 100)>()[%n] step 2 iter_args(%total = %zero) -> i32 {
    %next = tensor.extract %x[%i] : tensor<?xi32>
    %sum = arith.addi %total, %next : i32
    affine.yield %sum : i32
  }
  return %all, %odd : i32, i32
}

// Both maps name a loop twice, so their ends do not follow from those of their terms.
// CALL: maps --input="3xi32=1 2 3" --input="4xi32=1 10 100 1000" --input="4xi32=0" --expected_output="4xi32=1 200 20 3000"
// FAILS: "axis 0 of operand 0" maps --input="2xi32=1 2" --input="4xi32=1 10 100 1000" --input="4xi32=0"
// FAILS: "axis 0 of operand 2" maps --input="3xi32=1 2 3" --input="4xi32=1 10 100 1000" --input="3xi32=0"
func.func @maps(%a: tensor<?xi32>, %b: tensor<?xi32>, %out: tensor<?xi32>) -> tensor<?xi32> {
  %0 = linalg.generic {
    indexing_maps = [affine_map<(i) -> (i floordiv 2 + i mod 2)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i floordiv 2 + (i mod 2) * 2)>],
    iterator_types = ["parallel"]
  } ins(%a, %b : tensor<?xi32>, tensor<?xi32>) outs(%out : tensor<?xi32>) {
  ^bb0(%x: i32, %y: i32, %unused: i32):
    %product = arith.muli %x, %y : i32
    linalg.yield %product : i32
  } -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CALL: columns --input="2x3xi32=1 2 3 4 5 6" --input="2x1xi32=7 0" --expected_output="2x2xi32=3 6 1 4" --expected_output="2x3xi32=-1 2 3 -4 5 6"
func.func @columns(%x: tensor<2x3xi32>, %at: tensor<?x1xi32>) -> (tensor<?x2xi32>, tensor<2x3xi32>) {
  %0 = tensor.gather %x[%at] gather_dims([1]) : (tensor<2x3xi32>, tensor<?x1xi32>) -> tensor<?x2xi32>
  %doubled = arith.addi %0, %0 : tensor<?x2xi32>
  %negated = arith.subi %0, %doubled : tensor<?x2xi32>
  %indices = arith.index_cast %at : tensor<?x1xi32> to tensor<?x1xindex>
  %1 = tensor.scatter %negated into %x[%indices] scatter_dims([1]) unique : (tensor<?x2xi32>, tensor<2x3xi32>, tensor<?x1xindex>) -> tensor<2x3xi32>
  return %0, %1 : tensor<?x2xi32>, tensor<2x3xi32>
}
