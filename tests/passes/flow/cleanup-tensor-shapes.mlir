// RUN: opt --iree-flow-cleanup-tensor-shapes

func.func @f(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %tied = flow.tensor.tie_shape %x : tensor<?xf32>{%n}
  return %tied : tensor<?xf32>
}

// EXPECTED:
// module {
//   func.func @f(%arg0: tensor<?xf32>, %arg1: index) -> tensor<?xf32> {
//     return %arg0 : tensor<?xf32>
//   }
// }
