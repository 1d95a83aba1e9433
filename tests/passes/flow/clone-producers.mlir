// RUN: opt --iree-dispatch-creation-clone-producers-into-dispatch-regions

// The region gets the fill and the splat, but not the other constant. The fill that is returned gets a region.
func.func @clones(%value: f32) -> (tensor<6xf32>, tensor<2xf32>) {
  %splat = arith.constant dense<1.0> : tensor<2xf32>
  %table = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %empty = tensor.empty() : tensor<2xf32>
  %filled = linalg.fill ins(%value : f32) outs(%empty : tensor<2xf32>) -> tensor<2xf32>
  %y = flow.dispatch.region -> (tensor<6xf32>) {
    %all = tensor.concat dim(0) %splat, %table, %filled : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<6xf32>
    flow.return %all : tensor<6xf32>
  }
  return %y, %filled : tensor<6xf32>, tensor<2xf32>
}

// The destination of an update has to exist in memory.
func.func @updates(%value: f32, %row: tensor<2xf32>) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %filled = linalg.fill ins(%value : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %y = flow.dispatch.region -> (tensor<4xf32>) {
    %updated = tensor.insert_slice %row into %filled[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
    flow.return %updated : tensor<4xf32>
  }
  return %y : tensor<4xf32>
}

// EXPECTED:
// module {
//   func.func @clones(%arg0: f32) -> (tensor<6xf32>, tensor<2xf32>) {
//     %cst = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
//     %0 = tensor.empty() : tensor<2xf32>
//     %1 = flow.dispatch.region -> (tensor<2xf32>) {
//       %2 = tensor.empty() : tensor<2xf32>
//       %3 = linalg.fill ins(%arg0 : f32) outs(%2 : tensor<2xf32>) -> tensor<2xf32>
//       flow.return %3 : tensor<2xf32>
//     }
//     %4 = flow.dispatch.region -> (tensor<6xf32>) {
//       %5 = tensor.empty() : tensor<2xf32>
//       %cst_1 = arith.constant dense<1.0> : tensor<2xf32>
//       %6 = linalg.fill ins(%arg0 : f32) outs(%5 : tensor<2xf32>) -> tensor<2xf32>
//       %7 = tensor.concat dim(0) %cst_1, %cst, %6 : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<6xf32>
//       flow.return %7 : tensor<6xf32>
//     }
//     return %4, %1 : tensor<6xf32>, tensor<2xf32>
//   }
//   func.func @updates(%arg0: f32, %arg1: tensor<2xf32>) -> tensor<4xf32> {
//     %0 = tensor.empty() : tensor<4xf32>
//     %1 = flow.dispatch.region -> (tensor<4xf32>) {
//       %2 = tensor.empty() : tensor<4xf32>
//       %3 = linalg.fill ins(%arg0 : f32) outs(%2 : tensor<4xf32>) -> tensor<4xf32>
//       flow.return %3 : tensor<4xf32>
//     }
//     %4 = flow.dispatch.region -> (tensor<4xf32>) {
//       %5 = tensor.insert_slice %arg1 into %1[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
//       flow.return %5 : tensor<4xf32>
//     }
//     return %4 : tensor<4xf32>
//   }
// }
