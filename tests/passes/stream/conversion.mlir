// RUN: opt --iree-stream-conversion --cse

util.global private @weights = dense<[1.0, 2.0]> : tensor<2xf32>
util.global private mutable @state : tensor<2xf32>

flow.executable private @e {
  flow.executable.export public @f workgroups(%n: index) -> (index, index, index) {
    flow.return %n, %n, %n : index, index, index
  }
  builtin.module {
    func.func @f(%out: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x2xf32>>, %unused: f32, %row: index,
                 %in: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>>, %n: index) {
      %x = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0], sizes = [2], strides = [1]
          : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>> -> tensor<2xf32>
      iree_tensor_ext.dispatch.tensor.store %x, %out, offsets = [%row, 0], sizes = [1, 2], strides = [1, 1]
          : tensor<2xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x2xf32>>{%n}
      return
    }
  }
}

func.func @main(%view: !hal.buffer_view, %row: index) -> !hal.buffer_view {
  %n = hal.buffer_view.dim<%view : !hal.buffer_view>[0] : index
  %x = hal.tensor.import %view "x" : !hal.buffer_view -> tensor<?x2xf32>{%n}
  %w = util.global.load @weights : tensor<2xf32>
  util.global.store %w, @state : tensor<2xf32>
  %element = flow.tensor.load %x[%row, %n] : tensor<?x2xf32>{%n}
  %y = flow.dispatch @e::@f[%n](%x, %element, %row, %w, %n) : (tensor<?x2xf32>{%n}, f32, index, tensor<2xf32>, index) -> %x{%n}
  %turned = flow.tensor.reshape %y : tensor<?x2xf32>{%n} -> tensor<2x?xf32>{%n}
  %result = hal.tensor.export %turned "y" : tensor<2x?xf32>{%n} -> !hal.buffer_view
  return %result : !hal.buffer_view
}

// EXPECTED:
// module {
//   util.global private mutable @state : !stream.resource
//   stream.executable private @e {
//     stream.executable.export public @f workgroups(%arg0: index) -> (index, index, index) {
//       stream.return %arg0, %arg0, %arg0 : index, index, index
//     }
//     builtin.module {
//       func.func @f(%arg0: index, %arg1: index, %arg2: f32, %arg3: !stream.binding, %arg4: !stream.binding) {
//         %0 = stream.binding.subspan %arg4 : !stream.binding -> !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>>
//         %1 = iree_tensor_ext.dispatch.tensor.load %0, offsets = [0], sizes = [2], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2xf32>> -> tensor<2xf32>
//         %2 = stream.binding.subspan %arg3 : !stream.binding -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x2xf32>>{%arg1}
//         iree_tensor_ext.dispatch.tensor.store %1, %2, offsets = [%arg0, 0], sizes = [1, 2], strides = [1, 1] : tensor<2xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x2xf32>>{%arg1}
//         return
//       }
//     }
//   }
//   util.initializer {
//     %0 = stream.resource.constant [dense<0> : tensor<8xi8>] : !stream.resource
//     util.global.store %0, @state : !stream.resource
//     util.return
//   }
//   func.func @main(%arg0: !hal.buffer_view, %arg1: index) -> !hal.buffer_view {
//     %0 = stream.tensor.dim %arg0[0] : !hal.buffer_view
//     %1 = stream.tensor.import %arg0 "x" : !hal.buffer_view -> tensor<?x2xf32>{%0}
//     %2 = stream.resource.constant [dense<[1.0, 2.0]> : tensor<2xf32>] : !stream.resource
//     util.global.store %2, @state : !stream.resource
//     %3 = arith.cmpi ult, %arg1, %0 : index
//     cf.assert %3, "<stdin>:27:14: the index is outside axis 0 of tensor<?x2xf32>"
//     %c2 = arith.constant 2 : index
//     %4 = arith.cmpi ult, %0, %c2 : index
//     cf.assert %4, "<stdin>:27:14: the index is outside axis 1 of tensor<?x2xf32>"
//     %5 = arith.muli %arg1, %c2 : index
//     %6 = arith.addi %5, %0 : index
//     %c4 = arith.constant 4 : index
//     %7 = arith.muli %6, %c4 : index
//     %8 = stream.resource.load %1[%7] : f32
//     %c8796093022208 = arith.constant 8796093022208 : index
//     %9 = arith.cmpi ule, %0, %c8796093022208 : index
//     cf.assert %9, "<stdin>:28:8: a size of tensor<?x2xf32> is negative or too large"
//     %c8 = arith.constant 8 : index
//     %10 = arith.muli %0, %c8 : index
//     %11 = stream.async.dispatch @e::@f[%0](%arg1, %0, %8, %1, %2) : (index, index, f32, !stream.resource{%10}, !stream.resource{%c8}) -> %1{%10}
//     %12 = stream.tensor.export %11 "y" : tensor<2x?xf32>{%0} in !stream.resource{%10} -> !hal.buffer_view
//     return %12 : !hal.buffer_view
//   }
// }
