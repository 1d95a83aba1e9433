// Tensors of rank 0 and of no elements, as arguments, results, constants and state.

// CALL: constants --expected_output=0xf32= --expected_output=2x0xi4= --expected_output=0xi1= --expected_output=f8E5M2=3 --expected_output=0x3xf32=
func.func @constants() -> (tensor<0xf32>, tensor<2x0xi4>, tensor<0xi1>, tensor<f8E5M2>, tensor<0x3xf32>) {
  %a = arith.constant dense<> : tensor<0xf32>
  %b = arith.constant dense<[[], []]> : tensor<2x0xi4>
  %c = tensor.from_elements : tensor<0xi1>
  %d = arith.constant dense<3.0> : tensor<f8E5M2>
  %splat = arith.constant dense<1.0> : tensor<0x3xf32>
  %e = math.exp %splat : tensor<0x3xf32>
  return %a, %b, %c, %d, %e : tensor<0xf32>, tensor<2x0xi4>, tensor<0xi1>, tensor<f8E5M2>, tensor<0x3xf32>
}

// A sum of no products is what it starts from.
// CALL: products --input=2x0xf32= --input=0x3xf32= --input=0xf32= --expected_output=2x3xf32=5 --expected_output=2x3xf32=5 --expected_output=f32=5
func.func @products(%x: tensor<2x?xf32>, %y: tensor<?x3xf32>, %v: tensor<0xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>, tensor<f32>) {
  %start = arith.constant dense<5.0> : tensor<2x3xf32>
  %a = linalg.matmul ins(%x, %y : tensor<2x?xf32>, tensor<?x3xf32>) outs(%start : tensor<2x3xf32>) -> tensor<2x3xf32>
  %weights = arith.constant dense<> : tensor<0x3xf32>
  %b = linalg.matmul ins(%x, %weights : tensor<2x?xf32>, tensor<0x3xf32>) outs(%start : tensor<2x3xf32>) -> tensor<2x3xf32>
  %five = arith.constant dense<5.0> : tensor<f32>
  %c = linalg.dot ins(%v, %v : tensor<0xf32>, tensor<0xf32>) outs(%five : tensor<f32>) -> tensor<f32>
  return %a, %b, %c : tensor<2x3xf32>, tensor<2x3xf32>, tensor<f32>
}

// CALL: windows --input=0x4x4x2xf32= --input=1x4x4x0xf32= --expected_output=0x2x2x3xf32= --expected_output=1x2x2x3xf32=1 --expected_output=1x2x2x0xf32=
func.func @windows(%no_images: tensor<?x4x4x2xf32>, %no_channels: tensor<1x4x4x0xf32>) -> (tensor<?x2x2x3xf32>, tensor<1x2x2x3xf32>, tensor<1x2x2x0xf32>) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %count = tensor.dim %no_images, %c0 : tensor<?x4x4x2xf32>
  %start = tensor.splat %one[%count] : tensor<?x2x2x3xf32>
  %filter = arith.constant dense<2.0> : tensor<3x3x2x3xf32>
  %a = linalg.conv_2d_nhwc_hwcf ins(%no_images, %filter : tensor<?x4x4x2xf32>, tensor<3x3x2x3xf32>) outs(%start : tensor<?x2x2x3xf32>) -> tensor<?x2x2x3xf32>
  %ones = arith.constant dense<1.0> : tensor<1x2x2x3xf32>
  %no_filter = arith.constant dense<> : tensor<3x3x0x3xf32>
  %b = linalg.conv_2d_nhwc_hwcf ins(%no_channels, %no_filter : tensor<1x4x4x0xf32>, tensor<3x3x0x3xf32>) outs(%ones : tensor<1x2x2x3xf32>) -> tensor<1x2x2x3xf32>
  %window = tensor.empty() : tensor<3x3xf32>
  %nothing = tensor.empty() : tensor<1x2x2x0xf32>
  %c = linalg.pooling_nhwc_max ins(%no_channels, %window : tensor<1x4x4x0xf32>, tensor<3x3xf32>) outs(%nothing : tensor<1x2x2x0xf32>) -> tensor<1x2x2x0xf32>
  return %a, %b, %c : tensor<?x2x2x3xf32>, tensor<1x2x2x3xf32>, tensor<1x2x2x0xf32>
}

// CALL: scalars --input=i32=4 --expected_output=1x1xi32=4 --expected_output=i32=4 --expected_output=i32=8 --expected_output=i32=7 --expected_output=2xi32=4 --expected_output=i32=8
func.func @scalars(%x: tensor<i32>) -> (tensor<1x1xi32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<2xi32>, tensor<i32>) {
  %a = tensor.expand_shape %x [] output_shape [1, 1] : tensor<i32> into tensor<1x1xi32>
  %collapsed = tensor.collapse_shape %a [] : tensor<1x1xi32> into tensor<i32>
  %no_sizes = arith.constant dense<> : tensor<0xindex>
  %b = tensor.reshape %collapsed(%no_sizes) : (tensor<i32>, tensor<0xindex>) -> tensor<i32>
  %value = tensor.extract %x[] : tensor<i32>
  %twice = arith.addi %value, %value : i32
  %c = tensor.insert %twice into %x[] : tensor<i32>
  %d = tensor.generate {
    %seven = arith.constant 7 : i32
    tensor.yield %seven : i32
  } : tensor<i32>
  %pair = tensor.empty() : tensor<2xi32>
  %e = linalg.broadcast ins(%x : tensor<i32>) outs(%pair : tensor<2xi32>) dimensions = [0]
  %f = linalg.reduce { arith.addi } ins(%x : tensor<i32>) outs(%x : tensor<i32>) dimensions = []
  return %a, %b, %c, %d, %e, %f : tensor<1x1xi32>, tensor<i32>, tensor<i32>, tensor<i32>, tensor<2xi32>, tensor<i32>
}

// CALL: moves --input=0x2xf32= --expected_output=2x2xf32=9 --expected_output=0xf32= --expected_output=2x0xf32= --expected_output=2x2xf32=9 --expected_output=0x2xf32=
func.func @moves(%x: tensor<?x2xf32>) -> (tensor<?x2xf32>, tensor<?xf32>, tensor<2x0xf32>, tensor<?x2xf32>, tensor<?x2xf32>) {
  %nine = arith.constant 9.0 : f32
  %a = tensor.pad %x low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %nine : f32
  } : tensor<?x2xf32> to tensor<?x2xf32>
  %b = tensor.collapse_shape %x [[0, 1]] : tensor<?x2xf32> into tensor<?xf32>
  %c = tensor.extract_slice %a[0, 2] [2, 0] [1, 1] : tensor<?x2xf32> to tensor<2x0xf32>
  %d = tensor.concat dim(0) %x, %a, %x : (tensor<?x2xf32>, tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  %e = linalg.softmax dimension(0) ins(%x : tensor<?x2xf32>) outs(%x : tensor<?x2xf32>) -> tensor<?x2xf32>
  return %a, %b, %c, %d, %e : tensor<?x2xf32>, tensor<?xf32>, tensor<2x0xf32>, tensor<?x2xf32>, tensor<?x2xf32>
}

// A kernel that reads a tensor of no elements gets zero, and the host reports it.
// CALL: gather --input=0xf32= --expected_output=2xf32=0 --expected_output=2xf32=0
// FAILS: "outside" first --input=0xf32=
func.func @gather(%x: tensor<?xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %nothing = arith.constant dense<> : tensor<0xf32>
  %a = tensor.generate {
  ^bb0(%i: index):
    %element = tensor.extract %x[%i] : tensor<?xf32>
    tensor.yield %element : f32
  } : tensor<2xf32>
  %b = tensor.generate {
  ^bb0(%i: index):
    %element = tensor.extract %nothing[%i] : tensor<0xf32>
    tensor.yield %element : f32
  } : tensor<2xf32>
  return %a, %b : tensor<2xf32>, tensor<2xf32>
}

func.func @first(%x: tensor<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %element = tensor.extract %x[%c0] : tensor<?xf32>
  return %element : f32
}

// CALL: state --input=0xi32= --repeat=2 --expected_output=0xi32= --expected_output=0xf32=
// CALL: state --input="1xi32=3" --repeat=2 --expected_output="2xi32=3" --expected_output=0xf32=
util.global private mutable @log : tensor<?xi32>
util.global private mutable @nothing = dense<> : tensor<0xf32>
util.initializer {
  %none = arith.constant dense<> : tensor<0xi32>
  %open = tensor.cast %none : tensor<0xi32> to tensor<?xi32>
  util.global.store %open, @log : tensor<?xi32>
  util.return
}
func.func @state(%x: tensor<?xi32>) -> (tensor<?xi32>, tensor<0xf32>) {
  %old = util.global.load @log : tensor<?xi32>
  %new = tensor.concat dim(0) %old, %x : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  util.global.store %new, @log : tensor<?xi32>
  %nothing = util.global.load @nothing : tensor<0xf32>
  %negated = arith.negf %nothing : tensor<0xf32>
  util.global.store %negated, @nothing : tensor<0xf32>
  return %new, %nothing : tensor<?xi32>, tensor<0xf32>
}

// CALL: checks
func.func @checks() {
  %nothing = util.unfoldable_constant dense<> : tensor<0x2xf32>
  check.expect_almost_eq_const(%nothing, dense<> : tensor<0x2xf32>) : tensor<0x2xf32>
  %bytes = flow.tensor.bitcast %nothing : tensor<0x2xf32> -> tensor<3x0xi8>
  check.expect_all_true(%bytes) : tensor<3x0xi8>
  %one = util.unfoldable_constant dense<-3> : tensor<i4>
  check.expect_eq_const(%one, dense<13> : tensor<i4>) : tensor<i4>
  return
}

// CALL: stablehlo_scalar --input=f32=3 --expected_output=f32=3
func.func @stablehlo_scalar(%x: tensor<f32>) -> tensor<f32> {
  %y = stablehlo.dynamic_slice %x, , sizes = [] : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

// CALL: tosa_scalars --input=f32=-2.6 --expected_output=f8E4M3FN=-2.5 --expected_output=i8=-3 --expected_output=1x1xf32=-2.6 --expected_output=f32=6.76 --expected_output=f32=0
func.func @tosa_scalars(%x: tensor<f32>) -> (tensor<f8E4M3FN>, tensor<i8>, tensor<1x1xf32>, tensor<f32>, tensor<f32>) {
  %a = tosa.cast %x : (tensor<f32>) -> tensor<f8E4M3FN>
  %b = tosa.cast %x : (tensor<f32>) -> tensor<i8>
  %square = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c = tosa.reshape %x, %square : (tensor<f32>, !tosa.shape<2>) -> tensor<1x1xf32>
  %none = tosa.const_shape {values = dense<> : tensor<0xindex>} : () -> !tosa.shape<0>
  %back = tosa.reshape %c, %none : (tensor<1x1xf32>, !tosa.shape<0>) -> tensor<f32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %d = tosa.mul %x, %back, %shift : (tensor<f32>, tensor<f32>, tensor<1xi8>) -> tensor<f32>
  %e = tosa.clamp %x {min_val = 0.0 : f32, max_val = 1.0 : f32} : (tensor<f32>) -> tensor<f32>
  return %a, %b, %c, %d, %e : tensor<f8E4M3FN>, tensor<i8>, tensor<1x1xf32>, tensor<f32>, tensor<f32>
}
