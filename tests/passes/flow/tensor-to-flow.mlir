// RUN: opt --iree-dispatch-creation-convert-tensor-to-flow --cse

func.func @host(%x: tensor<?x4xi32>, %i: index, %n: index) -> (i32, tensor<?xf32>) {
  %element = tensor.extract %x[%i, %n] : tensor<?x4xi32>
  %empty = tensor.empty(%n) : tensor<?xf32>
  return %element, %empty : i32, tensor<?xf32>
}

func.func @inside_a_dispatch() -> tensor<4xf32> {
  %y = flow.dispatch.region -> (tensor<4xf32>) {
    %empty = tensor.empty() : tensor<4xf32>
    flow.return %empty : tensor<4xf32>
  }
  return %y : tensor<4xf32>
}

// EXPECTED:
// module {
//   func.func @host(%arg0: tensor<?x4xi32>, %arg1: index, %arg2: index) -> (i32, tensor<?xf32>) {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x4xi32>
//     %1 = arith.cmpi ult, %arg1, %0 : index
//     cf.assert %1, "<stdin>:4:14: the index is outside axis 0 of tensor<?x4xi32>"
//     %c4 = arith.constant 4 : index
//     %2 = arith.cmpi ult, %arg2, %c4 : index
//     cf.assert %2, "<stdin>:4:14: the index is outside axis 1 of tensor<?x4xi32>"
//     %3 = flow.tensor.load %arg0[%arg1, %arg2] : tensor<?x4xi32>{%0}
//     %4 = flow.tensor.empty : tensor<?xf32>{%arg2}
//     return %3, %4 : i32, tensor<?xf32>
//   }
//   func.func @inside_a_dispatch() -> tensor<4xf32> {
//     %0 = flow.dispatch.region -> (tensor<4xf32>) {
//       %1 = tensor.empty() : tensor<4xf32>
//       flow.return %1 : tensor<4xf32>
//     }
//     return %0 : tensor<4xf32>
//   }
// }
