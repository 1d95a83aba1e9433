// The ops of arith, math and linalg that are spelled out with others.
!longs = tensor<3xi64>
!floats = tensor<4xf32>
!halves = tensor<4xf16>

// CALL: extended --input="3xi64=-1 -9223372036854775808 4294967296" --input="3xi64=-1 6 4294967296" --expected_output="3xi64=0 -3 1" --expected_output="3xi64=-2 3 1" --expected_output="3xi1=1 0 0" --expected_output="3xi1=0 1 0"
func.func @extended(%a: !longs, %b: !longs) -> (!longs, !longs, tensor<3xi1>, tensor<3xi1>) {
  %signed:2 = arith.mulsi_extended %a, %b : !longs
  %unsigned:2 = arith.mului_extended %a, %b : !longs
  %sum:2 = arith.addui_extended %a, %b : !longs, tensor<3xi1>
  %difference:2 = arith.subui_extended %b, %a : !longs, tensor<3xi1>
  return %signed#1, %unsigned#1, %sum#1, %difference#1 : !longs, !longs, tensor<3xi1>, tensor<3xi1>
}

// CALL: on_the_host --input=-3 --input=2000000000 --expected_output=-1705032704 --expected_output=-2
func.func @on_the_host(%a: i32, %b: i32) -> (i32, i32) {
  %low, %high = arith.mulsi_extended %a, %b : i32
  return %low, %high : i32, i32
}

// From 2048 on, f16 has only even numbers.
// CALL: rounding --atol=0 --rtol=0 --input="4xf32=2049 -2049 2050.5 1e9" --expected_output="4xf16=2048 -2050 2050 65504" --expected_output="4xf16=2050 -2048 2052 inf" --expected_output="4xf16=2048 -2048 2050 65504" --expected_output="4xf16=2050 -2050 2050 inf" --expected_output="4xf32=2064 -2048 2064 inf"
func.func @rounding(%x: !floats) -> (!halves, !halves, !halves, !halves, !floats) {
  %0 = arith.truncf %x downward : !floats to !halves
  %1 = arith.truncf %x upward : !floats to !halves
  %2 = arith.truncf %x toward_zero : !floats to !halves
  %3 = arith.truncf %x to_nearest_away : !floats to !halves
  %short = arith.convertf %3 upward : !halves to tensor<4xbf16>
  %4 = arith.extf %short : tensor<4xbf16> to !floats
  return %0, %1, %2, %3, %4 : !halves, !halves, !halves, !halves, !floats
}

// CALL: classes --atol=0 --input="4xf16=1e-5 -3 nan inf" --expected_output="4xf16=0 -3 nan inf" --expected_output="4xi1=0 1 0 0" --expected_output="4xf16=1 1 1 inf" --expected_output="4xf16=0 -1 nan 1"
func.func @classes(%x: !halves) -> (!halves, tensor<4xi1>, !halves, !halves) {
  %low = arith.constant dense<-1.0> : !halves
  %high = arith.constant dense<1.0> : !halves
  %0 = arith.flush_denormals %x : !halves
  %1 = math.isnormal %x : !halves
  %2 = arith.maximumnumf %x, %high : !halves
  %3 = math.clampf %0 to [%low, %high] : !halves
  return %0, %1, %2, %3 : !halves, tensor<4xi1>, !halves, !halves
}

// CALL: least_number --input="2xf32=nan 3" --input="2xf32=1 4" --expected_output="2xf32=1 3"
func.func @least_number(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %0 = arith.minimumnumf %x, %y : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CALL: sincos --input="2xf32=0 0.5235988" --expected_output="2xf32=0 0.5" --expected_output="2xf32=1 0.8660254"
func.func @sincos(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %sin, %cos = math.sincos %x : tensor<2xf32>
  return %sin, %cos : tensor<2xf32>, tensor<2xf32>
}

// CALL: random --input=7 --expected_output="2x2xf32=1.59853 2.626258 0.6397041 1.667433"
func.func @random(%seed: i32) -> tensor<2x2xf32> {
  %low = arith.constant -1.0 : f64
  %high = arith.constant 3.0 : f64
  %empty = tensor.empty() : tensor<2x2xf32>
  %0 = linalg.fill_rng_2d ins(%low, %high, %seed : f64, f64, i32) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CALL: scaled --input="3xf16=1 2 3" --input="2xf32=10 100" --input="3xi8=1 -1 2" --expected_output="f32=295"
func.func @scaled(%a: tensor<3xf16>, %blocks: tensor<2xf32>, %b: tensor<3xi8>) -> tensor<f32> {
  %half = arith.constant dense<0.5> : tensor<f32>
  %zero = arith.constant dense<0.0> : tensor<f32>
  %0 = linalg.scaled_contract
    indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k floordiv 2)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>, affine_map<(k) -> ()>]
    ins(%a, %blocks, %b, %half : tensor<3xf16>, tensor<2xf32>, tensor<3xi8>, tensor<f32>) outs(%zero : tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
