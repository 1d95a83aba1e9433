// RUN: opt
!matrix = tensor<2x3xf32>
!flags = tensor<2x3xi1>
!one = tensor<f32>

func.func private @spelled_out(%a: !matrix) -> !matrix {
  %0 = stablehlo.tanh %a : !matrix
  %1 = stablehlo.compare LT, %a, %0, FLOAT : (!matrix, !matrix) -> !flags
  %2 = stablehlo.select %1, %a, %0 : !flags, !matrix
  %3 = stablehlo.convert %1 : (!flags) -> !matrix
  %4 = stablehlo.add %2, %3 : !matrix
  return %4 : !matrix
}

func.func @layout(%a: !matrix, %rows: tensor<5x1xi32>, %holds: tensor<i1>) {
  %0 = stablehlo.iota dim = 1 : tensor<2x3xui8>
  %1 = stablehlo.broadcast_in_dim %a, dims = [0, 2] : (!matrix) -> tensor<2x4x3xf32>
  %2 = stablehlo.transpose %a, dims = [1, 0] : (!matrix) -> tensor<3x2xf32>
  %3 = stablehlo.reshape %a : (!matrix) -> tensor<6xf32>
  %4 = stablehlo.get_dimension_size %a, dim = 0 : (!matrix) -> tensor<i32>
  %5 = "stablehlo.gather"(%a, %rows) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0],
      start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}> : (!matrix, tensor<5x1xi32>) -> tensor<5x3xf32>
  %6 = stablehlo.composite "some.op" %a {decomposition = @spelled_out} : (!matrix) -> !matrix
  stablehlo.custom_call @shape_assertion(%holds) {error_message = "too small"} : (tensor<i1>) -> ()
  return
}

func.func @sums(%a: !matrix, %signal: tensor<1x4x4xf32>, %taps: tensor<2x2x6xf32>) {
  %zero = stablehlo.constant dense<0.0> : !one
  %0 = stablehlo.dot_general %a, %a, batching_dims = [0] x [0], contracting_dims = [1] x [1], precision = [DEFAULT, HIGH]
      : (!matrix, !matrix) -> tensor<2xf32>
  %1 = stablehlo.convolution(%signal, %taps) dim_numbers = [b, 0, f]x[0, i, o]->[b, f, 0],
      window = {stride = [2], pad = [[1, 0]], lhs_dilate = [2], rhs_dilate = [3], reverse = [false]}
      {batch_group_count = 1 : i64, feature_group_count = 2 : i64} : (tensor<1x4x4xf32>, tensor<2x2x6xf32>) -> tensor<1x6x3xf32>
  %2 = stablehlo.reduce(%a init: %zero) applies stablehlo.add across dimensions = [0, 1] : (!matrix, !one) -> !one
  %3:2 = stablehlo.reduce(%a init: %zero), (%a init: %2) across dimensions = [0, 1] : (!matrix, !matrix, !one, !one) -> (!one, !one)
    reducer(%sum: !one, %x: !one) (%least: !one, %y: !one) {
      %added = stablehlo.add %sum, %x : !one
      %less = stablehlo.minimum %least, %y : !one
      stablehlo.return %added, %less : !one, !one
    }
  return
}

// EXPECTED:
// module {
//   func.func private @spelled_out(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32> {
//     %0 = stablehlo.tanh %arg0 : tensor<2x3xf32>
//     %1 = stablehlo.compare LT, %arg0, %0, FLOAT : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xi1>
//     %2 = stablehlo.select %1, %arg0, %0 : (tensor<2x3xi1>, tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
//     %3 = stablehlo.convert %1 : (tensor<2x3xi1>) -> tensor<2x3xf32>
//     %4 = stablehlo.add %2, %3 : tensor<2x3xf32>
//     return %4 : tensor<2x3xf32>
//   }
//   func.func @layout(%arg0: tensor<2x3xf32>, %arg1: tensor<5x1xi32>, %arg2: tensor<i1>) {
//     %0 = stablehlo.iota dim = 1 : tensor<2x3xui8>
//     %1 = stablehlo.broadcast_in_dim %arg0, dims = [0, 2] : (tensor<2x3xf32>) -> tensor<2x4x3xf32>
//     %2 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
//     %3 = stablehlo.reshape %arg0 : (tensor<2x3xf32>) -> tensor<6xf32>
//     %4 = stablehlo.get_dimension_size %arg0, dim = 0 : (tensor<2x3xf32>) -> tensor<i32>
//     %5 = "stablehlo.gather"(%arg0, %arg1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}> : (tensor<2x3xf32>, tensor<5x1xi32>) -> tensor<5x3xf32>
//     %6 = stablehlo.composite "some.op" %arg0 {decomposition = @spelled_out} : (tensor<2x3xf32>) -> tensor<2x3xf32>
//     stablehlo.custom_call @shape_assertion(%arg2) {error_message = "too small"} : (tensor<i1>) -> ()
//     return
//   }
//   func.func @sums(%arg0: tensor<2x3xf32>, %arg1: tensor<1x4x4xf32>, %arg2: tensor<2x2x6xf32>) {
//     %0 = stablehlo.constant dense<0.0> : tensor<f32>
//     %1 = stablehlo.dot_general %arg0, %arg0, batching_dims = [0] x [0], contracting_dims = [1] x [1], precision = [DEFAULT, HIGH] : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2xf32>
//     %2 = stablehlo.convolution(%arg1, %arg2) dim_numbers = [b, 0, f]x[0, i, o]->[b, f, 0], window = {stride = [2], pad = [[1, 0]], lhs_dilate = [2], rhs_dilate = [3], reverse = [false]} {batch_group_count = 1 : i64, feature_group_count = 2 : i64} : (tensor<1x4x4xf32>, tensor<2x2x6xf32>) -> tensor<1x6x3xf32>
//     %3 = stablehlo.reduce(%arg0 init: %0) across dimensions = [0, 1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<f32> reducer(%arg3: tensor<f32>, %arg4: tensor<f32>) {
//       %4 = stablehlo.add %arg3, %arg4 : tensor<f32>
//       stablehlo.return %4 : tensor<f32>
//     }
//     %5:2 = stablehlo.reduce(%arg0 init: %0), (%arg0 init: %3) across dimensions = [0, 1] : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>) reducer(%arg5: tensor<f32>, %arg7: tensor<f32>)(%arg6: tensor<f32>, %arg8: tensor<f32>) {
//       %6 = stablehlo.add %arg5, %arg7 : tensor<f32>
//       %7 = stablehlo.minimum %arg6, %arg8 : tensor<f32>
//       stablehlo.return %6, %7 : tensor<f32>, tensor<f32>
//     }
//     return
//   }
// }
