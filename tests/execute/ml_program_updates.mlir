// Updates of a part of a global. The compiler's tests also check that they happen in place.

ml_program.global private mutable @table(dense<1> : tensor<4096x2xi32>) : tensor<4096x2xi32>
ml_program.global private mutable @calls : i32
ml_program.global private mutable @log(dense<[1, 2, 3, 4]> : tensor<4xi32>) : tensor<?xi32>

ml_program.func @state() -> (tensor<4096x2xi32>, i32) {
  %table = ml_program.global_load @table : tensor<4096x2xi32>
  %calls = ml_program.global_load @calls : i32
  ml_program.return %table, %calls : tensor<4096x2xi32>, i32
}

ml_program.func private @count() {
  %one = arith.constant 1 : i32
  %old = ml_program.global_load @calls : i32
  %new = arith.addi %old, %one : i32
  ml_program.global_store @calls = %new : i32
  ml_program.return
}

ml_program.func private @row(%at: index) -> tensor<1x2xi32> {
  %table = ml_program.global_load @table : tensor<4096x2xi32>
  %row = tensor.extract_slice %table[%at, 0] [1, 2] [1, 1] : tensor<4096x2xi32> to tensor<1x2xi32>
  ml_program.return %row : tensor<1x2xi32>
}

ml_program.func private @add_to_row(%step: tensor<1x2xi32>, %at: index) {
  %old = ml_program.global_load @table : tensor<4096x2xi32>
  %row = tensor.extract_slice %old[%at, 0] [1, 2] [1, 1] : tensor<4096x2xi32> to tensor<1x2xi32>
  %sum = arith.addi %row, %step : tensor<1x2xi32>
  %new = tensor.insert_slice %sum into %old[%at, 0] [1, 2] [1, 1] : tensor<1x2xi32> into tensor<4096x2xi32>
  ml_program.global_store @table = %new : tensor<4096x2xi32>
  ml_program.return
}

// CALL: slice --input="1x2xi32=1 2" --input=i32=7 --repeat=3 --expected_output="1x2xi32=4 7"
ml_program.func @slice(%step: tensor<1x2xi32>, %position: i32) -> tensor<1x2xi32> {
  %at = arith.index_cast %position : i32 to index
  func.call @add_to_row(%step, %at) : (tensor<1x2xi32>, index) -> ()
  %row = func.call @row(%at) : (index) -> tensor<1x2xi32>
  ml_program.return %row : tensor<1x2xi32>
}

// CALL: element --input=i32=5 --repeat=2 --expected_output=i32=11
ml_program.func @element(%step: i32) -> i32 {
  %at = arith.constant 1 : index
  %old = ml_program.global_load @table : tensor<4096x2xi32>
  %element = tensor.extract %old[%at, %at] : tensor<4096x2xi32>
  %sum = arith.addi %element, %step : i32
  %new = tensor.insert %sum into %old[%at, %at] : tensor<4096x2xi32>
  ml_program.global_store @table = %new : tensor<4096x2xi32>
  %stored = tensor.extract %new[%at, %at] : tensor<4096x2xi32>
  ml_program.return %stored : i32
}

// CALL: dynamic_update_slice --input="1x2xi32=1 2" --input=i32=9 --repeat=2 --expected_output="1x2xi32=3 5"
ml_program.func @dynamic_update_slice(%step: tensor<1x2xi32>, %at: tensor<i32>) -> tensor<1x2xi32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %old = ml_program.global_load @table : tensor<4096x2xi32>
  %row = stablehlo.dynamic_slice %old, %at, %zero, sizes = [1, 2] : (tensor<4096x2xi32>, tensor<i32>, tensor<i32>) -> tensor<1x2xi32>
  %sum = stablehlo.add %row, %step : tensor<1x2xi32>
  %new = stablehlo.dynamic_update_slice %old, %sum, %at, %zero : (tensor<4096x2xi32>, tensor<1x2xi32>, tensor<i32>, tensor<i32>) -> tensor<4096x2xi32>
  ml_program.global_store @table = %new : tensor<4096x2xi32>
  ml_program.return %sum : tensor<1x2xi32>
}

// CALL: scatter --input="2x2xi32=1 2 3 4" --input="2x1xi32=6 6" --repeat=2 --expected_output="1x2xi32=9 13"
ml_program.func @scatter(%steps: tensor<2x2xi32>, %rows: tensor<2x1xi32>) -> tensor<1x2xi32> {
  %old = ml_program.global_load @table : tensor<4096x2xi32>
  %new = "stablehlo.scatter"(%old, %rows, %steps) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %sum = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %sum : tensor<i32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0],
      scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}
      : (tensor<4096x2xi32>, tensor<2x1xi32>, tensor<2x2xi32>) -> tensor<4096x2xi32>
  ml_program.global_store @table = %new : tensor<4096x2xi32>
  %row = tensor.extract_slice %new[6, 0] [1, 2] [1, 1] : tensor<4096x2xi32> to tensor<1x2xi32>
  ml_program.return %row : tensor<1x2xi32>
}

// CALL: old_row --input="1x2xi32=8 9" --input=i32=3 --expected_output="1x2xi32=1 1"
// CALL: old_row --input="1x2xi32=8 9" --input=i32=3 --repeat=2 --expected_output="1x2xi32=8 9"
ml_program.func @old_row(%row: tensor<1x2xi32>, %position: i32) -> tensor<1x2xi32> {
  %at = arith.index_cast %position : i32 to index
  %old = ml_program.global_load @table : tensor<4096x2xi32>
  %new = tensor.insert_slice %row into %old[%at, 0] [1, 2] [1, 1] : tensor<1x2xi32> into tensor<4096x2xi32>
  ml_program.global_store @table = %new : tensor<4096x2xi32>
  %replaced = tensor.extract_slice %old[%at, 0] [1, 2] [1, 1] : tensor<4096x2xi32> to tensor<1x2xi32>
  ml_program.return %replaced : tensor<1x2xi32>
}

// CALL: change --input="1x2xi32=8 9" --input=i32=3 --input=i32=3 --expected_output="1x2xi32=7 8"
ml_program.func @change(%row: tensor<1x2xi32>, %position: i32, %watched: i32) -> tensor<1x2xi32> {
  %at = arith.index_cast %position : i32 to index
  %other = arith.index_cast %watched : i32 to index
  %before = func.call @row(%other) : (index) -> tensor<1x2xi32>
  %old = ml_program.global_load @table : tensor<4096x2xi32>
  %new = tensor.insert_slice %row into %old[%at, 0] [1, 2] [1, 1] : tensor<1x2xi32> into tensor<4096x2xi32>
  ml_program.global_store @table = %new : tensor<4096x2xi32>
  %after = func.call @row(%other) : (index) -> tensor<1x2xi32>
  %change = arith.subi %after, %before : tensor<1x2xi32>
  ml_program.return %change : tensor<1x2xi32>
}

// CALL: in_a_loop --input="2x2xi32=1 2 3 4" --input=i32=4094 --repeat=2 --expected_output="1x2xi32=3 5"
// FAILS: "slice" in_a_loop --input="2x2xi32=1 2 3 4" --input=i32=4095
ml_program.func @in_a_loop(%steps: tensor<?x2xi32>, %position: i32) -> tensor<1x2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = arith.index_cast %position : i32 to index
  %count = tensor.dim %steps, %c0 : tensor<?x2xi32>
  scf.for %i = %c0 to %count step %c1 {
    %at = arith.addi %first, %i : index
    %step = tensor.extract_slice %steps[%i, 0] [1, 2] [1, 1] : tensor<?x2xi32> to tensor<1x2xi32>
    func.call @add_to_row(%step, %at) : (tensor<1x2xi32>, index) -> ()
    func.call @count() : () -> ()
  }
  %row = func.call @row(%first) : (index) -> tensor<1x2xi32>
  ml_program.return %row : tensor<1x2xi32>
}

// CALL: carried --input="1x2xi32=4 5" --input=i32=3 --expected_output="1x2xi32=4 5"
ml_program.func @carried(%row: tensor<1x2xi32>, %trips: tensor<i32>) -> tensor<1x2xi32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %old = ml_program.global_load @table : tensor<4096x2xi32>
  %end, %new = stablehlo.while(%i = %zero, %table = %old) : tensor<i32>, tensor<4096x2xi32>
  cond {
    %more = stablehlo.compare LT, %i, %trips : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = stablehlo.add %i, %one : tensor<i32>
    %updated = stablehlo.dynamic_update_slice %table, %row, %i, %zero : (tensor<4096x2xi32>, tensor<1x2xi32>, tensor<i32>, tensor<i32>) -> tensor<4096x2xi32>
    stablehlo.return %next, %updated : tensor<i32>, tensor<4096x2xi32>
  }
  ml_program.global_store @table = %new : tensor<4096x2xi32>
  %last = tensor.extract_slice %new[2, 0] [1, 2] [1, 1] : tensor<4096x2xi32> to tensor<1x2xi32>
  ml_program.return %last : tensor<1x2xi32>
}

// CALL: carried_with_checks --input=i32=6 --expected_output=i32=6
ml_program.func @carried_with_checks(%position: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %first = arith.index_cast %position : i32 to index
  %end = arith.addi %first, %c3 : index
  %old = ml_program.global_load @table : tensor<4096x2xi32>
  %new = scf.for %i = %first to %end step %c1 iter_args(%table = %old) -> tensor<4096x2xi32> {
    %updated = tensor.insert %position into %table[%i, %c0] : tensor<4096x2xi32>
    scf.yield %updated : tensor<4096x2xi32>
  }
  ml_program.global_store @table = %new : tensor<4096x2xi32>
  %element = tensor.extract %new[%first, %c0] : tensor<4096x2xi32>
  ml_program.return %element : i32
}

// The branch depends on the table.
// CALL: in_a_branch --input="1x2xi32=4 1" --input=i32=2 --repeat=5 --expected_output="1x2xi32=13 4"
ml_program.func @in_a_branch(%step: tensor<1x2xi32>, %position: i32) -> tensor<1x2xi32> {
  %c0 = arith.constant 0 : index
  %most = arith.constant 10 : i32
  %at = arith.index_cast %position : i32 to index
  %old = func.call @row(%at) : (index) -> tensor<1x2xi32>
  %first = tensor.extract %old[%c0, %c0] : tensor<1x2xi32>
  %is_small = arith.cmpi slt, %first, %most : i32
  scf.if %is_small {
    func.call @add_to_row(%step, %at) : (tensor<1x2xi32>, index) -> ()
  }
  %row = func.call @row(%at) : (index) -> tensor<1x2xi32>
  ml_program.return %row : tensor<1x2xi32>
}

// CALL: returns_early --input="1x2xi32=4 1" --input=i1=1 --repeat=2 --expected_output="1x2xi32=4 1"
// CALL: returns_early --input="1x2xi32=4 1" --input=i1=0 --repeat=2 --expected_output="1x2xi32=9 3"
ml_program.func @returns_early(%step: tensor<1x2xi32>, %skip: i1) -> tensor<1x2xi32> {
  %at = arith.constant 0 : index
  cf.cond_br %skip, ^skip, ^update
^skip:
  ml_program.return %step : tensor<1x2xi32>
^update:
  func.call @add_to_row(%step, %at) : (tensor<1x2xi32>, index) -> ()
  %row = func.call @row(%at) : (index) -> tensor<1x2xi32>
  ml_program.return %row : tensor<1x2xi32>
}

// The host reads the update, and only then meets sizes that may disagree.
// CALL: checked_afterwards --input="1x2xi32=1 2" --input="1x2xi32=3 4" --input=i32=0 --expected_output=i32=1 --expected_output="1x2xi32=4 6"
ml_program.func @checked_afterwards(%a: tensor<?x2xi32>, %b: tensor<?x2xi32>, %where: tensor<i32>) -> (i32, tensor<?x2xi32>) {
  %c0 = arith.constant 0 : index
  func.call @count() : () -> ()
  %position = tensor.extract %where[] : tensor<i32>
  %at = arith.index_cast %position : i32 to index
  %count = tensor.dim %a, %c0 : tensor<?x2xi32>
  %old = ml_program.global_load @table : tensor<4096x2xi32>
  %new = tensor.insert_slice %a into %old[%at, 0] [%count, 2] [1, 1] : tensor<?x2xi32> into tensor<4096x2xi32>
  ml_program.global_store @table = %new : tensor<4096x2xi32>
  %first = tensor.extract %new[%c0, %c0] : tensor<4096x2xi32>
  %sum = arith.addi %a, %b : tensor<?x2xi32>
  ml_program.return %first, %sum : i32, tensor<?x2xi32>
}

// CALL: divides_afterwards --input=i32=2 --expected_output=i32=1
ml_program.func @divides_afterwards(%divisor: i32) -> i32 {
  %stored = func.call @element(%divisor) : (i32) -> i32
  %nine = arith.constant 9 : i32
  %up = func.call @element(%nine) : (i32) -> i32
  %quotient = arith.divsi %stored, %divisor : i32
  ml_program.return %quotient : i32
}

// Only the update tells whether the call fails, so it works on a copy.
// CALL: refused_by_data --input=i32=2 --repeat=2 --expected_output=i32=5
ml_program.func @refused_by_data(%step: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %stored = func.call @element(%step) : (i32) -> i32
  %is_fine = arith.cmpi sge, %stored, %zero : i32
  cf.assert %is_fine, "the sum is negative"
  ml_program.return %stored : i32
}

// CALL: of_dynamic_size --input=i32=3 --repeat=2 --expected_output=i32=9
// FAILS: "outside" of_dynamic_size --input=i32=5
ml_program.func @of_dynamic_size(%trips: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.index_cast %trips : i32 to index
  %zero = arith.constant 0 : i32
  %last = scf.for %i = %c0 to %count step %c1 iter_args(%ignored = %zero) -> i32 {
    %old = ml_program.global_load @log : tensor<?xi32>
    %element = tensor.extract %old[%i] : tensor<?xi32>
    %sum = arith.addi %element, %trips : i32
    %new = tensor.insert %sum into %old[%i] : tensor<?xi32>
    ml_program.global_store @log = %new : tensor<?xi32>
    scf.yield %sum : i32
  }
  ml_program.return %last : i32
}
