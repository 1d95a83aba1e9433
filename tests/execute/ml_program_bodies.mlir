// Globals that are loaded in the body of a linalg op, a generated tensor or a pad, and in a loop with two entrances.

ml_program.global private @table(dense<[4, 5, 6, 7]> : tensor<4xi32>) : tensor<4xi32>
ml_program.global private mutable @state(dense<[1, 2, 3, 4]> : tensor<4xi32>) : tensor<4xi32>
ml_program.global private mutable @filler(9 : i32) : i32

// CALL: reverse_and_add --expected_output="4xi32=8 8 8 8"
// CALL: reverse_and_add --repeat=3 --expected_output="4xi32=19 19 19 19"
func.func @reverse_and_add() -> tensor<4xi32> {
  %last = arith.constant 3 : index
  %new = tensor.generate {
  ^bb0(%i: index):
    %state = ml_program.global_load @state : tensor<4xi32>
    %table = ml_program.global_load_const @table : tensor<4xi32>
    %opposite = arith.subi %last, %i : index
    %old = tensor.extract %state[%opposite] : tensor<4xi32>
    %entry = tensor.extract %table[%i] : tensor<4xi32>
    %sum = arith.addi %old, %entry : i32
    tensor.yield %sum : i32
  } : tensor<4xi32>
  ml_program.global_store @state = %new : tensor<4xi32>
  return %new : tensor<4xi32>
}

// CALL: pad --input="2xi32=1 2" --expected_output="3xi32=9 10 11"
// CALL: pad --input="2xi32=1 2" --repeat=2 --expected_output="3xi32=11 12 13"
func.func @pad(%x: tensor<2xi32>) -> tensor<3xi32> {
  %last = arith.constant 2 : index
  %shifted = linalg.map ins(%x : tensor<2xi32>) outs(%x : tensor<2xi32>) (%element: i32, %unused: i32) {
    %filler = ml_program.global_load @filler : i32
    %sum = arith.addi %element, %filler : i32
    linalg.yield %sum : i32
  }
  %padded = tensor.pad %shifted low[1] high[0] {
  ^bb0(%i: index):
    %filler = ml_program.global_load @filler : i32
    tensor.yield %filler : i32
  } : tensor<2xi32> to tensor<3xi32>
  %next = tensor.extract %padded[%last] : tensor<3xi32>
  ml_program.global_store @filler = %next : i32
  return %padded : tensor<3xi32>
}

// The first load is on only one of the ways to the second.
// CALL: two_entrances --input=0 --input=0 --expected_output=i32=9
// CALL: two_entrances --input=1 --input=0 --expected_output=i32=9
func.func @two_entrances(%skips: i1, %stays: i1) -> i32 {
  cf.cond_br %skips, ^side, ^before
^before:
  %first = ml_program.global_load @filler : i32
  cf.br ^head
^head:
  %second = ml_program.global_load @filler : i32
  cf.cond_br %stays, ^side, ^end
^side:
  cf.br ^head
^end:
  return %second : i32
}
