// RUN: opt
func.func @making(%n: index, %x: f32) {
  %0 = tensor.empty(%n) : tensor<?x4xf32>
  %1 = tensor.from_elements %x, %x : tensor<1x2xf32>
  %2 = tensor.splat %x : tensor<3xf32>
  %3 = tensor.splat %x[%n, %n] : tensor<?x3x?xf32>
  %4 = tensor.generate %n {
  ^body(%i: index, %j: index):
    tensor.yield %j : index
  } : tensor<2x?xindex>
  return
}

func.func @elements(%t: tensor<?x4xf32>, %one: tensor<f32>, %n: index) {
  %0 = tensor.dim %t, %n : tensor<?x4xf32>
  %1 = tensor.rank %t : tensor<?x4xf32>
  %2 = tensor.extract %t[%n, %n] : tensor<?x4xf32>
  %3 = tensor.insert %2 into %one[] : tensor<f32>
  return
}

func.func @parts(%t: tensor<?x4xf32>, %n: index, %x: f32) {
  %0 = tensor.extract_slice %t[%n, 1] [%n, 2] [1, 2] : tensor<?x4xf32> to tensor<?x2xf32>
  %1 = tensor.extract_slice %t[0, 0] [1, 4] [1, 1] : tensor<?x4xf32> to tensor<4xf32>
  %2 = tensor.insert_slice %1 into %t[%n, 0] [1, 4] [%n, 1] : tensor<4xf32> into tensor<?x4xf32>
  %3 = tensor.pad %t nofold low[%n, 1] high[0, 2] {
  ^body(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<?x4xf32> to tensor<?x7xf32>
  %4 = tensor.concat dim(1) %t, %0 : (tensor<?x4xf32>, tensor<?x2xf32>) -> tensor<?x6xf32>
  return
}

func.func @shapes(%t: tensor<?x4xf32>, %one: tensor<1x1xf32>, %shape: tensor<3xi32>, %n: index) {
  %0 = tensor.cast %t : tensor<?x4xf32> to tensor<2x?xf32>
  %1 = tensor.cast %t : tensor<?x4xf32> to tensor<*xf32>
  %2 = tensor.bitcast %t : tensor<?x4xf32> to tensor<?x4xui32>
  %3 = tensor.collapse_shape %t [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  %4 = tensor.collapse_shape %one [] : tensor<1x1xf32> into tensor<f32>
  %5 = tensor.expand_shape %t [[0, 1], [2]] output_shape [%n, 2, 4] : tensor<?x4xf32> into tensor<?x2x4xf32>
  %6 = tensor.reshape %t(%shape) : (tensor<?x4xf32>, tensor<3xi32>) -> tensor<?x?x?xf32>
  return
}

// EXPECTED:
// module {
//   func.func @making(%arg0: index, %arg1: f32) {
//     %0 = tensor.empty(%arg0) : tensor<?x4xf32>
//     %1 = tensor.from_elements %arg1, %arg1 : tensor<1x2xf32>
//     %2 = tensor.splat %arg1 : tensor<3xf32>
//     %3 = tensor.splat %arg1[%arg0, %arg0] : tensor<?x3x?xf32>
//     %4 = tensor.generate %arg0 {
//     ^bb0(%arg2: index, %arg3: index):
//       tensor.yield %arg3 : index
//     } : tensor<2x?xindex>
//     return
//   }
//   func.func @elements(%arg0: tensor<?x4xf32>, %arg1: tensor<f32>, %arg2: index) {
//     %0 = tensor.dim %arg0, %arg2 : tensor<?x4xf32>
//     %1 = tensor.rank %arg0 : tensor<?x4xf32>
//     %2 = tensor.extract %arg0[%arg2, %arg2] : tensor<?x4xf32>
//     %3 = tensor.insert %2 into %arg1[] : tensor<f32>
//     return
//   }
//   func.func @parts(%arg0: tensor<?x4xf32>, %arg1: index, %arg2: f32) {
//     %0 = tensor.extract_slice %arg0[%arg1, 1] [%arg1, 2] [1, 2] : tensor<?x4xf32> to tensor<?x2xf32>
//     %1 = tensor.extract_slice %arg0[0, 0] [1, 4] [1, 1] : tensor<?x4xf32> to tensor<4xf32>
//     %2 = tensor.insert_slice %1 into %arg0[%arg1, 0] [1, 4] [%arg1, 1] : tensor<4xf32> into tensor<?x4xf32>
//     %3 = tensor.pad %arg0 nofold low[%arg1, 1] high[0, 2] {
//     ^bb0(%arg3: index, %arg4: index):
//       tensor.yield %arg2 : f32
//     } : tensor<?x4xf32> to tensor<?x7xf32>
//     %4 = tensor.concat dim(1) %arg0, %0 : (tensor<?x4xf32>, tensor<?x2xf32>) -> tensor<?x6xf32>
//     return
//   }
//   func.func @shapes(%arg0: tensor<?x4xf32>, %arg1: tensor<1x1xf32>, %arg2: tensor<3xi32>, %arg3: index) {
//     %0 = tensor.cast %arg0 : tensor<?x4xf32> to tensor<2x?xf32>
//     %1 = tensor.cast %arg0 : tensor<?x4xf32> to tensor<*xf32>
//     %2 = tensor.bitcast %arg0 : tensor<?x4xf32> to tensor<?x4xui32>
//     %3 = tensor.collapse_shape %arg0 [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
//     %4 = tensor.collapse_shape %arg1 [] : tensor<1x1xf32> into tensor<f32>
//     %5 = tensor.expand_shape %arg0 [[0, 1], [2]] output_shape [%arg3, 2, 4] : tensor<?x4xf32> into tensor<?x2x4xf32>
//     %6 = tensor.reshape %arg0(%arg2) : (tensor<?x4xf32>, tensor<3xi32>) -> tensor<?x?x?xf32>
//     return
//   }
// }
