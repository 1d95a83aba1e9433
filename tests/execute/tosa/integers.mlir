// TOSA's fixed-point arithmetic, to the bit.
!byte = tensor<1xi8>
!word = tensor<1xi32>

// The scale is 1/4. Rounding twice takes 1/4 to 1/2 and then to 1, and -1/2 to -1.
// CALL: rescale --input="6xi32=1 2 -2 -3 1000 -1000" --expected_output="6xi8=10 11 10 9 127 -128" --expected_output="6xi8=11 11 9 9 127 -128"
func.func @rescale(%x: tensor<6xi32>) -> (tensor<6xi8>, tensor<6xi8>) {
  %multiplier = tosa.const values(dense<1073741824> : !word) : () -> !word
  %shift = tosa.const values(dense<32> : !byte) : () -> !byte
  %from = tosa.const values(dense<0> : !word) : () -> !word
  %to = tosa.const values(dense<10> : !byte) : () -> !byte
  %0 = tosa.rescale %x, %multiplier, %shift, %from, %to scale32(true) rounding_mode<SINGLE_ROUND> per_channel(false) input_unsigned(false) output_unsigned(false)
    : (tensor<6xi32>, !word, !byte, !word, !byte) -> tensor<6xi8>
  %1 = tosa.rescale %x, %multiplier, %shift, %from, %to scale32(true) rounding_mode<DOUBLE_ROUND> per_channel(false) input_unsigned(false) output_unsigned(false)
    : (tensor<6xi32>, !word, !byte, !word, !byte) -> tensor<6xi8>
  return %0, %1 : tensor<6xi8>, tensor<6xi8>
}

// CALL: unsigned_channels --input="2x2xui8=0 130 255 250" --expected_output="2x2xui8=0 104 227 255"
func.func @unsigned_channels(%x: tensor<2x2x!quant.uniform<u8:f32, 0.5:128>>) -> tensor<2x2xui8> {
  %multiplier = tosa.const values(dense<16384> : tensor<2xi16>) : () -> tensor<2xi16>
  %shift = tosa.const values(dense<[14, 13]> : tensor<2xi8>) : () -> tensor<2xi8>
  %from = tosa.const values(dense<-128> : !byte) : () -> !byte
  %to = tosa.const values(dense<100> : !byte) : () -> !byte
  %0 = tosa.rescale %x, %multiplier, %shift, %from, %to {input_unsigned = true, output_unsigned = true, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = false}
    : (tensor<2x2x!quant.uniform<u8:f32, 0.5:128>>, tensor<2xi16>, tensor<2xi8>, !byte, !byte) -> tensor<2x2xui8>
  return %0 : tensor<2x2xui8>
}

// CALL: apply_scale --input=-2 --input=1073741824 --input=32 --expected_output=-1
func.func @apply_scale(%x: i32, %multiplier: i32, %wide_shift: i32) -> i32 {
  %shift = arith.trunci %wide_shift : i32 to i8
  %0 = tosa.apply_scale %x, %multiplier, %shift rounding_mode<DOUBLE_ROUND> : (i32, i32, i8) -> i32
  return %0 : i32
}

// Padding stands for the zero point. The mean's halves are rounded away from it.
// CALL: windows --input="1x1x3x1xi8=-128 127 0" --expected_output="1x1x3x1xi32=-1 -32641 16000" --expected_output="1x1x3x1xi8=-100 28 92"
func.func @windows(%x: tensor<1x1x3x1xi8>) -> (tensor<1x1x3x1xi32>, tensor<1x1x3x1xi8>) {
  %weights = tosa.const values(dense<[[[[127], [-128]]]]> : tensor<1x1x2x1xi8>) : () -> tensor<1x1x2x1x!quant.uniform<i8<-128:127>:f32:0, {0.25}>>
  %bias = tosa.const values(dense<-1> : !word) : () -> !word
  %lowest = tosa.const values(dense<-128> : !byte) : () -> !byte
  %zero = tosa.const values(dense<0> : !byte) : () -> !byte
  %other = tosa.const values(dense<-100> : !byte) : () -> !byte
  %0 = tosa.conv2d %x, %weights, %bias, %lowest, %zero pad([0, 0, 1, 0]) stride([1, 1]) dilation([1, 1]) acc_type(i32)
    : (tensor<1x1x3x1xi8>, tensor<1x1x2x1x!quant.uniform<i8<-128:127>:f32:0, {0.25}>>, !word, !byte, !byte) -> tensor<1x1x3x1xi32>
  %1 = tosa.avg_pool2d %x, %lowest, %other kernel([1, 2]) stride([1, 1]) pad([0, 0, 1, 0]) acc_type(i32) : (tensor<1x1x3x1xi8>, !byte, !byte) -> tensor<1x1x3x1xi8>
  return %0, %1 : tensor<1x1x3x1xi32>, tensor<1x1x3x1xi8>
}

// The sum, 3 * 2^30, does not fit 32 bits.
// CALL: wide_sums --input="1x1x3xi16=-32768" --input="1x3x1xi16=-32768" --expected_output="1x1x1xi32=805306368"
func.func @wide_sums(%a: tensor<1x1x3xi16>, %b: tensor<1x3x1xi16>) -> tensor<1x1x1xi32> {
  %zero = tosa.const values(dense<0> : tensor<1xi16>) : () -> tensor<1xi16>
  %sums = tosa.matmul %a, %b, %zero, %zero : (tensor<1x1x3xi16>, tensor<1x3x1xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<1x1x1xi48>
  %multiplier = tosa.const values(dense<1> : tensor<1xi16>) : () -> tensor<1xi16>
  %shift = tosa.const values(dense<2> : !byte) : () -> !byte
  %from = tosa.const values(dense<0> : tensor<1xi48>) : () -> tensor<1xi48>
  %to = tosa.const values(dense<0> : !word) : () -> !word
  %0 = tosa.rescale %sums, %multiplier, %shift, %from, %to scale32(false) rounding_mode<SINGLE_ROUND> per_channel(false) input_unsigned(false) output_unsigned(false)
    : (tensor<1x1x1xi48>, tensor<1xi16>, !byte, tensor<1xi48>, !word) -> tensor<1x1x1xi32>
  return %0 : tensor<1x1x1xi32>
}

// CALL: shifts --input="4xi32=5 -5 7 2000000000" --input="4xi32=0 1 2 3" --expected_output="4xi32=5 -2 2 250000000" --expected_output="4xi32=0 -1 4 1500000000" --expected_output="4xi8=95 105 93 100"
func.func @shifts(%x: tensor<4xi32>, %y: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi8>) {
  %two = tosa.const values(dense<2> : !byte) : () -> !byte
  %fifty = tosa.const values(dense<50> : !byte) : () -> !byte
  %0 = tosa.arithmetic_right_shift %x, %y round(true) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %1 = tosa.mul %x, %y, %two : (tensor<4xi32>, tensor<4xi32>, !byte) -> tensor<4xi32>
  %bytes = tosa.cast %x : (tensor<4xi32>) -> tensor<4xi8>
  %2 = tosa.negate %bytes, %fifty, %fifty : (tensor<4xi8>, !byte, !byte) -> tensor<4xi8>
  return %0, %1, %2 : tensor<4xi32>, tensor<4xi32>, tensor<4xi8>
}

// Entry n of each table is its position: times 3 in the long one, and wrapped in the short one.
// CALL: tables --input="3xi16=-32768 1 32767" --input="3xi8=-128 0 127" --expected_output="3xi32=0 98307 196605" --expected_output="3xi8=0 -128 -1"
func.func @tables(%words: tensor<3xi16>, %bytes: tensor<3xi8>) -> (tensor<3xi32>, tensor<3xi8>) {
  %long = tensor.generate {
  ^bb0(%n: index):
    %tripled = affine.apply affine_map<(n) -> (3 * n)>(%n)
    %entry = arith.index_cast %tripled : index to i16
    tensor.yield %entry : i16
  } : tensor<513xi16>
  %short = tensor.generate {
  ^bb0(%n: index):
    %entry = arith.index_cast %n : index to i8
    tensor.yield %entry : i8
  } : tensor<256xi8>
  %0 = tosa.table %words, %long : (tensor<3xi16>, tensor<513xi16>) -> tensor<3xi32>
  %1 = tosa.table %bytes, %short : (tensor<3xi8>, tensor<256xi8>) -> tensor<3xi8>
  return %0, %1 : tensor<3xi32>, tensor<3xi8>
}
