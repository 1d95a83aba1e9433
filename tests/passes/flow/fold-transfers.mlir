// RUN: opt --canonicalize

func.func @stopover(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = flow.tensor.transfer %x : tensor<2xf32> to "a"
  %1 = flow.tensor.transfer %0 : tensor<2xf32> to "b"
  return %1 : tensor<2xf32>
}

func.func @barrier_keeps_both(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = flow.tensor.transfer %x : tensor<2xf32> to "a"
  %1 = flow.tensor.barrier %0 : tensor<2xf32> on "a"
  %2 = flow.tensor.transfer %1 : tensor<2xf32> to "b"
  return %2 : tensor<2xf32>
}

func.func @casts_sink(%x: tensor<?x2xf32>, %n: index) -> tensor<2x?xi32> {
  %0 = flow.tensor.reshape %x : tensor<?x2xf32>{%n} -> tensor<2x?xf32>{%n}
  %1 = flow.tensor.transfer %0 : tensor<2x?xf32>{%n} to "a"
  %2 = flow.tensor.bitcast %1 : tensor<2x?xf32>{%n} -> tensor<2x?xi32>{%n}
  %3 = flow.tensor.transfer %2 : tensor<2x?xi32>{%n} to "a"
  return %3 : tensor<2x?xi32>
}

// EXPECTED:
// module {
//   func.func @stopover(%arg0: tensor<2xf32>) -> tensor<2xf32> {
//     %0 = flow.tensor.transfer %arg0 : tensor<2xf32> to "b"
//     return %0 : tensor<2xf32>
//   }
//   func.func @barrier_keeps_both(%arg0: tensor<2xf32>) -> tensor<2xf32> {
//     %0 = flow.tensor.transfer %arg0 : tensor<2xf32> to "a"
//     %1 = flow.tensor.barrier %0 : tensor<2xf32> on "a"
//     %2 = flow.tensor.transfer %1 : tensor<2xf32> to "b"
//     return %2 : tensor<2xf32>
//   }
//   func.func @casts_sink(%arg0: tensor<?x2xf32>, %arg1: index) -> tensor<2x?xi32> {
//     %0 = flow.tensor.transfer %arg0 : tensor<?x2xf32>{%arg1} to "a"
//     %1 = flow.tensor.bitcast %0 : tensor<?x2xf32>{%arg1} -> tensor<2x?xi32>{%arg1}
//     return %1 : tensor<2x?xi32>
//   }
// }
