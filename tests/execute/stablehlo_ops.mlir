// CALL: integers --input="6xi32=7 -7 7 -2147483648 0 -9" --input="6xi32=2 2 0 -1 40 32" --input="4xui8=200 3 2 255" --input="4xui8=0 131 130 7" --expected_output="6xi32=3 -3 -1 -2147483648 0 0" --expected_output="6xi32=1 -1 7 0 0 -9" --expected_output="6xi32=1 -2 7 -1 0 -1" --expected_output="6xi32=1 -1 1 -1 0 -1" --expected_output="4xui8=255 0 0 36" --expected_output="4xui8=200 3 2 3"
func.func @integers(%a: tensor<6xi32>, %b: tensor<6xi32>, %u: tensor<4xui8>, %v: tensor<4xui8>)
    -> (tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<4xui8>, tensor<4xui8>) {
  %0 = stablehlo.divide %a, %b : tensor<6xi32>
  %1 = stablehlo.remainder %a, %b : tensor<6xi32>
  %2 = stablehlo.shift_right_arithmetic %a, %b : tensor<6xi32>
  %3 = stablehlo.sign %a : tensor<6xi32>
  %4 = stablehlo.divide %u, %v : tensor<4xui8>
  %5 = stablehlo.remainder %u, %v : tensor<4xui8>
  return %0, %1, %2, %3, %4, %5 : tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<6xi32>, tensor<4xui8>, tensor<4xui8>
}

// CALL: unsigned_power --input="4xui8=200 3 2 255" --input="4xui8=0 131 130 7" --expected_output="4xui8=1 27 0 255"
func.func @unsigned_power(%u: tensor<4xui8>, %v: tensor<4xui8>) -> tensor<4xui8> {
  %0 = stablehlo.power %u, %v : tensor<4xui8>
  return %0 : tensor<4xui8>
}

// CALL: floats --input="7xf32=1.125 1.375 -300 0.001 nan -0 239" --expected_output="7xf32=1 1.5 -inf 0 nan -0 224" --expected_output="7xf32=1 1 -1 1 nan -0 1" --expected_output="7x2xui16=0 16272 0 16304 0 50070 4719 14979 0 32704 0 32768 0 17263" --expected_output="7xi32=1066401792 1068498944 -1013579776 981668463 2143289344 -2147483648 1131347968"
func.func @floats(%x: tensor<7xf32>) -> (tensor<7xf32>, tensor<7xf32>, tensor<7x2xui16>, tensor<7xi32>) {
  %0 = stablehlo.reduce_precision %x, format = e4m2 : tensor<7xf32>
  %1 = stablehlo.sign %x : tensor<7xf32>
  %2 = stablehlo.bitcast_convert %x : (tensor<7xf32>) -> tensor<7x2xui16>
  %3 = stablehlo.bitcast_convert %2 : (tensor<7x2xui16>) -> tensor<7xi32>
  return %0, %1, %2, %3 : tensor<7xf32>, tensor<7xf32>, tensor<7x2xui16>, tensor<7xi32>
}

// CALL: moves --input="2x3xf32=1 2 3 4 5 6" --input="f32=9" --expected_output="4x5xf32=9 9 9 9 9 9 9 2 9 9 9 9 9 9 9 9 9 5 9 9" --expected_output="2x4xf32=2 6 4 2 5 3 1 5" --expected_output="2x3xf32=-3 -4 -5 -6 -7 -8"
func.func @moves(%x: tensor<2x3xf32>, %v: tensor<f32>) -> (tensor<4x5xf32>, tensor<2x4xf32>, tensor<2x3xf32>) {
  %0 = stablehlo.pad %x, %v, low = [1, -1], high = [0, -1], interior = [1, 2] : (tensor<2x3xf32>, tensor<f32>) -> tensor<4x5xf32>
  %1 = stablehlo.reverse %x, dims = [0, 1] : tensor<2x3xf32>
  %2 = stablehlo.concatenate %x, %1, %x, dim = 1 : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x9xf32>
  %3 = stablehlo.slice %2 [0:2, 1:8:2] : (tensor<2x9xf32>) -> tensor<2x4xf32>
  %4 = stablehlo.broadcast %v, sizes = [2, 3] : (tensor<f32>) -> tensor<2x3xf32>
  %5 = "stablehlo.map"(%1, %4) <{dimensions = array<i64: 0, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %d = stablehlo.subtract %a, %b : tensor<f32>
    stablehlo.return %d : tensor<f32>
  }) : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0, %3, %5 : tensor<4x5xf32>, tensor<2x4xf32>, tensor<2x3xf32>
}

// CALL: clamped --input="5xf32=1 2 3 4 5" --input="i32=1" --input="ui32=2" --expected_output="5xf32=1 2 2 3 5"
// CALL: clamped --input="5xf32=1 2 3 4 5" --input="i32=-3" --input="ui32=4000000000" --expected_output="5xf32=1 2 3 1 2"
// CALL: clamped --input="5xf32=1 2 3 4 5" --input="i32=9" --input="ui32=0" --expected_output="5xf32=4 5 3 4 5"
func.func @clamped(%x: tensor<5xf32>, %i: tensor<i32>, %u: tensor<ui32>) -> tensor<5xf32> {
  %0 = stablehlo.dynamic_slice %x, %i, sizes = [2] : (tensor<5xf32>, tensor<i32>) -> tensor<2xf32>
  %1 = stablehlo.dynamic_update_slice %x, %0, %u : (tensor<5xf32>, tensor<2xf32>, tensor<ui32>) -> tensor<5xf32>
  return %1 : tensor<5xf32>
}

// CALL: scatter_batched --input="2x4xf32=1 2 3 4 5 6 7 8" --input="3x2xi32=0 2 1 -1 3 2" --input="2x3x2xf32=10 20 30 40 50 60 70 80 90 100 110 120" --expected_output="2x4xf32=-9 -98 -87 4 5 6 -73 -192"
func.func @scatter_batched(%x: tensor<2x4xf32>, %i: tensor<3x2xi32>, %u: tensor<2x3x2xf32>) -> tensor<2x4xf32> {
  %0 = "stablehlo.scatter"(%x, %i, %u) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], input_batching_dims = [0],
      scatter_indices_batching_dims = [1], scatter_dims_to_operand_dims = [1], index_vector_dim = 2>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %d = stablehlo.subtract %a, %b : tensor<f32>
    stablehlo.return %d : tensor<f32>
  }) : (tensor<2x4xf32>, tensor<3x2xi32>, tensor<2x3x2xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// CALL: sort --input="2x4xf32=0 nan -0 -1 3 1 3 1" --expected_output="2x4xi32=3 2 0 1 1 3 0 2"
func.func @sort(%x: tensor<2x4xf32>) -> tensor<2x4xi32> {
  %i = stablehlo.iota dim = 1 : tensor<2x4xi32>
  %0:2 = "stablehlo.sort"(%x, %i) <{dimension = -1 : i64, is_stable = true}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>, %c: tensor<i32>, %d: tensor<i32>):
    %l = stablehlo.compare LT, %a, %b, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %l : tensor<i1>
  }) : (tensor<2x4xf32>, tensor<2x4xi32>) -> (tensor<2x4xf32>, tensor<2x4xi32>)
  return %0#1 : tensor<2x4xi32>
}

// The second is a scan. The third looks like one, but its start is not neutral.
// CALL: windows --input="2x4xf32=1 2 3 4 -5 6 -7 8" --expected_output="2x2xf32=2 6 6 14" --expected_output="2x4xf32=10 9 7 4 2 7 1 8" --expected_output="2x4xf32=1 2 3 4 0 6 6 8"
func.func @windows(%x: tensor<2x4xf32>) -> (tensor<2x2xf32>, tensor<2x4xf32>, tensor<2x4xf32>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 2, 2>, window_strides = array<i64: 1, 2>,
      base_dilations = array<i64: 2, 1>, window_dilations = array<i64: 1, 2>, padding = dense<[[0, 0], [1, 0]]> : tensor<2x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %s = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %s : tensor<f32>
  }) : (tensor<2x4xf32>, tensor<f32>) -> tensor<2x2xf32>
  %1 = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 1, 4>, padding = dense<[[0, 0], [0, 3]]> : tensor<2x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %s = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %s : tensor<f32>
  }) : (tensor<2x4xf32>, tensor<f32>) -> tensor<2x4xf32>
  %2 = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 1, 4>, padding = dense<[[0, 0], [3, 0]]> : tensor<2x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %s = stablehlo.maximum %a, %b : tensor<f32>
    stablehlo.return %s : tensor<f32>
  }) : (tensor<2x4xf32>, tensor<f32>) -> tensor<2x4xf32>
  return %0, %1, %2 : tensor<2x2xf32>, tensor<2x4xf32>, tensor<2x4xf32>
}

// CALL: select_and_scatter --input="5xf32=-3 -1 -1 -4 -2" --input="3xf32=10 20 40" --expected_output="5xf32=0 30 0 0 40"
func.func @select_and_scatter(%x: tensor<5xf32>, %source: tensor<3xf32>) -> tensor<5xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = "stablehlo.select_and_scatter"(%x, %source, %zero) <{window_dimensions = array<i64: 3>, window_strides = array<i64: 2>, padding = dense<1> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %g = stablehlo.compare GE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %g : tensor<i1>
  }, {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %s = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %s : tensor<f32>
  }) : (tensor<5xf32>, tensor<3xf32>, tensor<f32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// CALL: batch_groups_reversed --input="4x3x1xf32=1 2 3 4 5 6 7 8 9 10 11 12" --input="2x1x4xf32=1 -2 3 0 5 1 -1 2" --expected_output="2x2x4xf32=7 -3 17 14 13 -4 19 16 25 -6 23 20 31 -7 25 22"
func.func @batch_groups_reversed(%x: tensor<4x3x1xf32>, %k: tensor<2x1x4xf32>) -> tensor<2x2x4xf32> {
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {reverse = [true]}
      {batch_group_count = 2 : i64, feature_group_count = 1 : i64} : (tensor<4x3x1xf32>, tensor<2x1x4xf32>) -> tensor<2x2x4xf32>
  return %0 : tensor<2x2x4xf32>
}

// Along one axis the kernel is a multiple of the dilation, and along the other it is not.
// CALL: transposed --input="1x2x3x2xf32=1 2 3 4 5 6 7 8 9 10 11 12" --input="2x4x1x2xf32=1 -2 3 0 5 1 -1 2 4 4 -3 1 2 7 0 -5" --expected_output="1x4x5x2xf32=6 28 -9 4 12 -14 10 42 -15 6 15 4 9 0 -2 4 25 6 15 0 18 70 -27 10 36 -20 22 84 -33 12 45 10 27 0 -2 4 55 12 33 0"
func.func @transposed(%x: tensor<1x2x3x2xf32>, %k: tensor<2x4x1x2xf32>) -> tensor<1x4x5x2xf32> {
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {pad = [[1, 1], [-1, 2]], lhs_dilate = [2, 3]}
      {batch_group_count = 1 : i64, feature_group_count = 2 : i64} : (tensor<1x2x3x2xf32>, tensor<2x4x1x2xf32>) -> tensor<1x4x5x2xf32>
  return %0 : tensor<1x4x5x2xf32>
}

// CALL: batch_norms --input="3x2xf32=1 2 4 -3 9 5" --input="2xf32=2 3" --input="2xf32=1 -1" --input="3x2xf32=3 1 -2 5 1 1" --expected_output="3x2xf32=-1.173005 -0.4073623 0.604908 -4.852145 3.568097 2.259507" --expected_output="3x2xf32=0.01227021 -1.296319 -2.950919 2.259507 -1.173005 -1.296319" --expected_output="3x2xf32=1.043621 -0.8846202 -1.64204 0.4162918 0.5984197 0.4683282" --expected_output="2xf32=-1.580368 -5.136194" --expected_output="2xf32=2 7"
func.func @batch_norms(%x: tensor<3x2xf32>, %scale: tensor<2xf32>, %offset: tensor<2xf32>, %g: tensor<3x2xf32>)
    -> (tensor<3x2xf32>, tensor<3x2xf32>, tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %0:3 = "stablehlo.batch_norm_training"(%x, %scale, %offset) <{epsilon = 0.5 : f32, feature_index = 1 : i64}>
      : (tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>)
  %1 = "stablehlo.batch_norm_inference"(%g, %scale, %offset, %0#1, %0#2) <{epsilon = 0.5 : f32, feature_index = 1 : i64}>
      : (tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  %2:3 = "stablehlo.batch_norm_grad"(%x, %scale, %0#1, %0#2, %g) <{epsilon = 0.5 : f32, feature_index = 1 : i64}>
      : (tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<3x2xf32>) -> (tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>)
  return %0#0, %1, %2#0, %2#1, %2#2 : tensor<3x2xf32>, tensor<3x2xf32>, tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>
}

// The branch that each trip takes is numbered from -1, so the first trip and the last ones take the last.
// CALL: control --input="i32=4" --input="2xf32=1 2" --input="2x2xf32=1 2 0 -1" --expected_output="i32=4" --expected_output="2xf32=102 20"
// CALL: control --input="i32=-1" --input="2xf32=1 2" --input="2x2xf32=1 2 0 -1" --expected_output="i32=-1" --expected_output="2xf32=1 2"
func.func @control(%n: tensor<i32>, %x: tensor<2xf32>, %w: tensor<2x2xf32>) -> (tensor<i32>, tensor<2xf32>) {
  %first = stablehlo.constant dense<-1> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %0:4 = stablehlo.while(%i = %first, %limit = %n, %h = %x, %m = %w) : tensor<i32>, tensor<i32>, tensor<2xf32>, tensor<2x2xf32>
  cond {
    %more = stablehlo.compare LT, %i, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = "stablehlo.case"(%i) ({
      %p = stablehlo.dot %m, %h : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2xf32>
      stablehlo.return %p : tensor<2xf32>
    }, {
      %p = stablehlo.multiply %h, %h : tensor<2xf32>
      stablehlo.return %p : tensor<2xf32>
    }, {
      %p = stablehlo.add %h, %x : tensor<2xf32>
      stablehlo.return %p : tensor<2xf32>
    }) : (tensor<i32>) -> tensor<2xf32>
    %j = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %j, %limit, %next, %m : tensor<i32>, tensor<i32>, tensor<2xf32>, tensor<2x2xf32>
  }
  return %0#0, %0#2 : tensor<i32>, tensor<2xf32>
}

// CALL: tuples --input="2xf32=1 2" --input=i1=1 --expected_output="2xf32=-1 -2" --expected_output=i1=1
// CALL: tuples --input="2xf32=1 2" --input=i1=0 --expected_output="2xf32=1 2" --expected_output=i1=0
func.func @tuples(%token: !stablehlo.token, %t: tuple<tensor<2xf32>, tensor<i1>>) -> (tuple<tensor<2xf32>, tensor<i1>>, !stablehlo.token) {
  %p = stablehlo.get_tuple_element %t[1] : (tuple<tensor<2xf32>, tensor<i1>>) -> tensor<i1>
  %0 = "stablehlo.if"(%p) ({
    %x = stablehlo.get_tuple_element %t[0] : (tuple<tensor<2xf32>, tensor<i1>>) -> tensor<2xf32>
    %y = stablehlo.negate %x : tensor<2xf32>
    %u = stablehlo.tuple %y, %p : tuple<tensor<2xf32>, tensor<i1>>
    stablehlo.return %u : tuple<tensor<2xf32>, tensor<i1>>
  }, {
    stablehlo.return %t : tuple<tensor<2xf32>, tensor<i1>>
  }) : (tensor<i1>) -> tuple<tensor<2xf32>, tensor<i1>>
  %1:2 = stablehlo.optimization_barrier %0, %token : tuple<tensor<2xf32>, tensor<i1>>, !stablehlo.token
  %new = stablehlo.create_token : !stablehlo.token
  %2 = stablehlo.after_all %1#1, %new : !stablehlo.token
  return %1#0, %2 : tuple<tensor<2xf32>, tensor<i1>>, !stablehlo.token
}

sdy.mesh @mesh = <["x"=1]>

// CALL: one_device --input="2xf32=1 2" --expected_output="2xf32=1 2" --expected_output="2xf32=0 0" --expected_output=ui32=0
func.func @one_device(%x: tensor<2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<2xf32>, tensor<2xf32>, tensor<ui32>) {
  %0 = sdy.sharding_constraint %x <@mesh, [{"x"}]> : tensor<2xf32>
  %1 = stablehlo.custom_call @Sharding(%0) {mhlo.sharding = "{replicated}"} : (tensor<2xf32>) -> tensor<2xf32>
  %2 = "stablehlo.all_reduce"(%1) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<0> : tensor<1x1xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %s = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %s : tensor<f32>
  }) : (tensor<2xf32>) -> tensor<2xf32>
  %3 = "stablehlo.collective_permute"(%2) <{source_target_pairs = dense<> : tensor<0x2xi64>}> : (tensor<2xf32>) -> tensor<2xf32>
  %4 = stablehlo.partition_id : tensor<ui32>
  return %2, %3, %4 : tensor<2xf32>, tensor<2xf32>, tensor<ui32>
}

// CALL: index_select --input="2x3xf32=1 2 3 4 5 6" --input="2x2xi32=2 0 -1 7" --expected_output="2x2xf32=3 1 4 6"
func.func @index_select(%x: tensor<2x3xf32>, %i: tensor<2x2xi32>) -> tensor<2x2xf32> {
  %0 = "stablehlo.torch_index_select"(%x, %i) <{dim = -1 : i64, batch_dims = 1 : i64}> : (tensor<2x3xf32>, tensor<2x2xi32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}
