// RUN: opt
func.func @tiles_of_two(%image: tensor<1x6x4x8xf32>, %tiles: tensor<1x2x1x4x4x8xf32>, %result: tensor<1x3x2x8xf32>) -> tensor<1x3x2x8xf32> {
  %0 = tilery.winograd.input_transform ins(%image : tensor<1x6x4x8xf32>) outs(%tiles : tensor<1x2x1x4x4x8xf32>) -> tensor<1x2x1x4x4x8xf32>
  %1 = tilery.winograd.output_transform {note = "kept"} ins(%0 : tensor<1x2x1x4x4x8xf32>) outs(%result : tensor<1x3x2x8xf32>) -> tensor<1x3x2x8xf32>
  return %1 : tensor<1x3x2x8xf32>
}

func.func @tiles_of_four(%image: tensor<?x?x10x8xf32>, %tiles: tensor<?x?x2x6x6x8xf32>) -> tensor<?x?x2x6x6x8xf32> {
  %0 = tilery.winograd.input_transform ins(%image : tensor<?x?x10x8xf32>) outs(%tiles : tensor<?x?x2x6x6x8xf32>) -> tensor<?x?x2x6x6x8xf32>
  return %0 : tensor<?x?x2x6x6x8xf32>
}

// EXPECTED:
// module {
//   func.func @tiles_of_two(%arg0: tensor<1x6x4x8xf32>, %arg1: tensor<1x2x1x4x4x8xf32>, %arg2: tensor<1x3x2x8xf32>) -> tensor<1x3x2x8xf32> {
//     %0 = tilery.winograd.input_transform ins(%arg0 : tensor<1x6x4x8xf32>) outs(%arg1 : tensor<1x2x1x4x4x8xf32>) -> tensor<1x2x1x4x4x8xf32>
//     %1 = tilery.winograd.output_transform {note = "kept"} ins(%0 : tensor<1x2x1x4x4x8xf32>) outs(%arg2 : tensor<1x3x2x8xf32>) -> tensor<1x3x2x8xf32>
//     return %1 : tensor<1x3x2x8xf32>
//   }
//   func.func @tiles_of_four(%arg0: tensor<?x?x10x8xf32>, %arg1: tensor<?x?x2x6x6x8xf32>) -> tensor<?x?x2x6x6x8xf32> {
//     %0 = tilery.winograd.input_transform ins(%arg0 : tensor<?x?x10x8xf32>) outs(%arg1 : tensor<?x?x2x6x6x8xf32>) -> tensor<?x?x2x6x6x8xf32>
//     return %0 : tensor<?x?x2x6x6x8xf32>
//   }
// }
