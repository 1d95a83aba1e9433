// COMPILE: --target=gfx942
// COMPILE: --target=sm_80

// The product is 2^24 + 2^13 + 1, which rounds to even. Both of its readers must see it rounded.
// CALL: less_its_magnitude --input=4xf32=4097 --expected_output=4xf32=0
func.func @less_its_magnitude(%x: tensor<4xf32>) -> tensor<4xf32> {
  %square = arith.mulf %x, %x : tensor<4xf32>
  %signed = math.copysign %square, %x : tensor<4xf32>
  %difference = arith.subf %square, %signed : tensor<4xf32>
  return %difference : tensor<4xf32>
}

// 1920 / 384 is 5 once the product with the reciprocal is rounded. A norm would multiply any rest by a million.
// CALL: less_the_mean --input=2x384xf32=5 --input=2xf32=1920 --input=2xf32=384 --expected_output=2x384xf32=0
func.func @less_the_mean(%x: tensor<2x384xf32>, %sums: tensor<2xf32>, %counts: tensor<2xf32>) -> tensor<2x384xf32> {
  %one = arith.constant 1.0 : f32
  %million = arith.constant 1.0e6 : f32
  %empty = tensor.empty() : tensor<2x384xf32>
  %centred = linalg.generic {iterator_types = ["parallel", "parallel"],
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>]}
      ins(%x, %sums, %counts : tensor<2x384xf32>, tensor<2xf32>, tensor<2xf32>) outs(%empty : tensor<2x384xf32>) {
  ^bb0(%element: f32, %sum: f32, %count: f32, %unused: f32):
    %reciprocal = arith.divf %one, %count : f32
    %mean = arith.mulf %sum, %reciprocal : f32
    %rest = arith.subf %element, %mean : f32
    %scaled = arith.mulf %rest, %million : f32
    linalg.yield %scaled : f32
  } -> tensor<2x384xf32>
  return %centred : tensor<2x384xf32>
}
