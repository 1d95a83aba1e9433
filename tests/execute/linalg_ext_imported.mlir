// A comparison that holds for ties keeps their order too.
// CALL: sort --input="4xi32=2 1 2 1" --input="4xi32=0 1 2 3" --expected_output="4xi32=1 1 2 2" --expected_output="4xi32=1 3 0 2"
func.func @sort(%keys: tensor<4xi32>, %tags: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %empty = tensor.empty() : tensor<4xi32>
  %sorted:2 = iree_linalg_ext.sort dimension(0) is_stable(true) ins(%keys, %tags : tensor<4xi32>, tensor<4xi32>) outs(%empty, %empty : tensor<4xi32>, tensor<4xi32>) {
  ^bb0(%a: i32, %b: i32, %c: i32, %d: i32):
    %before = arith.cmpi sle, %a, %b : i32
    iree_linalg_ext.yield %before : i1
  } -> tensor<4xi32>, tensor<4xi32>
  return %sorted#0, %sorted#1 : tensor<4xi32>, tensor<4xi32>
}

// CALL: topk --input="4xf32=3 9 1 9" --expected_output="3xf32=9 9 5" --expected_output="3xi32=1 3 77"
func.func @topk(%x: tensor<?xf32>) -> (tensor<3xf32>, tensor<3xi32>) {
  %values = arith.constant dense<[5.0, 0.0, 0.0]> : tensor<3xf32>
  %places = arith.constant dense<77> : tensor<3xi32>
  %top:2 = iree_linalg_ext.topk dimension(0) ins(%x : tensor<?xf32>) outs(%values, %places : tensor<3xf32>, tensor<3xi32>) {
  ^bb0(%a: f32, %b: f32):
    %before = arith.cmpf ogt, %a, %b : f32
    iree_linalg_ext.yield %before : i1
  } -> tensor<3xf32>, tensor<3xi32>
  return %top#0, %top#1 : tensor<3xf32>, tensor<3xi32>
}

// CALL: arg_compare --input="2x3xf32=1 4 4 7 2 3" --expected_output="2xf32=4 7" --expected_output="2xi32=11 10"
func.func @arg_compare(%x: tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xi32>) {
  %values = arith.constant dense<0.0> : tensor<2xf32>
  %places = arith.constant dense<0> : tensor<2xi32>
  %base = arith.constant 10 : index
  %best:2 = iree_linalg_ext.arg_compare dimension(1) ins(%x : tensor<2x3xf32>) outs(%values, %places : tensor<2xf32>, tensor<2xi32>) index_base(%base : index) {
  ^bb0(%a: f32, %b: f32):
    %wins = arith.cmpf ogt, %a, %b : f32
    iree_linalg_ext.yield %wins : i1
  } -> tensor<2xf32>, tensor<2xi32>
  return %best#0, %best#1 : tensor<2xf32>, tensor<2xi32>
}

// CALL: gather --input="3x2xi32=1 2 3 4 5 6" --input="2xi32=2 0" --input="2x2xi32=1 0 0 2" --expected_output="2x2xi32=5 6 1 2" --expected_output="2xi32=2 5"
func.func @gather(%x: tensor<3x2xi32>, %rows: tensor<2xi32>, %pairs: tensor<2x2xi32>) -> (tensor<2x2xi32>, tensor<2xi32>) {
  %wide = tensor.empty() : tensor<2x2xi32>
  %narrow = tensor.empty() : tensor<2xi32>
  %a = iree_linalg_ext.gather dimension_map = [0] ins(%x, %rows : tensor<3x2xi32>, tensor<2xi32>) outs(%wide : tensor<2x2xi32>) -> tensor<2x2xi32>
  %b = iree_linalg_ext.gather dimension_map = [1, 0] ins(%x, %pairs : tensor<3x2xi32>, tensor<2x2xi32>) outs(%narrow : tensor<2xi32>) -> tensor<2xi32>
  return %a, %b : tensor<2x2xi32>, tensor<2xi32>
}

// The transform of 1 2 3 4, whose elements come in bit-reversed order.
// CALL: fft --input="4xf32=1 3 2 4" --input=4xf32=0 --expected_output="4xf32=10 -2 -2 -2" --expected_output="4xf32=0 2 0 -2"
func.func @fft(%real: tensor<4xf32>, %imaginary: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %cosines = arith.constant dense<1.0> : tensor<1xf32>
  %sines = arith.constant dense<0.0> : tensor<1xf32>
  %a:2 = iree_linalg_ext.fft ins(%one, %cosines, %sines : index, tensor<1xf32>, tensor<1xf32>) outs(%real, %imaginary : tensor<4xf32>, tensor<4xf32>) : tensor<4xf32>, tensor<4xf32>
  %b:2 = iree_linalg_ext.fft ins(%two : index) outs(%a#0, %a#1 : tensor<4xf32>, tensor<4xf32>) : tensor<4xf32>, tensor<4xf32>
  return %b#0, %b#1 : tensor<4xf32>, tensor<4xf32>
}

#q = affine_map<(m, d, k, n) -> (m, d)>
#k = affine_map<(m, d, k, n) -> (k, d)>
#v = affine_map<(m, d, k, n) -> (k, n)>
#scale = affine_map<(m, d, k, n) -> ()>
#mask = affine_map<(m, d, k, n) -> (m, k)>
#out = affine_map<(m, d, k, n) -> (m, n)>
#row = affine_map<(m, d, k, n) -> (m)>

// The scores are 0 and ln 3, so the weights are a quarter and three quarters.
// CALL: attention --input=3x1xf32=1 --input="2x1xf32=0 2.1972246" --input="2x1xf32=4 8" --input="3x2xi1=1 1 1 0 0 0" --expected_output="3x1xf32=7 4 0"
func.func @attention(%q: tensor<?x1xf32>, %k: tensor<2x1xf32>, %v: tensor<2x1xf32>, %mask: tensor<3x2xi1>) -> tensor<3x1xf32> {
  %scale = arith.constant 0.5 : f32
  %empty = tensor.empty() : tensor<3x1xf32>
  %result = iree_linalg_ext.attention {indexing_maps = [#q, #k, #v, #scale, #mask, #out]}
      ins(%q, %k, %v, %scale, %mask : tensor<?x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>, f32, tensor<3x2xi1>) outs(%empty : tensor<3x1xf32>) {
  ^bb0(%score: f32):
    iree_linalg_ext.yield %score : f32
  } -> tensor<3x1xf32>
  return %result : tensor<3x1xf32>
}

// With no mask, scores that are all minus infinity have no softmax, as in IREE. With no keys the sum is 0.
// CALL: unmasked --input="2x1xf32=1 -inf" --input="2x1xf32=1 3.1972246" --input="2x1xf32=4 8" --expected_output="2x1xf32=7 nan"
// CALL: unmasked --input=2x1xf32=1 --input=0x1xf32=0 --input=0x1xf32=0 --expected_output=2x1xf32=0
func.func @unmasked(%q: tensor<2x1xf32>, %k: tensor<?x1xf32>, %v: tensor<?x1xf32>) -> tensor<2x1xf32> {
  %scale = arith.constant 0.5 : f32
  %result = iree_linalg_ext.attention {indexing_maps = [#q, #k, #v, #scale, #out]}
      ins(%q, %k, %v, %scale : tensor<2x1xf32>, tensor<?x1xf32>, tensor<?x1xf32>, f32) outs(%q : tensor<2x1xf32>) {
  ^bb0(%score: f32):
    iree_linalg_ext.yield %score : f32
  } -> tensor<2x1xf32>
  return %result : tensor<2x1xf32>
}

// The region adds ln 2 for each step along the keys, so the scores are 1 and 2 bits, after one of 0 bits.
// CALL: online --input=1x1xf32=1 --input=2x1xf32=0.6931472 --input="2x1xf32=4 8" --expected_output=1x1xf32=10.25 --expected_output=1xf32=2 --expected_output=1xf32=1.75
func.func @online(%q: tensor<1x1xf32>, %k: tensor<2x1xf32>, %v: tensor<2x1xf32>) -> (tensor<1x1xf32>, tensor<1xf32>, tensor<1xf32>) {
  %scale = arith.constant 1.0 : f32
  %total = arith.constant dense<1.0> : tensor<1x1xf32>
  %largest = arith.constant dense<0.0> : tensor<1xf32>
  %sum = arith.constant dense<1.0> : tensor<1xf32>
  %result:3 = iree_linalg_ext.online_attention {indexing_maps = [#q, #k, #v, #scale, #out, #row, #row]}
      ins(%q, %k, %v, %scale : tensor<1x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>, f32) outs(%total, %largest, %sum : tensor<1x1xf32>, tensor<1xf32>, tensor<1xf32>) {
  ^bb0(%score: f32):
    %key = iree_linalg_ext.index 2 : index
    %integer = arith.index_cast %key : index to i32
    %steps = arith.sitofp %integer : i32 to f32
    %bit = arith.constant 0.6931472 : f32
    %bias = arith.mulf %steps, %bit : f32
    %biased = arith.addf %score, %bias : f32
    iree_linalg_ext.yield %biased : f32
  } -> tensor<1x1xf32>, tensor<1xf32>, tensor<1xf32>
  return %result#0, %result#1, %result#2 : tensor<1x1xf32>, tensor<1xf32>, tensor<1xf32>
}
