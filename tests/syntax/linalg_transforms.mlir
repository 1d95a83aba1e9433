// RUN: opt
!tiles = tensor<6x6x?x?x1x2xf32>
!image = tensor<1x?x?x2xf32>

func.func @winograd(%w: tensor<2x3x3x2xf32>, %u: tensor<4x4x2x2xf32>, %x: !image, %v: !tiles) {
  %0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%w : tensor<2x3x3x2xf32>) outs(%u : tensor<4x4x2x2xf32>) -> tensor<4x4x2x2xf32>
  %1 = linalg.winograd_input_transform {note} fmr(F_4_3) ins(%x : !image) outs(%v : !tiles) -> !tiles
  %2 = "linalg.winograd_output_transform"(%v, %x) <{fmr = 2 : i32}> : (!tiles, !image) -> !image
  return
}

func.func @serial(%x: tensor<4xf32>, %i: index) {
  %0 = tilery.serial outs(%x : tensor<4xf32>) {
    %1 = tilery.serial.load 0[%i] : f32
    tilery.serial.store %1, 0[%i] : f32
    iree_linalg_ext.yield
  } -> tensor<4xf32>
  return
}

// EXPECTED:
// module {
//   func.func @winograd(%arg0: tensor<2x3x3x2xf32>, %arg1: tensor<4x4x2x2xf32>, %arg2: tensor<1x?x?x2xf32>, %arg3: tensor<6x6x?x?x1x2xf32>) {
//     %0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%arg0 : tensor<2x3x3x2xf32>) outs(%arg1 : tensor<4x4x2x2xf32>) -> tensor<4x4x2x2xf32>
//     %1 = linalg.winograd_input_transform {note} fmr(F_4_3) ins(%arg2 : tensor<1x?x?x2xf32>) outs(%arg3 : tensor<6x6x?x?x1x2xf32>) -> tensor<6x6x?x?x1x2xf32>
//     %2 = linalg.winograd_output_transform fmr(F_2_5) ins(%arg3 : tensor<6x6x?x?x1x2xf32>) outs(%arg2 : tensor<1x?x?x2xf32>) -> tensor<1x?x?x2xf32>
//     return
//   }
//   func.func @serial(%arg0: tensor<4xf32>, %arg1: index) {
//     %0 = tilery.serial outs(%arg0 : tensor<4xf32>) {
//       %1 = tilery.serial.load 0[%arg1] : f32
//       tilery.serial.store %1, 0[%arg1] : f32
//       iree_linalg_ext.yield
//     } -> tensor<4xf32>
//     return
//   }
// }
