// RUN: opt --canonicalize
func.func @region(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %r:3 = flow.dispatch.region -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
    %kept = arith.negf %x : tensor<2xf32>
    %unused = arith.addf %x, %x : tensor<2xf32>
    flow.return %kept, %unused, %kept : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
  }
  return %r#0, %r#2 : tensor<2xf32>, tensor<2xf32>
}
func.func @workgroups(%x: tensor<2xf32>, %y: tensor<2xf32>, %n: index) -> (tensor<2xf32>, tensor<2xf32>, tensor<0xf32>) {
  %c1 = arith.constant 1 : index
  %r:4 = flow.dispatch.workgroups[%n, %n](%n, %x, %x, %c1, %y) : (index, tensor<2xf32>, tensor<2xf32>, index, tensor<2xf32>) -> (tensor<2xf32>, %y, %y, tensor<0xf32>) =
      (%unused: index, %a: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>>, %b: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>>, %at: index, %io: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>>, %dead: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xf32>>, %hollow: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<0xf32>>) {
    %sized = flow.dispatch.tie_shape %a : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>>
    %0 = iree_tensor_ext.dispatch.tensor.load %sized, offsets = [0], sizes = [1], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>> -> tensor<1xf32>
    %1 = iree_tensor_ext.dispatch.tensor.load %b, offsets = [%at], sizes = [1], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>> -> tensor<1xf32>
    %2 = arith.addf %0, %1 : tensor<1xf32>
    iree_tensor_ext.dispatch.tensor.store %2, %io, offsets = [0], sizes = [1], strides = [1] : tensor<1xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>>
    iree_tensor_ext.dispatch.tensor.store %2, %dead, offsets = [0], sizes = [1], strides = [1] : tensor<1xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2xf32>>
    flow.return
  } count(%first: index, %second: index) -> (index, index, index) {
    flow.return %first, %second, %second : index, index, index
  }
  return %r#1, %r#2, %r#3 : tensor<2xf32>, tensor<2xf32>, tensor<0xf32>
}
func.func @entries() -> tensor<2xf32> {
  %0 = flow.dispatch {@a::@b, @a::@c, @a::@b}() : () -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// EXPECTED:
// module {
//   func.func @region(%arg0: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
//     %0 = flow.dispatch.region -> (tensor<2xf32>) {
//       %1 = arith.negf %arg0 : tensor<2xf32>
//       flow.return %1 : tensor<2xf32>
//     }
//     return %0, %0 : tensor<2xf32>, tensor<2xf32>
//   }
//   func.func @workgroups(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>, %arg2: index) -> (tensor<2xf32>, tensor<2xf32>, tensor<0xf32>) {
//     %0 = flow.dispatch.workgroups[%arg2](%arg0, %arg1) : (tensor<2xf32>, tensor<2xf32>) -> %arg1 =
//         (%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>>) {
//       %c1 = arith.constant 1 : index
//       %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0], sizes = [1], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>> -> tensor<1xf32>
//       %1 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [%c1], sizes = [1], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>> -> tensor<1xf32>
//       %2 = arith.addf %0, %1 : tensor<1xf32>
//       iree_tensor_ext.dispatch.tensor.store %2, %arg1, offsets = [0], sizes = [1], strides = [1] : tensor<1xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2xf32>>
//       flow.return
//     } count(%arg2: index) -> (index, index, index) {
//       flow.return %arg2, %arg2, %arg2 : index, index, index
//     }
//     %1 = flow.tensor.empty : tensor<0xf32>
//     return %0, %0, %1 : tensor<2xf32>, tensor<2xf32>, tensor<0xf32>
//   }
//   func.func @entries() -> tensor<2xf32> {
//     %0 = flow.dispatch {@a::@b, @a::@c}() : () -> tensor<2xf32>
//     return %0 : tensor<2xf32>
//   }
// }
