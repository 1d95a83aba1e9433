// RUN: opt --tilery-expand-vectors --canonicalize
func.func @f(%x: tensor<4xvector<2xf32>>, %i: index, %j: index) -> tensor<4xvector<2xf32>> {
  %0 = flow.tensor.load %x[%i] : tensor<4xvector<2xf32>>
  %1 = arith.negf %0 : vector<2xf32>
  %2 = flow.tensor.store %1, %x[%j] : tensor<4xvector<2xf32>>
  return %2 : tensor<4xvector<2xf32>>
}

// EXPECTED:
// module {
//   func.func @f(%arg0: tensor<4x2xf32>, %arg1: index, %arg2: index) -> tensor<4x2xf32> {
//     %c0 = arith.constant 0 : index
//     %c1 = arith.constant 1 : index
//     %c2 = arith.constant 2 : index
//     %0 = flow.tensor.slice %arg0[%arg1, %c0 for %c1, %c2] : tensor<4x2xf32> -> tensor<1x2xf32>
//     %1 = flow.tensor.reshape %0 : tensor<1x2xf32> -> tensor<2xf32>
//     %2 = arith.negf %1 : tensor<2xf32>
//     %c0_1 = arith.constant 0 : index
//     %3 = flow.tensor.reshape %2 : tensor<2xf32> -> tensor<1x2xf32>
//     %4 = flow.tensor.update %3, %arg0[%arg2, %c0_1] : tensor<1x2xf32> -> %arg0 as tensor<4x2xf32>
//     return %4 : tensor<4x2xf32>
//   }
// }
