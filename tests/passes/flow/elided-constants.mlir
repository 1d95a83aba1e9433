// RUN: opt --allow-unregistered-dialect --canonicalize

func.func @not_folded() -> tensor<1xf32> {
  %c1 = arith.constant 1 : index
  %x = arith.constant dense_resource<__elided__> : tensor<3xf32>
  %y = flow.tensor.slice %x[%c1 for %c1] : tensor<3xf32> -> tensor<1xf32>
  return %y : tensor<1xf32>
}

// EXPECTED:
// module {
//   func.func @not_folded() -> tensor<1xf32> {
//     %c1 = arith.constant 1 : index
//     %cst = arith.constant dense_resource<__elided__> : tensor<3xf32>
//     %0 = flow.tensor.slice %cst[%c1 for %c1] : tensor<3xf32> -> tensor<1xf32>
//     return %0 : tensor<1xf32>
//   }
// }
