// RUN: opt --tilery-isolate-counted-regions --iree-flow-outline-dispatch-regions --canonicalize
func.func @f(%x: tensor<8xf32>, %n: index) -> tensor<8xf32> {
  %r = flow.dispatch.region[%n] -> (tensor<8xf32>) {
    %0 = arith.negf %x : tensor<8xf32>
    flow.return %0 : tensor<8xf32>
  } count(%w: index) -> (index, index, index) {
    %c3 = arith.constant 3 : index
    %c1 = arith.constant 1 : index
    %tiles = arith.ceildivui %w, %c3 : index
    flow.return %tiles, %c3, %c1 : index, index, index
  }
  return %r : tensor<8xf32>
}

// EXPECTED:
// module {
//   flow.executable private @f_dispatch_0 {
//     flow.executable.export public @f_dispatch_0 workgroups(%arg0: index) -> (index, index, index) {
//       %c3 = arith.constant 3 : index
//       %c1 = arith.constant 1 : index
//       %0 = arith.ceildivui %arg0, %c3 : index
//       flow.return {tilery.kept} %0, %c3, %c1 : index, index, index
//     }
//     builtin.module {
//       func.func @f_dispatch_0(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8xf32>>) {
//         %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0], sizes = [8], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>> -> tensor<8xf32>
//         %1 = arith.negf %0 : tensor<8xf32>
//         iree_tensor_ext.dispatch.tensor.store %1, %arg1, offsets = [0], sizes = [8], strides = [1] : tensor<8xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8xf32>>
//         return
//       }
//     }
//   }
//   func.func @f(%arg0: tensor<8xf32>, %arg1: index) -> tensor<8xf32> {
//     %c3 = arith.constant 3 : index
//     %0 = arith.ceildivui %arg1, %c3 : index
//     %c0 = arith.constant 0 : index
//     %1 = arith.cmpi sgt, %0, %c0 : index
//     cf.assert %1, "<stdin>:3:8: the dispatch region has work to do, but no workgroup along x"
//     %2 = flow.dispatch @f_dispatch_0::@f_dispatch_0[%arg1](%arg0) : (tensor<8xf32>) -> tensor<8xf32>
//     return %2 : tensor<8xf32>
//   }
// }
