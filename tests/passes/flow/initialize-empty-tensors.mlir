// RUN: opt --iree-flow-initialize-empty-tensors

func.func @f(%n: index) -> (tensor<?x2xf32>, tensor<4xf32>) {
  %host = tensor.empty(%n) : tensor<?x2xf32>
  %y = flow.dispatch.region -> (tensor<4xf32>) {
    %inside = tensor.empty() : tensor<4xf32>
    flow.return %inside : tensor<4xf32>
  }
  return %host, %y : tensor<?x2xf32>, tensor<4xf32>
}

// EXPECTED:
// module {
//   func.func @f(%arg0: index) -> (tensor<?x2xf32>, tensor<4xf32>) {
//     %0 = flow.tensor.empty : tensor<?x2xf32>{%arg0}
//     %1 = flow.dispatch.region -> (tensor<4xf32>) {
//       %2 = tensor.empty() : tensor<4xf32>
//       flow.return %2 : tensor<4xf32>
//     }
//     return %0, %1 : tensor<?x2xf32>, tensor<4xf32>
//   }
// }
