// RUN: opt --iree-flow-inject-tensor-tracing --tilery-keep-traced-types
func.func private @twice(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.addf %x, %x {iree.tensor.trace = "sum"} : tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @main(%x: tensor<?xf32>, %narrow: tensor<2xi4>) -> (tensor<?xf32>, tensor<2xi4>) {
  %0 = call @twice(%x) {iree.tensor.trace} : (tensor<?xf32>) -> tensor<?xf32>
  %1 = arith.muli %narrow, %narrow {iree.tensor.trace} : tensor<2xi4>
  return %0, %1 : tensor<?xf32>, tensor<2xi4>
}

// EXPECTED:
// module {
//   func.func private @twice(%arg0: tensor<?xf32>) -> tensor<?xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
//     %c0_1 = arith.constant 0 : index
//     %1 = tensor.dim %arg0, %c0_1 : tensor<?xf32>
//     flow.tensor.trace "sum inputs" = [%arg0 : tensor<?xf32>{%0}, %arg0 : tensor<?xf32>{%1}] attributes {tilery.shown_as = [f32, f32]}
//     %2 = arith.addf %arg0, %arg0 : tensor<?xf32>
//     %c0_2 = arith.constant 0 : index
//     %3 = tensor.dim %2, %c0_2 : tensor<?xf32>
//     flow.tensor.trace "sum outputs" = [%2 : tensor<?xf32>{%3}] attributes {tilery.shown_as = [f32]}
//     return %2 : tensor<?xf32>
//   }
//   func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<2xi4>) -> (tensor<?xf32>, tensor<2xi4>) {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
//     flow.tensor.trace "twice inputs" = [%arg0 : tensor<?xf32>{%0}] attributes {tilery.shown_as = [f32]}
//     %1 = call @twice(%arg0) : (tensor<?xf32>) -> tensor<?xf32>
//     %c0_1 = arith.constant 0 : index
//     %2 = tensor.dim %1, %c0_1 : tensor<?xf32>
//     flow.tensor.trace "twice outputs" = [%1 : tensor<?xf32>{%2}] attributes {tilery.shown_as = [f32]}
//     %3 = arith.extsi %arg1 : tensor<2xi4> to tensor<2xi64>
//     %4 = arith.extsi %arg1 : tensor<2xi4> to tensor<2xi64>
//     flow.tensor.trace "arith.muli inputs" = [%3 : tensor<2xi64>, %4 : tensor<2xi64>] attributes {tilery.shown_as = [i64, i64]}
//     %5 = arith.muli %arg1, %arg1 : tensor<2xi4>
//     %6 = arith.extsi %5 : tensor<2xi4> to tensor<2xi64>
//     flow.tensor.trace "arith.muli outputs" = [%6 : tensor<2xi64>] attributes {tilery.shown_as = [i64]}
//     return %1, %5 : tensor<?xf32>, tensor<2xi4>
//   }
// }
