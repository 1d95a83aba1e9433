// CALL: pooling_nchw_max --input="1x2x4x4xf32=-4 -1 -4 -2 -4 -2 -1 -2 3 2 -4 -2 -1 -4 1 -2 4 0 1 -2 -2 -4 -4 0 1 4 4 -4 4 1 2 -4" --input="1x2x2x2xf32=-4 4 -2 -1 1 0 -3 -3" --expected_output="1x2x2x2xf32=3 4 -1 1 4 4 4 2"
func.func @pooling_nchw_max(%a: tensor<1x2x4x4xf32>, %c: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %b = tensor.empty() : tensor<2x2xf32>
  %0 = linalg.pooling_nchw_max {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x2x4x4xf32>, tensor<2x2xf32>) outs(%c : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// CALL: pooling_nchw_sum --input="1x2x4x4xf32=2 3 -1 3 3 2 1 5 3 0 -2 2 1 -2 4 -1 -4 0 5 -3 1 -4 5 2 -2 2 0 -4 2 4 1 -2" --input="1x2x2x2xf32=-3 0 3 -1 0 0 5 2" --expected_output="1x2x2x2xf32=5 2 7 8 -4 -2 8 8"
func.func @pooling_nchw_sum(%a: tensor<1x2x4x4xf32>, %c: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %b = tensor.empty() : tensor<2x2xf32>
  %0 = linalg.pooling_nchw_sum {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x2x4x4xf32>, tensor<2x2xf32>) outs(%c : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// CALL: pooling_ncw_max --input="1x2x4xf32=5 4 0 4 -1 -3 5 -1" --input="1x2x2xf32=3 -1 5 2" --expected_output="1x2x2xf32=5 4 5 5"
func.func @pooling_ncw_max(%a: tensor<1x2x4xf32>, %c: tensor<1x2x2xf32>) -> tensor<1x2x2xf32> {
  %b = tensor.empty() : tensor<2xf32>
  %0 = linalg.pooling_ncw_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a, %b : tensor<1x2x4xf32>, tensor<2xf32>) outs(%c : tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  return %0 : tensor<1x2x2xf32>
}

// CALL: pooling_ncw_sum --input="1x2x4xf32=5 0 0 1 -1 -1 -4 -4" --input="1x2x2xf32=-2 5 3 -3" --expected_output="1x2x2xf32=3 6 1 -11"
func.func @pooling_ncw_sum(%a: tensor<1x2x4xf32>, %c: tensor<1x2x2xf32>) -> tensor<1x2x2xf32> {
  %b = tensor.empty() : tensor<2xf32>
  %0 = linalg.pooling_ncw_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a, %b : tensor<1x2x4xf32>, tensor<2xf32>) outs(%c : tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  return %0 : tensor<1x2x2xf32>
}

// CALL: pooling_ndhwc_max --input="1x2x2x4x2xf32=2 2 5 1 2 -1 -2 4 -1 4 1 -2 1 -2 5 5 2 1 -1 5 -2 -1 1 -2 -4 -2 0 5 4 4 5 3" --input="1x1x1x2x2xf32=0 -2 2 -2" --expected_output="1x1x1x2x2xf32=5 5 5 5"
func.func @pooling_ndhwc_max(%a: tensor<1x2x2x4x2xf32>, %c: tensor<1x1x1x2x2xf32>) -> tensor<1x1x1x2x2xf32> {
  %b = tensor.empty() : tensor<2x2x2xf32>
  %0 = linalg.pooling_ndhwc_max {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[1, 1, 1]> : tensor<3xi64>}
      ins(%a, %b : tensor<1x2x2x4x2xf32>, tensor<2x2x2xf32>) outs(%c : tensor<1x1x1x2x2xf32>) -> tensor<1x1x1x2x2xf32>
  return %0 : tensor<1x1x1x2x2xf32>
}

// CALL: pooling_ndhwc_min --input="1x2x2x4x2xf32=5 0 3 2 -3 3 -3 -2 2 2 5 -3 1 4 4 -3 -2 5 -2 3 5 4 4 2 0 5 4 2 2 -3 3 3" --input="1x1x1x2x2xf32=3 -3 5 -2" --expected_output="1x1x1x2x2xf32=-2 -3 -3 -3"
func.func @pooling_ndhwc_min(%a: tensor<1x2x2x4x2xf32>, %c: tensor<1x1x1x2x2xf32>) -> tensor<1x1x1x2x2xf32> {
  %b = tensor.empty() : tensor<2x2x2xf32>
  %0 = linalg.pooling_ndhwc_min {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[1, 1, 1]> : tensor<3xi64>}
      ins(%a, %b : tensor<1x2x2x4x2xf32>, tensor<2x2x2xf32>) outs(%c : tensor<1x1x1x2x2xf32>) -> tensor<1x1x1x2x2xf32>
  return %0 : tensor<1x1x1x2x2xf32>
}

// CALL: pooling_ndhwc_sum --input="1x2x2x4x2xf32=-4 -1 -2 -4 -1 4 1 0 0 -2 5 2 -3 -3 -1 -3 -4 -4 -3 -1 1 -2 -4 -4 5 -3 3 5 -4 4 3 1" --input="1x1x1x2x2xf32=1 3 4 5" --expected_output="1x1x1x2x2xf32=1 -5 -4 2"
func.func @pooling_ndhwc_sum(%a: tensor<1x2x2x4x2xf32>, %c: tensor<1x1x1x2x2xf32>) -> tensor<1x1x1x2x2xf32> {
  %b = tensor.empty() : tensor<2x2x2xf32>
  %0 = linalg.pooling_ndhwc_sum {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[1, 1, 1]> : tensor<3xi64>}
      ins(%a, %b : tensor<1x2x2x4x2xf32>, tensor<2x2x2xf32>) outs(%c : tensor<1x1x1x2x2xf32>) -> tensor<1x1x1x2x2xf32>
  return %0 : tensor<1x1x1x2x2xf32>
}

// CALL: pooling_nhwc_max --input="1x4x4x2xf32=-4 -1 -2 5 0 2 5 -2 -1 1 4 1 1 -4 0 1 3 1 -3 -3 1 4 -4 1 1 2 5 5 -4 -3 -4 -1" --input="1x2x2x2xf32=1 5 5 -1 -1 2 5 5" --expected_output="1x2x2x2xf32=3 5 5 4 5 5 5 5"
func.func @pooling_nhwc_max(%a: tensor<1x4x4x2xf32>, %c: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %b = tensor.empty() : tensor<2x2xf32>
  %0 = linalg.pooling_nhwc_max {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x4x4x2xf32>, tensor<2x2xf32>) outs(%c : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// CALL: pooling_nhwc_max_unsigned --input="1x4x4x2xi8=-2 2 3 3 -1 2 4 -3 -4 0 -1 2 5 -2 3 4 0 1 -1 1 5 -1 -3 3 -3 -4 -4 2 2 -2 5 4" --input="1x2x2x2xi32=0 0 0 0 0 0 0 0" --expected_output="1x2x2x2xi32=255 3 255 255 255 252 5 254"
func.func @pooling_nhwc_max_unsigned(%a: tensor<1x4x4x2xi8>, %c: tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32> {
  %b = tensor.empty() : tensor<2x2xi8>
  %0 = linalg.pooling_nhwc_max_unsigned {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x4x4x2xi8>, tensor<2x2xi8>) outs(%c : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %0 : tensor<1x2x2x2xi32>
}

// CALL: pooling_nhwc_min --input="1x4x4x2xf32=-4 -2 5 4 -3 1 -3 4 3 4 1 -3 3 -1 2 0 -4 1 0 3 5 2 -1 2 -3 5 4 4 -4 -2 0 3" --input="1x2x2x2xf32=-3 4 -4 2 0 -3 2 4" --expected_output="1x2x2x2xf32=-4 -2 -4 1 -3 -3 -4 -2"
func.func @pooling_nhwc_min(%a: tensor<1x4x4x2xf32>, %c: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %b = tensor.empty() : tensor<2x2xf32>
  %0 = linalg.pooling_nhwc_min {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x4x4x2xf32>, tensor<2x2xf32>) outs(%c : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// CALL: pooling_nhwc_min_unsigned --input="1x4x4x2xi8=4 4 -3 -1 0 1 0 1 -1 4 2 3 1 5 0 0 3 1 -2 -3 2 -1 3 2 -1 4 -4 -4 -4 -4 3 2" --input="1x2x2x2xi32=255 255 255 255 255 255 255 255" --expected_output="1x2x2x2xi32=3 1 0 1 2 3 0 0"
func.func @pooling_nhwc_min_unsigned(%a: tensor<1x4x4x2xi8>, %c: tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32> {
  %b = tensor.empty() : tensor<2x2xi8>
  %0 = linalg.pooling_nhwc_min_unsigned {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x4x4x2xi8>, tensor<2x2xi8>) outs(%c : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %0 : tensor<1x2x2x2xi32>
}

// CALL: pooling_nhwc_sum --input="1x4x4x2xf32=0 5 5 0 5 -1 -2 1 3 -4 4 -1 4 -2 5 -3 3 -3 -4 -4 -1 5 -2 0 2 3 1 -1 5 -4 -2 0" --input="1x2x2x2xf32=-3 0 4 1 2 -1 -2 1" --expected_output="1x2x2x2xf32=1 -2 4 6 12 -4 10 -8"
func.func @pooling_nhwc_sum(%a: tensor<1x4x4x2xf32>, %c: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %b = tensor.empty() : tensor<2x2xf32>
  %0 = linalg.pooling_nhwc_sum {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x4x4x2xf32>, tensor<2x2xf32>) outs(%c : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// CALL: pooling_nwc_max --input="1x4x2xf32=1 5 2 -1 -1 -1 -4 -4" --input="1x2x2xf32=1 4 -4 -4" --expected_output="1x2x2xf32=2 5 -1 -1"
func.func @pooling_nwc_max(%a: tensor<1x4x2xf32>, %c: tensor<1x2x2xf32>) -> tensor<1x2x2xf32> {
  %b = tensor.empty() : tensor<2xf32>
  %0 = linalg.pooling_nwc_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a, %b : tensor<1x4x2xf32>, tensor<2xf32>) outs(%c : tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  return %0 : tensor<1x2x2xf32>
}

// CALL: pooling_nwc_max_unsigned --input="1x4x2xi8=1 3 -3 -1 0 -1 3 -4" --input="1x2x2xi32=0 0 0 0" --expected_output="1x2x2xi32=253 255 3 255"
func.func @pooling_nwc_max_unsigned(%a: tensor<1x4x2xi8>, %c: tensor<1x2x2xi32>) -> tensor<1x2x2xi32> {
  %b = tensor.empty() : tensor<2xi8>
  %0 = linalg.pooling_nwc_max_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a, %b : tensor<1x4x2xi8>, tensor<2xi8>) outs(%c : tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %0 : tensor<1x2x2xi32>
}

// CALL: pooling_nwc_min --input="1x4x2xf32=-2 1 2 3 -2 5 2 -4" --input="1x2x2xf32=2 5 4 2" --expected_output="1x2x2xf32=-2 1 -2 -4"
func.func @pooling_nwc_min(%a: tensor<1x4x2xf32>, %c: tensor<1x2x2xf32>) -> tensor<1x2x2xf32> {
  %b = tensor.empty() : tensor<2xf32>
  %0 = linalg.pooling_nwc_min {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a, %b : tensor<1x4x2xf32>, tensor<2xf32>) outs(%c : tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  return %0 : tensor<1x2x2xf32>
}

// CALL: pooling_nwc_min_unsigned --input="1x4x2xi8=4 2 5 5 -2 2 5 3" --input="1x2x2xi32=255 255 255 255" --expected_output="1x2x2xi32=4 2 5 2"
func.func @pooling_nwc_min_unsigned(%a: tensor<1x4x2xi8>, %c: tensor<1x2x2xi32>) -> tensor<1x2x2xi32> {
  %b = tensor.empty() : tensor<2xi8>
  %0 = linalg.pooling_nwc_min_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a, %b : tensor<1x4x2xi8>, tensor<2xi8>) outs(%c : tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %0 : tensor<1x2x2xi32>
}

// CALL: pooling_nwc_sum --input="1x4x2xf32=-2 0 0 -3 2 5 4 -3" --input="1x2x2xf32=5 3 4 -2" --expected_output="1x2x2xf32=3 0 10 0"
func.func @pooling_nwc_sum(%a: tensor<1x4x2xf32>, %c: tensor<1x2x2xf32>) -> tensor<1x2x2xf32> {
  %b = tensor.empty() : tensor<2xf32>
  %0 = linalg.pooling_nwc_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a, %b : tensor<1x4x2xf32>, tensor<2xf32>) outs(%c : tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  return %0 : tensor<1x2x2xf32>
}
