// CALL: conv_1d --input="3xf32=-4 -1 4" --input="2xf32=-2 5" --input="2xf32=4 -2" --expected_output="2xf32=7 20"
func.func @conv_1d(%a: tensor<3xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.conv_1d ins(%a, %b : tensor<3xf32>, tensor<2xf32>) outs(%c : tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CALL: conv_1d_ncw_fcw --input="1x2x4xf32=-4 -2 0 -3 2 2 3 0" --input="2x2x2xf32=1 4 1 -2 4 4 1 0" --input="1x2x2xf32=2 4 3 4" --expected_output="1x2x2xf32=-12 -5 -19 -5"
func.func @conv_1d_ncw_fcw(%a: tensor<1x2x4xf32>, %b: tensor<2x2x2xf32>, %c: tensor<1x2x2xf32>) -> tensor<1x2x2xf32> {
  %0 = linalg.conv_1d_ncw_fcw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a, %b : tensor<1x2x4xf32>, tensor<2x2x2xf32>) outs(%c : tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  return %0 : tensor<1x2x2xf32>
}

// CALL: conv_1d_nwc_wcf --input="1x4x2xf32=-2 5 -4 0 0 2 2 1" --input="2x2x2xf32=-4 -3 1 1 -2 5 -3 5" --input="1x2x2xf32=2 -4 -1 2" --expected_output="1x2x2xf32=23 -13 -6 19"
func.func @conv_1d_nwc_wcf(%a: tensor<1x4x2xf32>, %b: tensor<2x2x2xf32>, %c: tensor<1x2x2xf32>) -> tensor<1x2x2xf32> {
  %0 = linalg.conv_1d_nwc_wcf {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a, %b : tensor<1x4x2xf32>, tensor<2x2x2xf32>) outs(%c : tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  return %0 : tensor<1x2x2xf32>
}

// CALL: conv_2d --input="3x3xf32=-3 -1 4 -3 5 -3 0 3 -4" --input="2x2xf32=5 2 1 3" --input="2x2xf32=-1 3 1 -3" --expected_output="2x2xf32=-6 2 5 7"
func.func @conv_2d(%a: tensor<3x3xf32>, %b: tensor<2x2xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.conv_2d ins(%a, %b : tensor<3x3xf32>, tensor<2x2xf32>) outs(%c : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CALL: conv_2d_nchw_fchw --input="1x2x4x4xf32=4 4 3 3 -4 -4 -2 -1 4 -4 0 5 2 3 3 -1 2 -3 3 -2 1 2 -2 4 -3 2 5 3 -4 2 2 -3" --input="2x2x2x2xf32=4 5 -2 3 -4 3 -1 -3 -1 4 0 2 0 -3 5 -3" --input="1x2x2x2xf32=-3 0 5 1 -4 5 5 1" --expected_output="1x2x2x2xf32=-7 10 -26 6 -12 46 -33 4"
func.func @conv_2d_nchw_fchw(%a: tensor<1x2x4x4xf32>, %b: tensor<2x2x2x2xf32>, %c: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = linalg.conv_2d_nchw_fchw {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x2x4x4xf32>, tensor<2x2x2x2xf32>) outs(%c : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// CALL: conv_2d_nchw_fchw_q --input="1x2x4x4xi8=-1 -3 3 -4 -4 5 0 -1 2 -4 2 -2 4 -1 -3 0 0 2 2 -4 -4 0 4 2 0 2 -2 -1 -2 -1 2 -3" --input="2x2x2x2xi8=-4 2 -2 -1 -1 -2 -2 -2 3 0 1 0 5 1 3 5" --input="1x2x2x2xi32=-2 0 -1 -2 -3 0 -2 -4" --expected_output="1x2x2x2xi32=-6 -8 33 5 -46 -52 -96 -45"
func.func @conv_2d_nchw_fchw_q(%a: tensor<1x2x4x4xi8>, %b: tensor<2x2x2x2xi8>, %c: tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32> {
  %za = arith.constant 2 : i32
  %zb = arith.constant -1 : i32
  %0 = linalg.conv_2d_nchw_fchw_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b, %za, %zb : tensor<1x2x4x4xi8>, tensor<2x2x2x2xi8>, i32, i32) outs(%c : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %0 : tensor<1x2x2x2xi32>
}

// CALL: conv_2d_ngchw_fgchw --input="1x2x2x3x4xf32=2 1 3 -2 -2 2 -1 -3 4 -3 5 4 -4 3 -4 0 3 -1 0 -4 0 1 2 1 3 1 -4 4 5 3 5 3 0 3 0 5 -2 0 1 3 -2 -2 1 4 5 0 1 -3" --input="2x2x2x2x2xf32=4 -2 -3 2 4 2 -3 4 -2 3 3 3 -1 -1 -3 3 -4 -4 3 -3 -4 -1 -4 5 5 5 3 2 -1 2 -3 -4" --input="1x2x2x1x2xf32=4 5 3 -3 2 5 1 -4" --expected_output="1x2x2x1x2xf32=-14 -4 30 9 -5 24 14 20"
func.func @conv_2d_ngchw_fgchw(%a: tensor<1x2x2x3x4xf32>, %b: tensor<2x2x2x2x2xf32>, %c: tensor<1x2x2x1x2xf32>) -> tensor<1x2x2x1x2xf32> {
  %0 = linalg.conv_2d_ngchw_fgchw {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x2x2x3x4xf32>, tensor<2x2x2x2x2xf32>) outs(%c : tensor<1x2x2x1x2xf32>) -> tensor<1x2x2x1x2xf32>
  return %0 : tensor<1x2x2x1x2xf32>
}

// CALL: conv_2d_ngchw_gfchw --input="1x2x2x3x4xf32=1 5 5 3 1 -3 -4 0 -4 5 1 5 3 0 2 -2 3 -1 -2 1 -1 0 -2 1 -1 -3 -2 -3 4 -2 -3 -1 -2 3 3 -1 -1 -1 -1 -4 5 2 4 5 -2 -2 -3 -2" --input="2x2x2x2x2xf32=0 4 1 0 -1 4 1 0 2 5 4 0 -2 -1 2 4 -4 4 -4 1 -4 -3 -3 -4 3 0 -1 3 0 -1 0 0" --input="1x2x2x1x2xf32=-2 3 -4 -4 -3 3 4 3" --expected_output="1x2x2x1x2xf32=10 4 -1 23 21 19 13 -5"
func.func @conv_2d_ngchw_gfchw(%a: tensor<1x2x2x3x4xf32>, %b: tensor<2x2x2x2x2xf32>, %c: tensor<1x2x2x1x2xf32>) -> tensor<1x2x2x1x2xf32> {
  %0 = linalg.conv_2d_ngchw_gfchw {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x2x2x3x4xf32>, tensor<2x2x2x2x2xf32>) outs(%c : tensor<1x2x2x1x2xf32>) -> tensor<1x2x2x1x2xf32>
  return %0 : tensor<1x2x2x1x2xf32>
}

// CALL: conv_2d_ngchw_gfchw_q --input="1x2x2x3x4xi8=-1 1 0 -3 -2 -3 3 4 3 5 -1 -3 1 1 -1 2 1 2 1 4 1 3 5 4 5 0 -4 3 -1 -1 -4 -4 -1 -3 4 -4 2 1 1 1 -4 -4 4 5 2 -3 -1 1" --input="2x2x2x2x2xi8=3 -4 -4 3 -3 0 3 5 -4 4 -3 -4 1 -4 3 -1 1 3 -4 4 -2 -3 3 1 -1 -3 -3 0 -4 2 -2 -2" --input="1x2x2x1x2xi32=5 -1 -4 2 1 5 5 -4" --expected_output="1x2x2x1x2xi32=8 25 -14 10 -25 -50 12 -12"
func.func @conv_2d_ngchw_gfchw_q(%a: tensor<1x2x2x3x4xi8>, %b: tensor<2x2x2x2x2xi8>, %c: tensor<1x2x2x1x2xi32>) -> tensor<1x2x2x1x2xi32> {
  %za = arith.constant 2 : i32
  %zb = arith.constant -1 : i32
  %0 = linalg.conv_2d_ngchw_gfchw_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b, %za, %zb : tensor<1x2x2x3x4xi8>, tensor<2x2x2x2x2xi8>, i32, i32) outs(%c : tensor<1x2x2x1x2xi32>) -> tensor<1x2x2x1x2xi32>
  return %0 : tensor<1x2x2x1x2xi32>
}

// CALL: conv_2d_nhwc_fhwc --input="1x4x4x2xf32=3 -3 -2 0 2 -1 -3 -3 0 0 -2 3 4 -1 4 3 3 -3 -1 4 3 -2 5 -1 -1 3 1 1 -3 -3 -3 4" --input="2x2x2x2xf32=3 0 -4 4 2 -4 -3 -2 2 2 3 -4 5 -3 -1 0" --input="1x2x2x2xf32=-1 -1 -1 1 3 4 3 0" --expected_output="1x2x2x2xf32=29 18 6 22 4 -29 18 3"
func.func @conv_2d_nhwc_fhwc(%a: tensor<1x4x4x2xf32>, %b: tensor<2x2x2x2xf32>, %c: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = linalg.conv_2d_nhwc_fhwc {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x4x4x2xf32>, tensor<2x2x2x2xf32>) outs(%c : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// CALL: conv_2d_nhwc_fhwc_q --input="1x4x4x2xi8=-3 -2 -1 1 -4 2 -2 -1 3 5 5 -2 5 1 -4 3 0 2 4 -2 1 4 -1 -4 3 1 4 0 -3 2 1 3" --input="2x2x2x2xi8=-3 -2 -3 4 1 -1 -2 0 4 1 -1 0 -3 0 2 0" --input="1x2x2x2xi32=-2 -3 -4 -4 5 5 -3 5" --expected_output="1x2x2x2xi32=3 -31 -4 -48 -28 13 1 27"
func.func @conv_2d_nhwc_fhwc_q(%a: tensor<1x4x4x2xi8>, %b: tensor<2x2x2x2xi8>, %c: tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32> {
  %za = arith.constant 2 : i32
  %zb = arith.constant -1 : i32
  %0 = linalg.conv_2d_nhwc_fhwc_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b, %za, %zb : tensor<1x4x4x2xi8>, tensor<2x2x2x2xi8>, i32, i32) outs(%c : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %0 : tensor<1x2x2x2xi32>
}

// CALL: conv_2d_nhwc_hwcf --input="1x4x4x2xf32=-3 -1 0 2 -4 -1 3 2 -4 1 -4 1 5 -2 1 -3 5 0 4 3 3 1 -4 2 2 4 -4 0 -4 -3 4 2" --input="2x2x2x2xf32=-1 2 3 1 1 4 3 4 2 4 5 4 0 0 4 -3" --input="1x2x2x2xf32=4 -2 1 4 1 -3 0 2" --expected_output="1x2x2x2xf32=32 10 30 25 31 2 -34 -32"
func.func @conv_2d_nhwc_hwcf(%a: tensor<1x4x4x2xf32>, %b: tensor<2x2x2x2xf32>, %c: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = linalg.conv_2d_nhwc_hwcf {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x4x4x2xf32>, tensor<2x2x2x2xf32>) outs(%c : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// CALL: conv_2d_nhwc_hwcf_q --input="1x4x4x2xi8=2 -4 -3 4 0 -1 2 4 -1 0 -2 -3 -3 0 4 -3 4 -4 4 -2 3 0 2 -4 -4 -3 4 -4 0 0 2 -3" --input="2x2x2x2xi8=-3 -4 3 -1 -3 -3 5 -3 3 1 1 -3 2 -4 -2 -3" --input="1x2x2x2xi32=0 -3 -4 0 -2 0 -2 -2" --expected_output="1x2x2x2xi32=4 21 6 20 -48 31 -41 29"
func.func @conv_2d_nhwc_hwcf_q(%a: tensor<1x4x4x2xi8>, %b: tensor<2x2x2x2xi8>, %c: tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32> {
  %za = arith.constant 2 : i32
  %zb = arith.constant -1 : i32
  %0 = linalg.conv_2d_nhwc_hwcf_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b, %za, %zb : tensor<1x4x4x2xi8>, tensor<2x2x2x2xi8>, i32, i32) outs(%c : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %0 : tensor<1x2x2x2xi32>
}

// CALL: conv_2d_nhwgc_gfhwc --input="1x3x4x2x2xf32=-3 0 0 1 -4 1 -4 -3 -1 3 5 -4 3 4 0 5 -3 -4 -3 -3 0 5 2 0 4 -1 0 5 4 1 4 0 4 1 -1 -4 0 4 -3 -1 1 3 -4 -2 0 1 -3 0" --input="2x2x2x2x2xf32=0 2 -3 2 -4 3 0 -4 0 -3 1 0 -3 -1 0 0 -2 1 -4 -4 0 -2 2 -3 -1 -4 3 5 3 -3 -4 3" --input="1x1x2x2x2xf32=-2 1 -2 2 1 -1 0 -4" --expected_output="1x1x2x2x2xf32=-17 -16 32 -11 7 -13 -36 38"
func.func @conv_2d_nhwgc_gfhwc(%a: tensor<1x3x4x2x2xf32>, %b: tensor<2x2x2x2x2xf32>, %c: tensor<1x1x2x2x2xf32>) -> tensor<1x1x2x2x2xf32> {
  %0 = linalg.conv_2d_nhwgc_gfhwc {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x3x4x2x2xf32>, tensor<2x2x2x2x2xf32>) outs(%c : tensor<1x1x2x2x2xf32>) -> tensor<1x1x2x2x2xf32>
  return %0 : tensor<1x1x2x2x2xf32>
}

// CALL: conv_2d_nhwgc_gfhwc_q --input="1x3x4x2x2xi8=1 -2 -4 0 -2 5 -3 0 3 -2 2 -1 -1 -1 4 -1 -3 -4 -4 0 -1 0 2 0 5 2 1 -1 -3 0 1 -3 -4 -4 4 -2 -1 1 -3 3 -3 -3 4 -2 5 4 -3 -3" --input="2x2x2x2x2xi8=5 -2 4 5 -1 -2 -4 1 -3 1 0 5 -2 3 -3 1 -2 1 4 0 -4 -3 5 2 0 -4 3 5 1 5 5 2" --input="1x1x2x2x2xi32=-3 0 -2 4 1 -3 1 4" --expected_output="1x1x2x2x2xi32=6 -6 -52 -75 -22 -51 -41 -62"
func.func @conv_2d_nhwgc_gfhwc_q(%a: tensor<1x3x4x2x2xi8>, %b: tensor<2x2x2x2x2xi8>, %c: tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32> {
  %za = arith.constant 2 : i32
  %zb = arith.constant -1 : i32
  %0 = linalg.conv_2d_nhwgc_gfhwc_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b, %za, %zb : tensor<1x3x4x2x2xi8>, tensor<2x2x2x2x2xi8>, i32, i32) outs(%c : tensor<1x1x2x2x2xi32>) -> tensor<1x1x2x2x2xi32>
  return %0 : tensor<1x1x2x2x2xi32>
}

// CALL: conv_3d --input="2x2x3xf32=-1 4 -1 2 -4 -3 1 3 4 5 4 -1" --input="2x2x2xf32=0 -4 5 -3 5 2 -1 -1" --input="1x1x2xf32=-3 -2" --expected_output="1x1x2xf32=5 11"
func.func @conv_3d(%a: tensor<2x2x3xf32>, %b: tensor<2x2x2xf32>, %c: tensor<1x1x2xf32>) -> tensor<1x1x2xf32> {
  %0 = linalg.conv_3d ins(%a, %b : tensor<2x2x3xf32>, tensor<2x2x2xf32>) outs(%c : tensor<1x1x2xf32>) -> tensor<1x1x2xf32>
  return %0 : tensor<1x1x2xf32>
}

// CALL: conv_3d_ncdhw_fcdhw --input="1x2x2x2x4xf32=4 1 5 4 2 2 5 -4 0 3 1 -2 -4 -2 -1 5 5 -3 -3 0 -3 2 -4 2 0 3 2 4 1 4 4 5" --input="2x2x2x2x2xf32=2 2 2 4 2 2 1 -2 -4 2 -4 2 2 -1 -2 0 0 2 2 -3 1 -4 -2 2 -2 3 -3 1 2 0 3 -3" --input="1x2x1x1x2xf32=-3 2 -2 5" --expected_output="1x2x1x1x2xf32=10 25 -27 77"
func.func @conv_3d_ncdhw_fcdhw(%a: tensor<1x2x2x2x4xf32>, %b: tensor<2x2x2x2x2xf32>, %c: tensor<1x2x1x1x2xf32>) -> tensor<1x2x1x1x2xf32> {
  %0 = linalg.conv_3d_ncdhw_fcdhw {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[1, 1, 1]> : tensor<3xi64>}
      ins(%a, %b : tensor<1x2x2x2x4xf32>, tensor<2x2x2x2x2xf32>) outs(%c : tensor<1x2x1x1x2xf32>) -> tensor<1x2x1x1x2xf32>
  return %0 : tensor<1x2x1x1x2xf32>
}

// CALL: conv_3d_ndhwc_dhwcf --input="1x2x2x4x2xf32=-3 2 2 -3 -2 0 4 3 -2 3 2 -2 2 -1 5 -3 3 -1 5 5 1 2 -4 2 -1 3 3 3 -1 -3 2 1" --input="2x2x2x2x2xf32=-3 4 2 4 -1 -3 5 3 -4 -1 -1 -3 3 5 -1 1 0 -2 -1 1 -4 2 -1 5 4 1 3 -3 -1 -3 2 5" --input="1x1x1x2x2xf32=3 0 3 5" --expected_output="1x1x1x2x2xf32=-4 6 30 26"
func.func @conv_3d_ndhwc_dhwcf(%a: tensor<1x2x2x4x2xf32>, %b: tensor<2x2x2x2x2xf32>, %c: tensor<1x1x1x2x2xf32>) -> tensor<1x1x1x2x2xf32> {
  %0 = linalg.conv_3d_ndhwc_dhwcf {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[1, 1, 1]> : tensor<3xi64>}
      ins(%a, %b : tensor<1x2x2x4x2xf32>, tensor<2x2x2x2x2xf32>) outs(%c : tensor<1x1x1x2x2xf32>) -> tensor<1x1x1x2x2xf32>
  return %0 : tensor<1x1x1x2x2xf32>
}

// CALL: conv_3d_ndhwc_dhwcf_q --input="1x2x2x4x2xi8=-4 -1 -3 -2 5 -3 -2 4 3 5 2 -4 4 -2 -4 5 5 5 4 2 -2 -1 3 1 -4 3 4 4 0 -1 3 2" --input="2x2x2x2x2xi8=3 3 -4 4 4 -2 -3 3 -3 4 0 -4 -2 5 2 4 -3 -2 2 -1 3 -3 5 -1 -1 3 -2 -4 1 -1 2 4" --input="1x1x1x2x2xi32=5 2 1 2" --expected_output="1x1x1x2x2xi32=-24 -106 13 5"
func.func @conv_3d_ndhwc_dhwcf_q(%a: tensor<1x2x2x4x2xi8>, %b: tensor<2x2x2x2x2xi8>, %c: tensor<1x1x1x2x2xi32>) -> tensor<1x1x1x2x2xi32> {
  %za = arith.constant 2 : i32
  %zb = arith.constant -1 : i32
  %0 = linalg.conv_3d_ndhwc_dhwcf_q {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[1, 1, 1]> : tensor<3xi64>}
      ins(%a, %b, %za, %zb : tensor<1x2x2x4x2xi8>, tensor<2x2x2x2x2xi8>, i32, i32) outs(%c : tensor<1x1x1x2x2xi32>) -> tensor<1x1x1x2x2xi32>
  return %0 : tensor<1x1x1x2x2xi32>
}

// CALL: depthwise_conv_1d_ncw_cw --input="1x2x4xf32=0 -1 -2 0 3 -3 2 -1" --input="2x2xf32=-4 1 -2 -4" --input="1x2x2xf32=-3 2 0 -2" --expected_output="1x2x2xf32=-4 10 6 -2"
func.func @depthwise_conv_1d_ncw_cw(%a: tensor<1x2x4xf32>, %b: tensor<2x2xf32>, %c: tensor<1x2x2xf32>) -> tensor<1x2x2xf32> {
  %0 = linalg.depthwise_conv_1d_ncw_cw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a, %b : tensor<1x2x4xf32>, tensor<2x2xf32>) outs(%c : tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  return %0 : tensor<1x2x2xf32>
}

// CALL: depthwise_conv_1d_nwc_wc --input="1x4x2xf32=-1 0 -3 1 1 0 2 -2" --input="2x2xf32=-1 0 4 -2" --input="1x2x2xf32=-3 5 -4 -1" --expected_output="1x2x2xf32=-14 3 3 3"
func.func @depthwise_conv_1d_nwc_wc(%a: tensor<1x4x2xf32>, %b: tensor<2x2xf32>, %c: tensor<1x2x2xf32>) -> tensor<1x2x2xf32> {
  %0 = linalg.depthwise_conv_1d_nwc_wc {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a, %b : tensor<1x4x2xf32>, tensor<2x2xf32>) outs(%c : tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  return %0 : tensor<1x2x2xf32>
}

// CALL: depthwise_conv_1d_nwc_wcm --input="1x4x2xf32=3 -2 1 3 3 0 5 -1" --input="2x2x2xf32=1 5 4 1 2 -4 1 -2" --input="1x2x2x2xf32=1 5 5 1 -1 4 0 -1" --expected_output="1x2x2x2xf32=6 16 0 -7 12 -1 -1 1"
func.func @depthwise_conv_1d_nwc_wcm(%a: tensor<1x4x2xf32>, %b: tensor<2x2x2xf32>, %c: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = linalg.depthwise_conv_1d_nwc_wcm {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a, %b : tensor<1x4x2xf32>, tensor<2x2x2xf32>) outs(%c : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// CALL: depthwise_conv_2d_nchw_chw --input="1x2x4x4xf32=0 2 2 -2 -4 2 2 -1 -4 -4 -1 3 0 5 1 3 1 -2 2 -3 -4 5 -1 5 3 -3 0 -3 4 5 1 -2" --input="2x2x2xf32=1 3 2 -2 5 5 -4 -4" --input="1x2x2x2xf32=-3 -3 -4 0 -2 0 -4 5" --expected_output="1x2x2x2xf32=3 -15 -12 -5 -7 7 -35 29"
func.func @depthwise_conv_2d_nchw_chw(%a: tensor<1x2x4x4xf32>, %b: tensor<2x2x2xf32>, %c: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = linalg.depthwise_conv_2d_nchw_chw {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x2x4x4xf32>, tensor<2x2x2xf32>) outs(%c : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// CALL: depthwise_conv_2d_nhwc_hwc --input="1x4x4x2xf32=5 1 -3 2 0 2 4 -2 0 2 -2 -2 -2 3 0 5 -1 2 0 -1 0 5 -4 -3 4 -1 5 1 1 -1 -4 -1" --input="2x2x2xf32=5 0 -1 -4 -1 2 -2 0" --input="1x2x2x2xf32=5 1 2 -2 -1 -2 -1 5" --expected_output="1x2x2x2xf32=34 -3 6 16 -13 4 -4 -17"
func.func @depthwise_conv_2d_nhwc_hwc(%a: tensor<1x4x4x2xf32>, %b: tensor<2x2x2xf32>, %c: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %0 = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x4x4x2xf32>, tensor<2x2x2xf32>) outs(%c : tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

// CALL: depthwise_conv_2d_nhwc_hwc_q --input="1x4x4x2xi8=0 2 -1 -2 2 -2 5 3 -4 5 4 -4 4 2 -2 4 5 2 4 0 3 2 -3 -3 0 -1 3 4 1 -2 -4 5" --input="2x2x2xi8=3 0 0 5 -2 -1 -1 1" --input="1x2x2x2xi32=-3 -2 -1 4 -4 0 5 -2" --expected_output="1x2x2x2xi32=-17 -30 1 -4 -24 -29 10 16"
func.func @depthwise_conv_2d_nhwc_hwc_q(%a: tensor<1x4x4x2xi8>, %b: tensor<2x2x2xi8>, %c: tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32> {
  %za = arith.constant 2 : i32
  %zb = arith.constant -1 : i32
  %0 = linalg.depthwise_conv_2d_nhwc_hwc_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b, %za, %zb : tensor<1x4x4x2xi8>, tensor<2x2x2xi8>, i32, i32) outs(%c : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  return %0 : tensor<1x2x2x2xi32>
}

// CALL: depthwise_conv_2d_nhwc_hwcm --input="1x4x4x2xf32=-3 5 -1 1 -1 2 0 4 -1 0 4 2 -3 2 5 -2 -1 3 5 3 -1 3 -4 2 4 4 -3 1 3 -1 4 5" --input="2x2x2x2xf32=-2 -3 -1 -1 1 -1 4 -4 4 -3 0 5 1 4 4 -2" --input="1x2x2x2x2xf32=-3 -4 5 2 4 -4 -2 -4 2 1 3 1 2 2 -4 0" --expected_output="1x2x2x2x2xf32=3 29 16 2 -2 -14 20 -11 21 -24 15 11 29 13 6 -9"
func.func @depthwise_conv_2d_nhwc_hwcm(%a: tensor<1x4x4x2xf32>, %b: tensor<2x2x2x2xf32>, %c: tensor<1x2x2x2x2xf32>) -> tensor<1x2x2x2x2xf32> {
  %0 = linalg.depthwise_conv_2d_nhwc_hwcm {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x4x4x2xf32>, tensor<2x2x2x2xf32>) outs(%c : tensor<1x2x2x2x2xf32>) -> tensor<1x2x2x2x2xf32>
  return %0 : tensor<1x2x2x2x2xf32>
}

// CALL: depthwise_conv_2d_nhwc_hwcm_q --input="1x4x4x2xi8=-4 2 -2 -3 -3 -1 0 0 3 -3 1 2 5 3 0 0 0 2 -3 -4 5 1 2 1 5 -1 5 -3 -4 5 2 5" --input="2x2x2x2xi8=0 -1 3 0 -4 -2 2 2 2 -4 -1 3 -3 3 2 4" --input="1x2x2x2x2xi32=-4 -2 -1 0 -4 5 -1 0 -2 -3 2 3 2 -2 3 -3" --expected_output="1x2x2x2x2xi32=6 -12 -34 -45 6 -2 -22 -18 5 1 -33 -39 -7 18 10 19"
func.func @depthwise_conv_2d_nhwc_hwcm_q(%a: tensor<1x4x4x2xi8>, %b: tensor<2x2x2x2xi8>, %c: tensor<1x2x2x2x2xi32>) -> tensor<1x2x2x2x2xi32> {
  %za = arith.constant 2 : i32
  %zb = arith.constant -1 : i32
  %0 = linalg.depthwise_conv_2d_nhwc_hwcm_q {strides = dense<[1, 2]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %b, %za, %zb : tensor<1x4x4x2xi8>, tensor<2x2x2x2xi8>, i32, i32) outs(%c : tensor<1x2x2x2x2xi32>) -> tensor<1x2x2x2x2xi32>
  return %0 : tensor<1x2x2x2x2xi32>
}

// CALL: depthwise_conv_3d_ncdhw_cdhw --input="1x2x2x2x4xf32=0 5 3 -3 2 -1 1 -4 3 5 5 3 0 0 5 -2 2 2 -1 0 0 -3 2 5 -1 2 5 0 -1 1 2 2" --input="2x2x2x2xf32=4 -1 4 -4 2 0 3 -4 3 -3 1 1 0 3 4 5" --input="1x2x1x1x2xf32=-3 -2 -3 1" --expected_output="1x2x1x1x2xf32=10 66 1 23"
func.func @depthwise_conv_3d_ncdhw_cdhw(%a: tensor<1x2x2x2x4xf32>, %b: tensor<2x2x2x2xf32>, %c: tensor<1x2x1x1x2xf32>) -> tensor<1x2x1x1x2xf32> {
  %0 = linalg.depthwise_conv_3d_ncdhw_cdhw {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[1, 1, 1]> : tensor<3xi64>}
      ins(%a, %b : tensor<1x2x2x2x4xf32>, tensor<2x2x2x2xf32>) outs(%c : tensor<1x2x1x1x2xf32>) -> tensor<1x2x1x1x2xf32>
  return %0 : tensor<1x2x1x1x2xf32>
}

// CALL: depthwise_conv_3d_ndhwc_dhwc --input="1x2x2x4x2xf32=-1 -4 -2 5 5 1 1 -1 4 5 1 -3 -2 3 4 4 4 4 -3 0 3 -2 1 -3 -3 1 -1 0 3 -4 -3 -3" --input="2x2x2x2xf32=2 -4 1 -2 1 3 -3 4 4 1 1 1 2 4 2 4" --input="1x1x1x2x2xf32=-1 -3 3 1" --expected_output="1x1x1x2x2xf32=1 14 13 -9"
func.func @depthwise_conv_3d_ndhwc_dhwc(%a: tensor<1x2x2x4x2xf32>, %b: tensor<2x2x2x2xf32>, %c: tensor<1x1x1x2x2xf32>) -> tensor<1x1x1x2x2xf32> {
  %0 = linalg.depthwise_conv_3d_ndhwc_dhwc {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[1, 1, 1]> : tensor<3xi64>}
      ins(%a, %b : tensor<1x2x2x4x2xf32>, tensor<2x2x2x2xf32>) outs(%c : tensor<1x1x1x2x2xf32>) -> tensor<1x1x1x2x2xf32>
  return %0 : tensor<1x1x1x2x2xf32>
}

// CALL: depthwise_conv_3d_ndhwc_dhwcm --input="1x2x2x4x2xf32=-1 -3 5 2 0 0 -3 -4 0 1 -1 3 5 2 -1 -4 4 2 -4 4 -3 1 -2 4 3 5 2 5 0 -3 0 5" --input="2x2x2x2x2xf32=4 0 -2 5 3 -2 -1 -3 2 0 4 -3 0 -4 -3 -4 -2 1 -2 2 -4 -3 0 -2 2 1 -1 1 5 1 5 4" --input="1x1x1x2x2x2xf32=3 5 3 4 -1 -2 3 -4" --expected_output="1x1x1x2x2x2xf32=38 20 18 -11 14 11 53 29"
func.func @depthwise_conv_3d_ndhwc_dhwcm(%a: tensor<1x2x2x4x2xf32>, %b: tensor<2x2x2x2x2xf32>, %c: tensor<1x1x1x2x2x2xf32>) -> tensor<1x1x1x2x2x2xf32> {
  %0 = linalg.depthwise_conv_3d_ndhwc_dhwcm {strides = dense<[1, 1, 2]> : tensor<3xi64>, dilations = dense<[1, 1, 1]> : tensor<3xi64>}
      ins(%a, %b : tensor<1x2x2x4x2xf32>, tensor<2x2x2x2x2xf32>) outs(%c : tensor<1x1x1x2x2x2xf32>) -> tensor<1x1x1x2x2x2xf32>
  return %0 : tensor<1x1x1x2x2x2xf32>
}
