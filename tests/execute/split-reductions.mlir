// Tiles of four steps give what one loop does.
// COMPILE: --disable-pass=iree-dispatch-creation-form-split-reduction-dispatches
// COMPILE: --enable-pass=iree-dispatch-creation-set-split-reduction-sizes=split-reduction-target-size=4

#search = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}

// CALL: dot --input="9xf32=1 2 3 4 5 6 7 8 9" --input=9xf32=2 --input=f32=10 --expected_output=f32=100
// CALL: dot --input=8xf32=1 --input=8xf32=2 --input=f32=10 --expected_output=f32=26
// CALL: dot --input=0xf32= --input=0xf32= --input=f32=10 --expected_output=f32=10
func.func @dot(%x: tensor<?xf32>, %y: tensor<?xf32>, %start: tensor<f32>) -> tensor<f32> {
  %dot = linalg.dot ins(%x, %y : tensor<?xf32>, tensor<?xf32>) outs(%start : tensor<f32>) -> tensor<f32>
  return %dot : tensor<f32>
}

// The program's own tiles, on both sides of a loop that stays.
// CALL: middle --input="3x2x3xi32=-9 -8 -7 -6 -5 -4 -3 -20 -21 -22 -23 -24 -25 -26 -27 -28 -29 -2" --input=2xi32=-99 --expected_output="2xi32=-3 -2"
func.func @middle(%x: tensor<3x2x?xi32>, %start: tensor<2xi32>) -> tensor<2xi32> {
  %most = linalg.reduce { arith.maxsi } ins(%x : tensor<3x2x?xi32>) outs(%start : tensor<2xi32>) dimensions = [0, 2]
      {iree_linalg_ext.split_reduction = [2, 2]}
  return %most : tensor<2xi32>
}

// Ties keep the first.
// CALL: ignoring_nan --input="11xf32=1 2 3 4 5 9 9 1 9 2 9" --expected_output=i32=5
// CALL: ignoring_nan --input="11xf32=1 2 3 4 5 7 nan 8 9 nan 3" --expected_output=i32=8
// CALL: ignoring_nan --input="5xf32=-inf -inf -inf -inf -inf" --expected_output=i32=-1
func.func @ignoring_nan(%x: tensor<?xf32>) -> tensor<i32> {
  %least = arith.constant dense<0xFF800000> : tensor<f32>
  %none = arith.constant dense<-1> : tensor<i32>
  %best:2 = linalg.generic #search ins(%x : tensor<?xf32>) outs(%least, %none : tensor<f32>, tensor<i32>) {
  ^bb0(%value: f32, %most: f32, %place: i32):
    %i = linalg.index 0 : index
    %here = arith.index_cast %i : index to i32
    %wins = arith.cmpf ogt, %value, %most : f32
    %next_most = arith.select %wins, %value, %most : f32
    %next_place = arith.select %wins, %here, %place : i32
    linalg.yield %next_most, %next_place : f32, i32
  } -> (tensor<f32>, tensor<i32>)
  return %best#1 : tensor<i32>
}

// Nothing is greater than the NaN that the maximum keeps.
// CALL: stopping_at_nan --input="11xf32=1 2 3 4 5 9 9 1 9 2 9" --expected_output=i32=5
// CALL: stopping_at_nan --input="11xf32=1 2 3 4 5 7 nan 8 9 nan 3" --expected_output=i32=5
// CALL: stopping_at_nan --input="6xf32=1 2 3 4 nan 9" --expected_output=i32=3
func.func @stopping_at_nan(%x: tensor<?xf32>) -> tensor<i32> {
  %least = arith.constant dense<0xFF800000> : tensor<f32>
  %none = arith.constant dense<-1> : tensor<i32>
  %best:2 = linalg.generic #search ins(%x : tensor<?xf32>) outs(%least, %none : tensor<f32>, tensor<i32>) {
  ^bb0(%value: f32, %most: f32, %place: i32):
    %i = linalg.index 0 : index
    %here = arith.index_cast %i : index to i32
    %wins = arith.cmpf ogt, %value, %most : f32
    %next_most = arith.maximumf %value, %most : f32
    %next_place = arith.select %wins, %here, %place : i32
    linalg.yield %next_most, %next_place : f32, i32
  } -> (tensor<f32>, tensor<i32>)
  return %best#1 : tensor<i32>
}

// A NaN is the greatest.
// CALL: first_nan --input="11xf32=1 2 3 4 5 9 9 1 9 2 9" --expected_output=i32=5
// CALL: first_nan --input="11xf32=1 2 3 4 5 7 nan 8 9 nan 3" --expected_output=i32=6
func.func @first_nan(%x: tensor<?xf32>) -> tensor<i32> {
  %least = arith.constant dense<0xFF800000> : tensor<f32>
  %none = arith.constant dense<-1> : tensor<i32>
  %best:2 = linalg.generic #search ins(%x : tensor<?xf32>) outs(%least, %none : tensor<f32>, tensor<i32>) {
  ^bb0(%value: f32, %most: f32, %place: i32):
    %i = linalg.index 0 : index
    %here = arith.index_cast %i : index to i32
    %is_number = arith.cmpf ord, %most, %most : f32
    %is_greater = arith.cmpf ugt, %value, %most : f32
    %wins = arith.andi %is_number, %is_greater : i1
    %next_most = arith.select %wins, %value, %most : f32
    %next_place = arith.select %wins, %here, %place : i32
    linalg.yield %next_most, %next_place : f32, i32
  } -> (tensor<f32>, tensor<i32>)
  return %best#1 : tensor<i32>
}

// Padding would win a tie here, so this one must stay whole.
// CALL: last_of_ties --input="6xf32=-inf -inf -inf -inf -inf -inf" --expected_output=i32=5
// CALL: last_of_ties --input="11xf32=1 2 3 4 5 9 9 1 9 2 9" --expected_output=i32=10
func.func @last_of_ties(%x: tensor<?xf32>) -> tensor<i32> {
  %least = arith.constant dense<0xFF800000> : tensor<f32>
  %none = arith.constant dense<-1> : tensor<i32>
  %best:2 = linalg.generic #search ins(%x : tensor<?xf32>) outs(%least, %none : tensor<f32>, tensor<i32>) {
  ^bb0(%value: f32, %most: f32, %place: i32):
    %i = linalg.index 0 : index
    %here = arith.index_cast %i : index to i32
    %wins = arith.cmpf oge, %value, %most : f32
    %next_most = arith.select %wins, %value, %most : f32
    %next_place = arith.select %wins, %here, %place : i32
    linalg.yield %next_most, %next_place : f32, i32
  } -> (tensor<f32>, tensor<i32>)
  return %best#1 : tensor<i32>
}
