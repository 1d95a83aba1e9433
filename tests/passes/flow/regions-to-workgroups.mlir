// RUN: opt --iree-dispatch-creation-convert-dispatch-regions-to-workgroups

// Sizes come first and once, then other scalars, then tensors. The constant and the empty tensor move inside.
func.func @captures(%x: tensor<?xf32>, %scale: f32) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %empty = tensor.empty(%n) : tensor<?xf32>
  %y = flow.dispatch.region -> (tensor<?xf32>{%n}) {
    %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
        ins(%x : tensor<?xf32>) outs(%empty : tensor<?xf32>) {
    ^bb0(%in: f32, %out: f32):
      %product = arith.mulf %in, %scale : f32
      %sum = arith.addf %product, %one : f32
      linalg.yield %sum : f32
    } -> tensor<?xf32>
    flow.return %r : tensor<?xf32>
  }
  return %y : tensor<?xf32>
}

func.func @in_place(%cache: tensor<8xf32>, %row: tensor<2xf32>, %at: index) -> tensor<8xf32> {
  %y = flow.dispatch.region -> (tensor<8xf32>) {
    %r = tensor.insert_slice %row into %cache[%at] [2] [1] : tensor<2xf32> into tensor<8xf32>
    flow.return %r : tensor<8xf32>
  }
  return %y : tensor<8xf32>
}

// A destination that the region also reads is not tied.
func.func @shift(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = flow.dispatch.region -> (tensor<8xf32>) {
    %part = tensor.extract_slice %x[0] [7] [1] : tensor<8xf32> to tensor<7xf32>
    %r = tensor.insert_slice %part into %x[1] [7] [1] : tensor<7xf32> into tensor<8xf32>
    flow.return %r : tensor<8xf32>
  }
  return %y : tensor<8xf32>
}

// EXPECTED:
// module {
//   func.func @captures(%arg0: tensor<?xf32>, %arg1: f32) -> tensor<?xf32> {
//     %c0 = arith.constant 0 : index
//     %cst = arith.constant 1.0 : f32
//     %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
//     %1 = tensor.empty(%0) : tensor<?xf32>
//     %c0_1 = arith.constant 0 : index
//     %2 = tensor.dim %arg0, %c0_1 : tensor<?xf32>
//     %3 = flow.dispatch.workgroups(%2, %arg1, %arg0) : (index, f32, tensor<?xf32>{%2}) -> tensor<?xf32>{%2} =
//         (%arg0: index, %arg1: f32, %arg2: !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xf32>>, %arg3: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf32>>) {
//       %0 = iree_tensor_ext.dispatch.tensor.load %arg2, offsets = [0], sizes = [%arg0], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xf32>>{%arg0} -> tensor<?xf32>
//       %1 = tensor.empty(%arg0) : tensor<?xf32>
//       %cst = arith.constant 1.0 : f32
//       %2 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%0 : tensor<?xf32>) outs(%1 : tensor<?xf32>) {
//       ^bb0(%arg4: f32, %arg5: f32):
//         %3 = arith.mulf %arg4, %arg1 : f32
//         %4 = arith.addf %3, %cst : f32
//         linalg.yield %4 : f32
//       } -> tensor<?xf32>
//       iree_tensor_ext.dispatch.tensor.store %2, %arg3, offsets = [0], sizes = [%arg0], strides = [1] : tensor<?xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf32>>{%arg0}
//       flow.return
//     }
//     return %3 : tensor<?xf32>
//   }
//   func.func @in_place(%arg0: tensor<8xf32>, %arg1: tensor<2xf32>, %arg2: index) -> tensor<8xf32> {
//     %0 = flow.dispatch.workgroups(%arg2, %arg1, %arg0) : (index, tensor<2xf32>, tensor<8xf32>) -> %arg0 =
//         (%arg0: index, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8xf32>>) {
//       %0 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0], sizes = [2], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>> -> tensor<2xf32>
//       iree_tensor_ext.dispatch.tensor.store %0, %arg2, offsets = [%arg0], sizes = [2], strides = [1] : tensor<2xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8xf32>>
//       flow.return
//     }
//     return %0 : tensor<8xf32>
//   }
//   func.func @shift(%arg0: tensor<8xf32>) -> tensor<8xf32> {
//     %0 = flow.dispatch.workgroups(%arg0) : (tensor<8xf32>) -> tensor<8xf32> =
//         (%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8xf32>>) {
//       %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0], sizes = [8], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>> -> tensor<8xf32>
//       %1 = tensor.extract_slice %0[0] [7] [1] : tensor<8xf32> to tensor<7xf32>
//       %2 = tensor.insert_slice %1 into %0[1] [7] [1] : tensor<7xf32> into tensor<8xf32>
//       iree_tensor_ext.dispatch.tensor.store %2, %arg1, offsets = [0], sizes = [8], strides = [1] : tensor<8xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8xf32>>
//       flow.return
//     }
//     return %0 : tensor<8xf32>
//   }
// }
