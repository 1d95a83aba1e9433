ml_program.global private mutable @total(dense<1> : tensor<2xi32>) : tensor<2xi32>
module @inner {
  ml_program.global nested mutable @total(5 : i32) : i32
}

ml_program.func private @never_called(i32) -> i32

// Doubles the total, adds to it, and reads it back, all written from last to first.
// CALL: backwards --input="2xi32=1 10" --repeat=2 --expected_output="2xi32=3 12" --expected_output="2xi32=7 34"
ml_program.subgraph @backwards(%go: !ml_program.token, %step: tensor<2xi32> {iree.abi.name = "step"})
    -> (tensor<2xi32>, !ml_program.token, tensor<2xi32>) {
  %last, %t5 = ml_program.global_load_graph @total ordering(%t4 -> !ml_program.token) : tensor<2xi32>
  %t4 = ml_program.global_store_graph @total = %sum ordering(%t3 -> !ml_program.token) : tensor<2xi32>
  %sum = arith.addi %doubled, %step : tensor<2xi32>
  %doubled, %t3 = ml_program.global_load_graph @total ordering(%t2 -> !ml_program.token) : tensor<2xi32>
  %t2 = ml_program.global_store_graph @total = %twice ordering(%t1 -> !ml_program.token) : tensor<2xi32>
  %twice = arith.addi %first, %first : tensor<2xi32>
  %first, %t1 = ml_program.global_load_graph @total ordering(%go -> !ml_program.token) : tensor<2xi32>
  ml_program.output %first, %t5, %last : tensor<2xi32>, !ml_program.token, tensor<2xi32>
}

// CALL: captures --input=i32=3 --expected_output=i32=27
ml_program.subgraph @captures(%x: i32) -> i32 {
  %sum = scf.for %i = %c0 to %c3 step %c1 iter_args(%partial = %zero) -> i32 {
    %next = arith.addi %partial, %square : i32
    scf.yield %next : i32
  }
  %square = arith.muli %x, %x : i32
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  ml_program.output %sum : i32
}

ml_program.subgraph private @scale(%by: i32, %go: !ml_program.token) -> !ml_program.token {
  %done = ml_program.global_store_graph @inner::@total = %new ordering(%loaded -> !ml_program.token) : i32
  %new = arith.muli %old, %by : i32
  %old, %loaded = ml_program.global_load_graph @inner::@total ordering(%go -> !ml_program.token) : i32
  ml_program.output %done : !ml_program.token
}

ml_program.func nested @add(%go: !ml_program.token, %step: i32) -> (!ml_program.token, i32) {
  %old = ml_program.global_load @inner::@total : i32
  %new = arith.addi %old, %step : i32
  ml_program.global_store @inner::@total = %new : i32
  ml_program.return %go, %new : !ml_program.token, i32
}

// CALL: calls --input=i32=3 --expected_output=i32=18
// CALL: calls --input=i32=3 --repeat=2 --expected_output=i32=57
ml_program.subgraph @calls(%x: i32) -> i32 {
  %added, %sum = func.call @add(%scaled, %x) : (!ml_program.token, i32) -> (!ml_program.token, i32)
  %scaled = func.call @scale(%x, %start) : (i32, !ml_program.token) -> !ml_program.token
  %start = ml_program.token
  ml_program.output %sum : i32
}

func.func private @twice(%step: (i32) -> i32, %x: i32) -> i32 {
  %0 = func.call_indirect %step(%x) : (i32) -> i32
  %1 = func.call_indirect %step(%0) : (i32) -> i32
  return %1 : i32
}

func.func private @accumulate(%x: i32) -> i32 {
  %go = ml_program.token
  %added, %sum = call @add(%go, %x) : (!ml_program.token, i32) -> (!ml_program.token, i32)
  return %sum : i32
}

// CALL: indirect --input=i32=2 --expected_output=i32=14
func.func @indirect(%x: i32) -> i32 {
  %step = func.constant @accumulate : (i32) -> i32
  %0 = call @twice(%step, %x) : ((i32) -> i32, i32) -> i32
  return %0 : i32
}

// CALL: token_in_a_loop --input=i32=2 --expected_output=i32=42
func.func @token_in_a_loop(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %start = ml_program.token
  %end = scf.for %i = %c0 to %c3 step %c1 iter_args(%go = %start) -> !ml_program.token {
    %next = func.call @scale(%x, %go) : (i32, !ml_program.token) -> !ml_program.token
    scf.yield %next : !ml_program.token
  }
  %added, %sum = call @add(%end, %x) : (!ml_program.token, i32) -> (!ml_program.token, i32)
  return %sum : i32
}
