// TOSA on floats, with dynamic batches. The three syntaxes that MLIR has had all occur.
!image = tensor<?x2x3x1xf32>
!zero = tensor<1xf32>

// CALL: convolutions --input="1x2x3x1xf32=1 2 3 4 5 6" --expected_output="1x2x2x1xf32=40.5 120.5 161.5 243.5" --expected_output="1x2x2x2xf32=3 -1 5 -1 9 -1 11 -1" --expected_output="1x2x6x1xf32=10 2 20 3 30 0 40 5 50 6 60 0"
func.func @convolutions(%x: !image) -> (tensor<?x2x2x1xf32>, tensor<?x2x2x2xf32>, tensor<?x2x6x1xf32>) {
  %zero = tosa.const values(dense<0.0> : !zero) : () -> !zero
  %half = "tosa.const"() <{values = dense<0.5> : !zero}> : () -> !zero
  %pair = tosa.const values(dense<[[[[1.0], [10.0]]]]> : tensor<1x1x2x1xf32>) : () -> tensor<1x1x2x1xf32>
  %column = tosa.const values(dense<[[[[1.0]], [[40.0]]]]> : tensor<1x2x1x1xf32>) : () -> tensor<1x2x1x1xf32>
  %0 = tosa.conv2d %x, %column, %half, %zero, %zero pad([1, 0, 0, 0]) stride([1, 2]) dilation([1, 1]) acc_type(f32)
    : (!image, tensor<1x2x1x1xf32>, !zero, !zero, !zero) -> tensor<?x2x2x1xf32>
  %each = tosa.const values(dense<[[[[1.0, 1.0]], [[1.0, -1.0]]]]> : tensor<1x2x1x2xf32>) : () -> tensor<1x2x1x2xf32>
  %1 = tosa.depthwise_conv2d %x, %each, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
    : (!image, tensor<1x2x1x2xf32>, !zero, !zero, !zero) -> tensor<?x2x2x2xf32>
  %2 = tosa.transpose_conv2d %x, %pair, %zero, %zero, %zero out_pad([0, 0, -1, 1]) stride([1, 2]) acc_type(f32)
    : (!image, tensor<1x1x2x1xf32>, !zero, !zero, !zero) -> tensor<?x2x6x1xf32>
  return %0, %1, %2 : tensor<?x2x2x1xf32>, tensor<?x2x2x2xf32>, tensor<?x2x6x1xf32>
}

// CALL: batches --input="2x1x2xf32=1 2 3 4" --input="1x2xf32=10 1" --expected_output="2x1x1xf32=12 34"
func.func @batches(%a: tensor<?x1x2xf32>, %b: tensor<1x2xf32>) -> tensor<?x1x1xf32> {
  %zero = tosa.const values(dense<0.0> : !zero) : () -> !zero
  %0 = tosa.matmul_t %a, %b, %zero, %zero : (tensor<?x1x2xf32>, tensor<1x2xf32>, !zero, !zero) -> tensor<?x1x1xf32>
  return %0 : tensor<?x1x1xf32>
}

// Padding counts in neither.
// CALL: pools --input="1x2x3x1xf32=-1 -2 -3 -4 -5 -6" --expected_output="1x1x3x1xf32=-2.5 -3 -4" --expected_output="1x1x3x1xf32=-1 -1 -2"
func.func @pools(%x: !image) -> (tensor<?x1x3x1xf32>, tensor<?x1x3x1xf32>) {
  %zero = tosa.const values(dense<0.0> : !zero) : () -> !zero
  %0 = tosa.avg_pool2d %x, %zero, %zero kernel([2, 2]) stride([1, 1]) pad([0, 0, 1, 0]) acc_type(f32) : (!image, !zero, !zero) -> tensor<?x1x3x1xf32>
  %bytes = tosa.cast %x : (!image) -> tensor<?x2x3x1xf8E4M3FN>
  %largest = tosa.max_pool2d %bytes kernel([2, 2]) stride([1, 1]) pad([0, 0, 1, 0]) : (tensor<?x2x3x1xf8E4M3FN>) -> tensor<?x1x3x1xf8E4M3FN>
  %1 = tosa.cast %largest : (tensor<?x1x3x1xf8E4M3FN>) -> tensor<?x1x3x1xf32>
  return %0, %1 : tensor<?x1x3x1xf32>, tensor<?x1x3x1xf32>
}

// CALL: nans --input="3x2xf32=1 nan nan nan 7 7" --expected_output="3xi32=1 0 0" --expected_output="3xi32=0 0 0" --expected_output="3x1xf32=nan nan 7" --expected_output="3x1xf32=1 nan 7" --expected_output="3x2xf32=1 -1 -1 -1 2 2"
func.func @nans(%x: tensor<3x2xf32>) -> (tensor<3xi32>, tensor<3xi32>, tensor<3x1xf32>, tensor<3x1xf32>, tensor<3x2xf32>) {
  %0 = tosa.argmax %x axis(1) : (tensor<3x2xf32>) -> tensor<3xi32>
  %1 = tosa.argmax %x {axis = 1 : i32, nan_mode = IGNORE} : (tensor<3x2xf32>) -> tensor<3xi32>
  %2 = tosa.reduce_max %x axis(1) nan_mode<PROPAGATE> : (tensor<3x2xf32>) -> tensor<3x1xf32>
  %3 = tosa.reduce_min %x {axis = 1 : i32, nan_mode = "IGNORE"} : (tensor<3x2xf32>) -> tensor<3x1xf32>
  %4 = tosa.clamp %x min_val(-1.0 : f32) max_val(2.0 : f32) nan_mode<IGNORE> : (tensor<3x2xf32>) -> tensor<3x2xf32>
  return %0, %1, %2, %3, %4 : tensor<3xi32>, tensor<3xi32>, tensor<3x1xf32>, tensor<3x1xf32>, tensor<3x2xf32>
}

// CALL: cast --input="6xf32=0.5 1.5 -2.5 2.6 300 -inf" --expected_output="6xi8=0 2 -2 3 127 -128"
func.func @cast(%x: tensor<6xf32>) -> tensor<6xi8> {
  %0 = tosa.cast %x : (tensor<6xf32>) -> tensor<6xi8>
  return %0 : tensor<6xi8>
}

// A dynamic size of 1 is broadcast. The sum's rank is left open.
// CALL: broadcast --input="1xf32=1" --input="3xf32=1 2 3" --expected_output="3xf32=4 6 8"
// CALL: broadcast --input="2xf32=1 2" --input="2xf32=3 4" --expected_output="2xf32=8 12"
// FAILS: "must be equal or 1" broadcast --input="2xf32=1 2" --input="3xf32=1 2 3"
func.func @broadcast(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tosa.add %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<*xf32>
  %1 = tosa.add %0, %0 : (tensor<*xf32>, tensor<*xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CALL: resize --input="1x1x2x1xf32=0 8" --expected_output="1x1x4x1xf32=0 2 6 8" --expected_output="1x1x4x1xf32=0 0 8 8"
func.func @resize(%x: tensor<?x1x2x1xf32>) -> (tensor<?x1x4x1xf32>, tensor<?x1x4x1xf32>) {
  %scale = tosa.const_shape values(dense<[1, 1, 4, 2]> : tensor<4xindex>) : () -> !tosa.shape<4>
  %offset = tosa.const_shape values(dense<[0, -1]> : tensor<2xindex>) : () -> !tosa.shape<2>
  %border = tosa.const_shape values(dense<[0, 1]> : tensor<2xindex>) : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %scale, %offset, %border mode<BILINEAR> : (tensor<?x1x2x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x1x4x1xf32>
  %1 = tosa.resize %x, %scale, %offset, %border mode<NEAREST_NEIGHBOR> : (tensor<?x1x2x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x1x4x1xf32>
  return %0, %1 : tensor<?x1x4x1xf32>, tensor<?x1x4x1xf32>
}

// The inverse of the transform is the input times the number of elements.
// CALL: fourier --input="1x2x4xf32=1 2 3 4 0 0 0 1" --expected_output="1x2x3xf32=11 -2 -3 9 -2 -1" --expected_output="1x2x3xf32=0 3 0 0 1 0" --expected_output="1x2x4xf32=8 16 24 32 0 0 0 8"
func.func @fourier(%x: tensor<1x2x4xf32>) -> (tensor<1x2x3xf32>, tensor<1x2x3xf32>, tensor<1x2x4xf32>) {
  %half:2 = tosa.rfft2d %x : (tensor<1x2x4xf32>) -> (tensor<1x2x3xf32>, tensor<1x2x3xf32>)
  %there:2 = tosa.fft2d %x, %x inverse(false) : (tensor<1x2x4xf32>, tensor<1x2x4xf32>) -> (tensor<1x2x4xf32>, tensor<1x2x4xf32>)
  %back:2 = tosa.fft2d %there#0, %there#1 inverse(true) : (tensor<1x2x4xf32>, tensor<1x2x4xf32>) -> (tensor<1x2x4xf32>, tensor<1x2x4xf32>)
  return %half#0, %half#1, %back#1 : tensor<1x2x3xf32>, tensor<1x2x3xf32>, tensor<1x2x4xf32>
}
