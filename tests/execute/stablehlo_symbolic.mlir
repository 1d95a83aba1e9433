// CALL: reshape --input="2x3xi32=10 20 30 40 50 60" --expected_output="6xi32=10 21 32 43 54 65"
// CALL: reshape --input=0x3xi32= --expected_output=0xi32=
func.func @reshape(%x: tensor<?x3xi32>) -> tensor<?xi32> {
  %three = stablehlo.constant dense<3> : tensor<i32>
  %n = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?x3xi32>) -> tensor<i32>
  %count = stablehlo.multiply %n, %three : tensor<i32>
  %shape = stablehlo.reshape %count : (tensor<i32>) -> tensor<1xi32>
  %0 = stablehlo.dynamic_reshape %x, %shape : (tensor<?x3xi32>, tensor<1xi32>) -> tensor<?xi32>
  %1 = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<1xi32>) -> tensor<?xi32>
  %2 = stablehlo.add %0, %1 : tensor<?xi32>
  return %2 : tensor<?xi32>
}

// CALL: broadcast --input="1xf32=7" --input="2xi32=2 3" --expected_output="2x3xf32=7 7 7 7 7 7"
// CALL: broadcast --input="3xf32=1 2 3" --input="2xi32=2 3" --expected_output="2x3xf32=1 2 3 1 2 3"
// FAILS: "cannot be broadcast" broadcast --input="2xf32=1 2" --input="2xi32=2 3"
// FAILS: "a size is negative" broadcast --input="1xf32=1" --input="2xi32=-2 3"
func.func @broadcast(%x: tensor<?xf32>, %shape: tensor<2xi32>) -> tensor<?x?xf32> {
  %0 = stablehlo.dynamic_broadcast_in_dim %x, %shape, dims = [1] : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CALL: slice --input="5xf32=1 2 3 4 5" --input=1xi32=1 --input=1xi32=4 --input=1xi32=2 --expected_output="2xf32=2 4"
// FAILS: "the slice leaves its tensor" slice --input="5xf32=1 2 3 4 5" --input=1xi32=1 --input=1xi32=9 --input=1xi32=2
// FAILS: "stride is not positive" slice --input="5xf32=1 2 3 4 5" --input=1xi32=1 --input=1xi32=4 --input=1xi32=0
func.func @slice(%x: tensor<?xf32>, %start: tensor<1xi32>, %limit: tensor<1xi32>, %step: tensor<1xi32>) -> tensor<?xf32> {
  %0 = stablehlo.real_dynamic_slice %x, %start, %limit, %step : (tensor<?xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CALL: pad --input="3xf32=1 2 3" --input=1xi32=1 --input=1xi32=-1 --input=1xi32=1 --expected_output="5xf32=9 1 9 2 9"
// CALL: pad --input=0xf32= --input=1xi32=1 --input=1xi32=1 --input=1xi32=3 --expected_output="2xf32=9 9"
// FAILS: "interior padding is negative" pad --input="3xf32=1 2 3" --input=1xi32=1 --input=1xi32=1 --input=1xi32=-1
func.func @pad(%x: tensor<?xf32>, %low: tensor<1xi32>, %high: tensor<1xi32>, %gap: tensor<1xi32>) -> tensor<?xf32> {
  %nine = stablehlo.constant dense<9.0> : tensor<f32>
  %0 = stablehlo.dynamic_pad %x, %nine, %low, %high, %gap : (tensor<?xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CALL: gather --input="5xf32=1 2 3 4 5" --input="2xi32=1 4" --input=1xi32=2 --expected_output="2x2xf32=2 3 4 5"
// FAILS: "larger than the operand" gather --input="5xf32=1 2 3 4 5" --input="2xi32=1 4" --input=1xi32=6
func.func @gather(%x: tensor<?xf32>, %i: tensor<2xi32>, %size: tensor<1xi32>) -> tensor<2x?xf32> {
  %0 = "stablehlo.dynamic_gather"(%x, %i, %size) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], start_index_map = [0], index_vector_dim = 1,>}>
      : (tensor<?xf32>, tensor<2xi32>, tensor<1xi32>) -> tensor<2x?xf32>
  return %0 : tensor<2x?xf32>
}

// CALL: open_indices --input="2x2xf32=1 2 3 4" --input="1x2xi32=1 0" --expected_output=1xf32=3
// FAILS: "wrong number of components" open_indices --input="2x2xf32=1 2 3 4" --input=1x1xi32=1
func.func @open_indices(%x: tensor<2x2xf32>, %i: tensor<?x?xi32>) -> tensor<?xf32> {
  %0 = "stablehlo.gather"(%x, %i) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0, 1], start_index_map = [0, 1], index_vector_dim = 1>,
      slice_sizes = array<i64: 1, 1>}> : (tensor<2x2xf32>, tensor<?x?xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CALL: convolution --input="1x4x1xf32=1 2 3 4" --input="2x1x1xf32=1 10" --input="1x2xi32=1 1" --expected_output="1x3x1xf32=10 32 4"
// CALL: convolution --input="1x4x1xf32=1 2 3 4" --input="2x1x1xf32=1 10" --input="1x2xi32=-1 0" --expected_output="1x1x1xf32=32"
func.func @convolution(%x: tensor<1x?x1xf32>, %k: tensor<2x1x1xf32>, %padding: tensor<1x2xi32>) -> tensor<1x?x1xf32> {
  %0 = "stablehlo.dynamic_conv"(%x, %k, %padding) <{batch_group_count = 1 : i64, feature_group_count = 1 : i64, window_strides = array<i64: 2>,
      dimension_numbers = #stablehlo.conv<raw input_batch_dimension = 0, input_feature_dimension = 2, input_spatial_dimensions = [1],
        kernel_input_feature_dimension = 1, kernel_output_feature_dimension = 2, kernel_spatial_dimensions = [0],
        output_batch_dimension = 0, output_feature_dimension = 2, output_spatial_dimensions = [1]>}>
      : (tensor<1x?x1xf32>, tensor<2x1x1xf32>, tensor<1x2xi32>) -> tensor<1x?x1xf32>
  return %0 : tensor<1x?x1xf32>
}

func.func @sum(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.add %a, %b : tensor<f32>
  stablehlo.return %0 : tensor<f32>
}

// CALL: window --input="4xf32=1 2 3 4" --input=1xi32=3 --input="1x2xi32=1 0" --expected_output="3xf32=3 6 9"
func.func @window(%x: tensor<?xf32>, %size: tensor<1xi32>, %padding: tensor<1x2xi32>) -> tensor<?xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %one = stablehlo.constant dense<1> : tensor<1xi32>
  %0 = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%x, %zero, %size, %one, %one, %one, %padding) {called_computations = [@sum]}
      : (tensor<?xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @less(%a: tensor<f32>, %b: tensor<f32>) -> tensor<i1> {
  %0 = stablehlo.compare LT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
  stablehlo.return %0 : tensor<i1>
}

// CALL: top_k --input="4xf32=5 7 1 7" --input=i32=3 --expected_output="3xi32=1 3 0" --expected_output="3xf32=1 5 7"
// FAILS: "k is out of range" top_k --input="4xf32=5 7 1 7" --input=i32=5
func.func @top_k(%x: tensor<?xf32>, %k: tensor<i32>) -> (tensor<?xi32>, tensor<?xf32>) {
  %start = stablehlo.constant dense<0x7F800000> : tensor<f32>
  %0:2 = stablehlo.custom_call @stablehlo.dynamic_top_k(%x, %k) : (tensor<?xf32>, tensor<i32>) -> (tensor<?xf32>, tensor<?xi32>)
  %1 = stablehlo.custom_call @stablehlo.dynamic_approx_top_k(%x, %start, %k) {called_computations = [@less], mhlo.backend_config = {reduction_dim = 0 : i64}}
      : (tensor<?xf32>, tensor<f32>, tensor<i32>) -> tensor<?xf32>
  return %0#1, %1 : tensor<?xi32>, tensor<?xf32>
}

// CALL: growing --input="2xf32=1 2" --expected_output="8xf32=1 2 1 2 1 2 1 2"
func.func @growing(%x: tensor<?xf32>) -> tensor<?xf32> {
  %five = stablehlo.constant dense<5> : tensor<i32>
  %0 = stablehlo.while(%h = %x) : tensor<?xf32>
  cond {
    %n = stablehlo.get_dimension_size %h, dim = 0 : (tensor<?xf32>) -> tensor<i32>
    %more = stablehlo.compare LT, %n, %five : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %twice = stablehlo.concatenate %h, %h, dim = 0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    stablehlo.return %twice : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}
