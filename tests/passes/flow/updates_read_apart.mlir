// RUN: opt --iree-dispatch-creation-form-dispatch-regions
func.func @copies_a_row(%x: tensor<100x8xf32>, %i: index) -> tensor<100x8xf32> {
  %row = tensor.extract_slice %x[%i, 0] [1, 8] [1, 1] : tensor<100x8xf32> to tensor<1x8xf32>
  %0 = tensor.insert_slice %row into %x[0, 0] [1, 8] [1, 1] : tensor<1x8xf32> into tensor<100x8xf32>
  return %0 : tensor<100x8xf32>
}

// EXPECTED:
// module {
//   func.func @copies_a_row(%arg0: tensor<100x8xf32>, %arg1: index) -> tensor<100x8xf32> {
//     %0 = flow.dispatch.region -> (tensor<1x8xf32>) {
//       %1 = tensor.extract_slice %arg0[%arg1, 0] [1, 8] [1, 1] : tensor<100x8xf32> to tensor<1x8xf32>
//       flow.return %1 : tensor<1x8xf32>
//     }
//     %2 = flow.dispatch.region -> (tensor<100x8xf32>) {
//       %3 = tensor.insert_slice %0 into %arg0[0, 0] [1, 8] [1, 1] : tensor<1x8xf32> into tensor<100x8xf32>
//       flow.return %3 : tensor<100x8xf32>
//     }
//     return %2 : tensor<100x8xf32>
//   }
// }
