// RUN: opt --iree-flow-inject-dispatch-tracing
flow.executable private @sum {
  flow.executable.export public @total
  builtin.module {
    func.func @total(%in: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %out: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<f32>>) {
      return
    }
  }
}
util.global private @weights = dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
func.func @main(%x: tensor<4xf32>, %unused: i32) -> (tensor<f32>, tensor<f32>) {
  %weights = util.global.load @weights : tensor<4xf32>
  %first = flow.dispatch @sum::@total(%weights) : (tensor<4xf32>) -> tensor<f32>
  %second = flow.dispatch @sum::@total(%x) : (tensor<4xf32>) -> tensor<f32>
  return %first, %second : tensor<f32>, tensor<f32>
}

// EXPECTED:
// module {
//   flow.executable private @sum {
//     flow.executable.export public @total
//     builtin.module {
//       func.func @total(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<f32>>) {
//         return
//       }
//     }
//   }
//   util.global private @weights = dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
//   func.func @main(%arg0: tensor<4xf32>, %arg1: i32) -> (tensor<f32>, tensor<f32>) {
//     %0 = util.global.load @weights : tensor<4xf32>
//     flow.tensor.trace "total inputs" = [%0 : tensor<4xf32>]
//     %1 = flow.dispatch @sum::@total(%0) : (tensor<4xf32>) -> tensor<f32>
//     flow.tensor.trace "total outputs" = [%1 : tensor<f32>]
//     flow.tensor.trace "total inputs" = [%arg0 : tensor<4xf32>]
//     %2 = flow.dispatch @sum::@total(%arg0) : (tensor<4xf32>) -> tensor<f32>
//     flow.tensor.trace "total outputs" = [%2 : tensor<f32>]
//     return %1, %2 : tensor<f32>, tensor<f32>
//   }
// }
