// Reductions of about 16 million values to one. 16777213 is a prime.

func.func @sum(%x: tensor<16777216xf32>) -> tensor<f32> {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<16777216xf32>) outs(%zero : tensor<f32>) dimensions = [0]
  return %sum : tensor<f32>
}

func.func @sum_of_prime_size(%x: tensor<16777213xf32>) -> tensor<f32> {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<16777213xf32>) outs(%zero : tensor<f32>) dimensions = [0]
  return %sum : tensor<f32>
}

func.func @sum_of_dynamic_size(%x: tensor<?xf32>) -> tensor<f32> {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<?xf32>) outs(%zero : tensor<f32>) dimensions = [0]
  return %sum : tensor<f32>
}

func.func @sum_of_three_axes(%x: tensor<256x256x256xf32>) -> tensor<f32> {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<256x256x256xf32>) outs(%zero : tensor<f32>) dimensions = [0, 1, 2]
  return %sum : tensor<f32>
}

func.func @maximum(%x: tensor<16777216xf32>) -> tensor<f32> {
  %least = arith.constant dense<0xFF800000> : tensor<f32>
  %most = linalg.reduce { arith.maximumf } ins(%x : tensor<16777216xf32>) outs(%least : tensor<f32>) dimensions = [0]
  return %most : tensor<f32>
}

func.func @argmax(%x: tensor<16777216xf32>) -> tensor<i32> {
  %least = arith.constant dense<0xFF800000> : tensor<f32>
  %none = arith.constant dense<-1> : tensor<i32>
  %best:2 = linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>], iterator_types = ["reduction"]
  } ins(%x : tensor<16777216xf32>) outs(%least, %none : tensor<f32>, tensor<i32>) {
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

func.func @mean(%x: tensor<16777216xf32>) -> tensor<f32> {
  %sum = call @sum(%x) : (tensor<16777216xf32>) -> tensor<f32>
  %count = arith.constant dense<16777216.0> : tensor<f32>
  %mean = arith.divf %sum, %count : tensor<f32>
  return %mean : tensor<f32>
}

func.func @dot_product(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<f32> {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %dot = linalg.dot ins(%x, %y : tensor<?xf32>, tensor<?xf32>) outs(%zero : tensor<f32>) -> tensor<f32>
  return %dot : tensor<f32>
}
