// RUN: opt --iree-flow-initialize-empty-tensors=zero-fill

func.func @f(%n: index) -> (tensor<?x2xf32>, tensor<3xi1>, tensor<?xindex>) {
  %a = tensor.empty(%n) : tensor<?x2xf32>
  %b = flow.tensor.empty : tensor<3xi1>
  %c = flow.tensor.alloca : tensor<?xindex>{%n}
  return %a, %b, %c : tensor<?x2xf32>, tensor<3xi1>, tensor<?xindex>
}

// EXPECTED:
// module {
//   func.func @f(%arg0: index) -> (tensor<?x2xf32>, tensor<3xi1>, tensor<?xindex>) {
//     %cst = arith.constant 0.0 : f32
//     %0 = flow.tensor.splat %cst : tensor<?x2xf32>{%arg0}
//     %false = arith.constant false
//     %1 = flow.tensor.splat %false : tensor<3xi1>
//     %c0 = arith.constant 0 : index
//     %2 = flow.tensor.splat %c0 : tensor<?xindex>{%arg0}
//     return %0, %1, %2 : tensor<?x2xf32>, tensor<3xi1>, tensor<?xindex>
//   }
// }
