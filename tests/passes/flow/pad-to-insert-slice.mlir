// RUN: opt --iree-dispatch-creation-tensor-pad-to-tensor-insert-slice=skip-one-linalg-use-case --canonicalize --cse

func.func @grows_and_cuts(%x: tensor<?x4xf32>, %value: f32) -> tensor<?x4xf32> {
  %y = tensor.pad %x low[1, -1] high[2, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %value : f32
  } : tensor<?x4xf32> to tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}

func.func @both_stay(%x: tensor<2xindex>, %value: index, %out: tensor<3xindex>) -> (tensor<3xindex>, tensor<3xindex>) {
  %by_position = tensor.pad %x low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<2xindex> to tensor<3xindex>
  %read_once = tensor.pad %x low[0] high[1] {
  ^bb0(%i: index):
    tensor.yield %value : index
  } : tensor<2xindex> to tensor<3xindex>
  %copy = linalg.copy ins(%read_once : tensor<3xindex>) outs(%out : tensor<3xindex>) -> tensor<3xindex>
  return %by_position, %copy : tensor<3xindex>, tensor<3xindex>
}

// EXPECTED:
// module {
//   func.func @grows_and_cuts(%arg0: tensor<?x4xf32>, %arg1: f32) -> tensor<?x4xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x4xf32>
//     %c3 = arith.constant 3 : index
//     %1 = arith.addi %0, %c3 : index
//     %2 = tensor.empty(%1) : tensor<?x4xf32>
//     %3 = linalg.fill ins(%arg1 : f32) outs(%2 : tensor<?x4xf32>) -> tensor<?x4xf32>
//     %4 = tensor.extract_slice %arg0[0, 1] [%0, 3] [1, 1] : tensor<?x4xf32> to tensor<?x3xf32>
//     %5 = tensor.insert_slice %4 into %3[1, 0] [%0, 3] [1, 1] : tensor<?x3xf32> into tensor<?x4xf32>
//     return %5 : tensor<?x4xf32>
//   }
//   func.func @both_stay(%arg0: tensor<2xindex>, %arg1: index, %arg2: tensor<3xindex>) -> (tensor<3xindex>, tensor<3xindex>) {
//     %0 = tensor.pad %arg0 low[1] high[0] {
//     ^bb0(%arg3: index):
//       tensor.yield %arg3 : index
//     } : tensor<2xindex> to tensor<3xindex>
//     %1 = tensor.pad %arg0 low[0] high[1] {
//     ^bb0(%arg4: index):
//       tensor.yield %arg1 : index
//     } : tensor<2xindex> to tensor<3xindex>
//     %2 = linalg.copy ins(%1 : tensor<3xindex>) outs(%arg2 : tensor<3xindex>) -> tensor<3xindex>
//     return %0, %2 : tensor<3xindex>, tensor<3xindex>
//   }
// }
