// Sizes that are known only at run time, 0 among them.

// The three reductions keep slices of unrelated sizes alive in one arena.
// CALL: centre --input="2x3xi32=1 2 3 4 5 6" --expected_output="2x3xi32=11 10 9 5 4 3"
// CALL: centre --input="1x1xi32=4" --expected_output="1x1xi32=0"
// CALL: centre --input="0x3xi32=" --expected_output="0x3xi32="
// CALL: centre --input="2x0xi32=" --expected_output="2x0xi32="
#both = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>
#none = affine_map<(i, j) -> ()>
func.func @centre(%x: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %m = tensor.dim %x, %c0 : tensor<?x?xi32>
  %n = tensor.dim %x, %c1 : tensor<?x?xi32>
  %no_rows = tensor.splat %zero[%m] : tensor<?xi32>
  %no_columns = tensor.splat %zero[%n] : tensor<?xi32>
  %nothing = tensor.splat %zero : tensor<i32>
  %rows = linalg.reduce { arith.addi } ins(%x : tensor<?x?xi32>) outs(%no_rows : tensor<?xi32>) dimensions = [1]
  %columns = linalg.reduce { arith.addi } ins(%x : tensor<?x?xi32>) outs(%no_columns : tensor<?xi32>) dimensions = [0]
  %total = linalg.reduce { arith.addi } ins(%rows : tensor<?xi32>) outs(%nothing : tensor<i32>) dimensions = [0]
  %y = linalg.generic {indexing_maps = [#row, #column, #none, #both], iterator_types = ["parallel", "parallel"]}
      ins(%rows, %columns, %total : tensor<?xi32>, tensor<?xi32>, tensor<i32>) outs(%x : tensor<?x?xi32>) {
  ^bb0(%row: i32, %column: i32, %all: i32, %own: i32):
    %cross = arith.addi %row, %column : i32
    %outside = arith.subi %all, %cross : i32
    %sum = arith.addi %outside, %own : i32
    linalg.yield %sum : i32
  } -> tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}

// CALL: ones --input=2 --input=1 --expected_output="2x1xi32=1 1"
// FAILS: "is negative" ones --input=-2 --input=-1
// FAILS: "is negative" ones --input=0 --input=-1
// FAILS: "is negative or too large" ones --input=4294967296 --input=4294967296
func.func @ones(%rows: i64, %columns: i64) -> tensor<?x?xi32> {
  %one = arith.constant 1 : i32
  %m = arith.index_cast %rows : i64 to index
  %n = arith.index_cast %columns : i64 to index
  %y = tensor.splat %one[%m, %n] : tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}

// CALL: always_empty --input="0x2xf32=" --expected_output="0x2xf32=" --expected_output="0xi32="
func.func @always_empty(%x: tensor<0x2xf32>) -> (tensor<0x2xf32>, tensor<0xi32>) {
  %constant = arith.constant dense<> : tensor<0xi32>
  %y = arith.addf %x, %x : tensor<0x2xf32>
  return %y, %constant : tensor<0x2xf32>, tensor<0xi32>
}

// The last positions of those that fail are 2, 1 and negative in 64 bits.
// CALL: far_slices --input="4xf32=1 2 3 4" --input=index=3 --input=index=2 --input=index=-3 --expected_output="2xf32=4 1"
// CALL: far_slices --input="4xf32=1 2 3 4" --input=index=1 --input=index=5 --input=index=0 --expected_output="5xf32=2 2 2 2 2"
// FAILS: "the slice leaves its tensor" far_slices --input=4xf32=1 --input=index=0 --input=index=4 --input=index=6148914691236517206
// FAILS: "the slice leaves its tensor" far_slices --input=4xf32=1 --input=index=1 --input=index=3 --input=index=-9223372036854775808
// FAILS: "the slice leaves its tensor" far_slices --input=4xf32=1 --input=index=9223372036854775807 --input=index=100 --input=index=1
func.func @far_slices(%x: tensor<?xf32>, %first: index, %length: index, %stride: index) -> tensor<?xf32> {
  %0 = tensor.extract_slice %x[%first] [%length] [%stride] : tensor<?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// FAILS: "the slice leaves its tensor" far_run --input=4xf32=1 --input=index=9223372036854775807
func.func @far_run(%x: tensor<?xf32>, %first: index) -> tensor<100xf32> {
  %0 = tensor.extract_slice %x[%first] [100] [1] : tensor<?xf32> to tensor<100xf32>
  return %0 : tensor<100xf32>
}

// CALL: square_sum --input=3x3xf32=1 --input=index=2 --expected_output=f32=4
// CALL: square_sum --input=3x3xf32=1 --input=index=0 --expected_output=f32=0
// FAILS: "the slice has too many elements" square_sum --input=3x3xf32=1 --input=index=4294967296
func.func @square_sum(%x: tensor<?x?xf32>, %n: index) -> tensor<f32> {
  %0 = tensor.extract_slice %x[0, 0] [%n, %n] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
  %zero = arith.constant dense<0.0> : tensor<f32>
  %1 = linalg.reduce { arith.addf } ins(%0 : tensor<?x?xf32>) outs(%zero : tensor<f32>) dimensions = [0, 1]
  return %1 : tensor<f32>
}
