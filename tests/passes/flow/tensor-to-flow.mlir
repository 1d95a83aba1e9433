// RUN: opt --iree-dispatch-creation-convert-tensor-to-flow --cse

func.func @host(%x: tensor<?x4xi32>, %i: index, %n: index) -> i32 {
  %element = tensor.extract %x[%i, %n] : tensor<?x4xi32>
  return %element : i32
}

func.func @strided(%x: tensor<8xf32>) -> tensor<2xf32> {
  %even = tensor.extract_slice %x[0] [4] [2] : tensor<8xf32> to tensor<4xf32>
  %half = tensor.extract_slice %even[2] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %half : tensor<2xf32>
}

func.func @inside_a_dispatch(%value: f32) -> tensor<4xf32> {
  %y = flow.dispatch.region -> (tensor<4xf32>) {
    %all = tensor.splat %value : tensor<4xf32>
    flow.return %all : tensor<4xf32>
  }
  return %y : tensor<4xf32>
}

// EXPECTED:
// module {
//   func.func @host(%arg0: tensor<?x4xi32>, %arg1: index, %arg2: index) -> i32 {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x4xi32>
//     %1 = flow.tensor.load %arg0[%arg1, %arg2] : tensor<?x4xi32>{%0}
//     return %1 : i32
//   }
//   func.func @strided(%arg0: tensor<8xf32>) -> tensor<2xf32> {
//     %0 = flow.dispatch.workgroups(%arg0) : (tensor<8xf32>) -> tensor<4xf32> =
//         (%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) {
//       %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0], sizes = [8], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>> -> tensor<8xf32>
//       %1 = tensor.extract_slice %0[0] [4] [2] : tensor<8xf32> to tensor<4xf32>
//       iree_tensor_ext.dispatch.tensor.store %1, %arg1, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
//       flow.return
//     }
//     %c2 = arith.constant 2 : index
//     %1 = flow.tensor.slice %0[%c2 for %c2] : tensor<4xf32> -> tensor<2xf32>
//     return %1 : tensor<2xf32>
//   }
//   func.func @inside_a_dispatch(%arg0: f32) -> tensor<4xf32> {
//     %0 = flow.dispatch.workgroups(%arg0) : (f32) -> tensor<4xf32> =
//         (%arg0: f32, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) {
//       %0 = tensor.splat %arg0 : tensor<4xf32>
//       iree_tensor_ext.dispatch.tensor.store %0, %arg1, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
//       flow.return
//     }
//     return %0 : tensor<4xf32>
//   }
// }
