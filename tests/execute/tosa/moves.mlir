// TOSA's shapes, indexing, control flow and variables.
!rows = tensor<?x2xi32>

// CALL: layout --input="2x2xi32=1 2 3 4" --expected_output="4x3xi32=4 3 9 2 1 9 4 3 9 2 1 9" --expected_output="4xi32=1 2 3 4"
// CALL: layout --input="0x2xi32=" --expected_output="0x3xi32=" --expected_output="0xi32="
func.func @layout(%x: !rows) -> (tensor<?x3xi32>, tensor<?xi32>) {
  %twice = tosa.const_shape values(dense<[2, 1]> : tensor<2xindex>) : () -> !tosa.shape<2>
  %padding = tosa.const_shape values(dense<[0, 0, 0, 1]> : tensor<4xindex>) : () -> !tosa.shape<4>
  %nine = tosa.const values(dense<9> : tensor<1xi32>) : () -> tensor<1xi32>
  %upwards = tosa.reverse %x axis(0) : (!rows) -> !rows
  %backwards = tosa.reverse %upwards axis(1) : (!rows) -> !rows
  %tiled = tosa.tile %backwards, %twice : (!rows, !tosa.shape<2>) -> !rows
  %0 = tosa.pad %tiled, %padding, %nine : (!rows, !tosa.shape<4>, tensor<1xi32>) -> tensor<?x3xi32>
  %height = tosa.dim %x axis(0) : (!rows) -> !tosa.shape<1>
  %count = tosa.add_shape %height, %height : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %1 = tosa.reshape %x, %count : (!rows, !tosa.shape<1>) -> tensor<?xi32>
  return %0, %1 : tensor<?x3xi32>, tensor<?xi32>
}

// CALL: open_sizes --input="4x2xi32=1 2 3 4 5 6 7 8" --expected_output="3x2xi32=3 4 5 6 7 8"
// FAILS: "the slice leaves its tensor" open_sizes --input="0x2xi32="
// FAILS: "number of elements" open_sizes --input="2x2xi32=1 2 3 4"
func.func @open_sizes(%x: !rows) -> tensor<3x?xi32> {
  %start = tosa.const_shape values(dense<[1, 0]> : tensor<2xindex>) : () -> !tosa.shape<2>
  %size = tosa.const_shape values(dense<[-1, 2]> : tensor<2xindex>) : () -> !tosa.shape<2>
  %shape = tosa.const_shape values(dense<[3, -1]> : tensor<2xindex>) : () -> !tosa.shape<2>
  %rest = tosa.slice %x, %start, %size : (!rows, !tosa.shape<2>, !tosa.shape<2>) -> !rows
  %0 = tosa.reshape %rest, %shape : (!rows, !tosa.shape<2>) -> tensor<3x?xi32>
  return %0 : tensor<3x?xi32>
}

// Indices that are out of range read the nearest row, and write none.
// CALL: indexing --input="2x3x1xi32=1 2 3 4 5 6" --input="2x2xi32=2 -9 99 1" --input="2x2x1xi32=10 20 30 40" --expected_output="2x2x1xi32=3 1 6 5" --expected_output="2x3x1xi32=1 2 10 4 40 6"
func.func @indexing(%x: tensor<?x3x1xi32>, %at: !rows, %new: tensor<?x2x1xi32>) -> (tensor<?x2x1xi32>, tensor<?x3x1xi32>) {
  %0 = tosa.gather %x, %at : (tensor<?x3x1xi32>, !rows) -> tensor<?x2x1xi32>
  %1 = tosa.scatter %x, %at, %new : (tensor<?x3x1xi32>, !rows, tensor<?x2x1xi32>) -> tensor<?x3x1xi32>
  return %0, %1 : tensor<?x2x1xi32>, tensor<?x3x1xi32>
}

tosa.variable @total = dense<100> : tensor<1xi32>
tosa.variable @unset : tensor<1xi32>

// Adds the numbers from `n` down to 1 to the variable, but for those up to 2.
// CALL: count_down --input="1xi32=4" --expected_output="1xi32=107"
// CALL: count_down --input="1xi32=0" --expected_output="1xi32=100"
func.func @count_down(%n: tensor<1xi32>) -> tensor<?xi32> {
  %zero = tosa.variable_read @unset : tensor<1xi32>
  %one = tosa.const values(dense<1> : tensor<1xi32>) : () -> tensor<1xi32>
  %two = tosa.const values(dense<2> : tensor<1xi32>) : () -> tensor<1xi32>
  %last = tosa.while_loop (%i = %n) : (tensor<1xi32>) -> tensor<1xi32> {
    %goes_on = tosa.greater %i, %zero : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi1>
    tosa.yield %goes_on : tensor<1xi1>
  } do {
  ^bb0(%i: tensor<1xi32>):
    %counts = tosa.greater %i, %two : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi1>
    %term = tosa.cond_if %counts (%j = %i) : tensor<1xi1> (tensor<1xi32>) -> tensor<1xi32> {
    ^bb0(%j: tensor<1xi32>):
      tosa.yield %j : tensor<1xi32>
    } else {
    ^bb0(%j: tensor<1xi32>):
      tosa.yield %zero : tensor<1xi32>
    }
    %old = tosa.variable_read @total : tensor<1xi32>
    %new = tosa.add %old, %term : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    tosa.variable_write @total, %new : tensor<1xi32>
    %next = tosa.sub %i, %one : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    tosa.yield %next : tensor<1xi32>
  }
  %0 = tosa.variable_read @total : tensor<?xi32>
  return %0 : tensor<?xi32>
}
