!matrix = tensor<?x?xi32>
!row = tensor<?xi32>

// CALL: cast --input="2x1xi32=1 2" --expected_output="2x1xi32=1 2"
// FAILS: "the tensor is not a tensor<2x1xi32>" cast --input="1x2xi32=1 2"
func.func @cast(%a: !matrix) -> !matrix {
  %0 = tensor.cast %a : !matrix to tensor<2x1xi32>
  %1 = tensor.cast %0 : tensor<2x1xi32> to !matrix
  return %1 : !matrix
}

// CALL: bitcast --input="2xi32=1065353216 -1073741824" --expected_output="2xf32=1 -2"
func.func @bitcast(%a: !row) -> tensor<?xf32> {
  %0 = tensor.bitcast %a : !row to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CALL: regroup --input="2x3xi32=1 2 3 4 5 6" --input=3 --expected_output="6xi32=1 2 3 4 5 6" --expected_output="3x2xi32=1 2 3 4 5 6"
// FAILS: "number of elements" regroup --input="2x3xi32=1" --input=4
func.func @regroup(%a: !matrix, %rows: i32) -> (!row, tensor<?x2xi32>) {
  %n = arith.index_cast %rows : i32 to index
  %0 = tensor.collapse_shape %a [[0, 1]] : !matrix into !row
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%n, 2] : !row into tensor<?x2xi32>
  return %0, %1 : !row, tensor<?x2xi32>
}

// CALL: reshape --input="4xi32=1 2 3 4" --input="2xi64=1 4" --expected_output="1x4xi32=1 2 3 4"
// FAILS: "number of elements" reshape --input="4xi32=1" --input="2xi64=2 3"
// FAILS: "a size is negative" reshape --input="4xi32=1" --input="2xi64=-2 -2"
func.func @reshape(%a: !row, %shape: tensor<2xi64>) -> !matrix {
  %0 = tensor.reshape %a(%shape) : (!row, tensor<2xi64>) -> !matrix
  return %0 : !matrix
}

// CALL: splat --input=7 --input=3 --expected_output="3xi32=7 7 7"
// FAILS: "a size is negative" splat --input=7 --input=-3
func.func @splat(%value: i32, %count: i32) -> !row {
  %n = arith.index_cast %count : i32 to index
  %0 = tensor.splat %value[%n] : !row
  return %0 : !row
}

// CALL: generate --input=3 --expected_output="2x3xi32=0 -1 -2 1 0 -1"
func.func @generate(%columns: i32) -> tensor<2x?xi32> {
  %n = arith.index_cast %columns : i32 to index
  %0 = tensor.generate %n {
  ^body(%i: index, %j: index):
    %difference = arith.subi %i, %j : index
    %element = arith.index_cast %difference : index to i32
    tensor.yield %element : i32
  } : tensor<2x?xi32>
  return %0 : tensor<2x?xi32>
}

// CALL: move_element --input="3xi32=5 6 7" --input=2 --input=0 --expected_output="3xi32=7 6 7" --expected_output="3xi32=5 6 7"
// FAILS: "the index is outside the tensor" move_element --input="3xi32=1" --input=3 --input=0
// FAILS: "the slice leaves its tensor" move_element --input="3xi32=1" --input=0 --input=-1
func.func @move_element(%a: !row, %from: i32, %to: i32) -> (!row, !row) {
  %i = arith.index_cast %from : i32 to index
  %j = arith.index_cast %to : i32 to index
  %element = tensor.extract %a[%i] : !row
  %0 = tensor.insert %element into %a[%j] : !row
  return %0, %a : !row, !row
}

// CALL: sizes --input="2x5xi32=0" --input=1 --expected_output="2xi64=2 5"
// FAILS: "names an axis that the tensor does not have" sizes --input="2x5xi32=0" --input=2
func.func @sizes(%a: !matrix, %axis: i32) -> tensor<2xi64> {
  %chosen = arith.index_cast %axis : i32 to index
  %rank = tensor.rank %a : !matrix
  %size = tensor.dim %a, %chosen : !matrix
  %both = tensor.from_elements %rank, %size : tensor<2xindex>
  %0 = arith.index_cast %both : tensor<2xindex> to tensor<2xi64>
  return %0 : tensor<2xi64>
}

// CALL: pad_with_position --input="2xi32=-5 -6" --expected_output="5xi32=0 1 -5 -6 4"
func.func @pad_with_position(%a: !row) -> !row {
  %0 = tensor.pad %a low[2] high[1] {
  ^body(%i: index):
    %position = arith.index_cast %i : index to i32
    tensor.yield %position : i32
  } : !row to !row
  return %0 : !row
}

// CALL: every_other --input="5xi32=1 2 3 4 5" --input=3 --expected_output="3xi32=1 3 5"
// CALL: every_other --input="0xi32=" --input=0 --expected_output="0xi32="
// FAILS: "the slice leaves its tensor" every_other --input="4xi32=1" --input=3
func.func @every_other(%a: !row, %count: i32) -> !row {
  %n = arith.index_cast %count : i32 to index
  %0 = tensor.extract_slice %a[0] [%n] [2] : !row to !row
  return %0 : !row
}

// CALL: overwrite --input="2xi32=8 9" --input="4xi32=1 2 3 4" --input=2 --expected_output="4xi32=1 8 9 4"
// FAILS: "does not have the slice's size" overwrite --input="2xi32=8" --input="4xi32=1" --input=3
func.func @overwrite(%part: !row, %a: !row, %count: i32) -> !row {
  %n = arith.index_cast %count : i32 to index
  %0 = tensor.insert_slice %part into %a[1] [%n] [1] : !row into !row
  return %0 : !row
}

// CALL: concat --input="2x1xi32=1 2" --input="2x2xi32=3 4 5 6" --expected_output="2x3xi32=1 3 4 2 5 6"
// FAILS: "the joined tensors differ along axis 0" concat --input="2x1xi32=1" --input="1x2xi32=1"
func.func @concat(%a: !matrix, %b: !matrix) -> !matrix {
  %0 = tensor.concat dim(1) %a, %b : (!matrix, !matrix) -> !matrix
  return %0 : !matrix
}

// The first axis is sure to be left, but only if the second has elements.
// CALL: border_inside --input="2x0xi32=" --expected_output="3x0xi32="
// FAILS: "the slice leaves its tensor along axis 0" border_inside --input="2x1xi32=1"
func.func @border_inside(%a: tensor<2x?xi32>) -> tensor<3x?xi32> {
  %0 = tensor.pad %a low[-1, 0] high[2, 0] {
  ^body(%i: index, %j: index):
    %position = arith.index_cast %i : index to i32
    tensor.yield %position : i32
  } : tensor<2x?xi32> to tensor<3x?xi32>
  return %0 : tensor<3x?xi32>
}
