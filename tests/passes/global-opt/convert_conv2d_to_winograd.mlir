// RUN: opt --iree-input-transformation-pipeline --iree-linalg-ext-convert-conv2d-to-winograd --canonicalize

module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+f16c,+fma"}>} {
  // The image grows to whole tiles.
  func.func @converts(%x: tensor<1x33x34x64xf32>) -> tensor<1x31x32x64xf32> {
    %filter = arith.constant dense<0.5> : tensor<3x3x64x64xf32>
    %zeros = arith.constant dense<0.0> : tensor<1x31x32x64xf32>
    %y = linalg.conv_2d_nhwc_hwcf ins(%x, %filter : tensor<1x33x34x64xf32>, tensor<3x3x64x64xf32>)
        outs(%zeros : tensor<1x31x32x64xf32>) -> tensor<1x31x32x64xf32>
    return %y : tensor<1x31x32x64xf32>
  }

  // The frames of a video are a batch.
  func.func @frames(%x: tensor<1x4x18x18x64xf32>) -> tensor<1x4x16x16x64xf32> {
    %filter = arith.constant dense<0.5> : tensor<1x3x3x64x64xf32>
    %zeros = arith.constant dense<0.0> : tensor<1x4x16x16x64xf32>
    %y = linalg.conv_3d_ndhwc_dhwcf ins(%x, %filter : tensor<1x4x18x18x64xf32>, tensor<1x3x3x64x64xf32>)
        outs(%zeros : tensor<1x4x16x16x64xf32>) -> tensor<1x4x16x16x64xf32>
    return %y : tensor<1x4x16x16x64xf32>
  }

  // With so few channels the transforms would cost more than they save.
  func.func @stays(%x: tensor<1x34x34x2xf32>) -> tensor<1x32x32x2xf32> {
    %filter = arith.constant dense<0.5> : tensor<3x3x2x2xf32>
    %zeros = arith.constant dense<0.0> : tensor<1x32x32x2xf32>
    %y = linalg.conv_2d_nhwc_hwcf ins(%x, %filter : tensor<1x34x34x2xf32>, tensor<3x3x2x2xf32>)
        outs(%zeros : tensor<1x32x32x2xf32>) -> tensor<1x32x32x2xf32>
    return %y : tensor<1x32x32x2xf32>
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx,+avx2,+f16c,+fma"}>} {
//   func.func @converts(%arg0: tensor<1x33x34x64xf32>) -> tensor<1x31x32x64xf32> {
//     %cst = arith.constant dense<0.5> : tensor<3x3x64x64xf32>
//     %cst_1 = arith.constant 0.0 : f32
//     %cst_2 = arith.constant 0.0 : f32
//     %0 = tensor.pad %arg0 low[0, 0, 0, 0] high[0, 1, 0, 0] {
//     ^bb0(%arg1: index, %arg2: index, %arg3: index, %arg4: index):
//       tensor.yield %cst_2 : f32
//     } : tensor<1x33x34x64xf32> to tensor<1x34x34x64xf32>
//     %1 = tensor.empty() : tensor<1x8x8x6x6x64xf32>
//     %2 = tilery.winograd.input_transform {balanced} ins(%0 : tensor<1x34x34x64xf32>) outs(%1 : tensor<1x8x8x6x6x64xf32>) -> tensor<1x8x8x6x6x64xf32>
//     %cst_3 = arith.constant dense_resource<blob0> : tensor<6x6x3x3xf32>
//     %3 = tensor.empty() : tensor<3x3x64x64xf32>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst : tensor<3x3x64x64xf32>) outs(%3 : tensor<3x3x64x64xf32>) {
//     ^bb0(%arg5: f32, %arg6: f32):
//       linalg.yield %arg5 : f32
//     } -> tensor<3x3x64x64xf32>
//     %cst_4 = arith.constant 0.0 : f32
//     %5 = tensor.empty() : tensor<6x6x64x64xf32>
//     %6 = linalg.fill ins(%cst_4 : f32) outs(%5 : tensor<6x6x64x64xf32>) -> tensor<6x6x64x64xf32>
//     %7 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d4, d5)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d4, d5, d2, d3)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"]} ins(%cst_3, %4 : tensor<6x6x3x3xf32>, tensor<3x3x64x64xf32>) outs(%6 : tensor<6x6x64x64xf32>) {
//     ^bb0(%arg9: f32, %arg10: f32, %arg11: f32):
//       %8 = arith.mulf %arg9, %arg10 : f32
//       %9 = arith.addf %arg11, %8 : f32
//       linalg.yield %9 : f32
//     } -> tensor<6x6x64x64xf32>
//     %10 = tensor.empty() : tensor<1x8x8x6x6x64xf32>
//     %11 = linalg.fill ins(%cst_1 : f32) outs(%10 : tensor<1x8x8x6x6x64xf32>) -> tensor<1x8x8x6x6x64xf32>
//     %12 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d0, d1, d2, d3, d4, d6)>, affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d3, d4, d6, d5)>, affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d0, d1, d2, d3, d4, d5)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "reduction"]} ins(%2, %7 : tensor<1x8x8x6x6x64xf32>, tensor<6x6x64x64xf32>) outs(%11 : tensor<1x8x8x6x6x64xf32>) {
//     ^bb0(%arg14: f32, %arg15: f32, %arg16: f32):
//       %13 = arith.mulf %arg14, %arg15 : f32
//       %14 = arith.addf %arg16, %13 : f32
//       linalg.yield %14 : f32
//     } -> tensor<1x8x8x6x6x64xf32>
//     %15 = tensor.empty() : tensor<1x31x32x64xf32>
//     %16 = tilery.winograd.output_transform {balanced} ins(%12 : tensor<1x8x8x6x6x64xf32>) outs(%15 : tensor<1x31x32x64xf32>) -> tensor<1x31x32x64xf32>
//     return %16 : tensor<1x31x32x64xf32>
//   }
//   func.func @frames(%arg0: tensor<1x4x18x18x64xf32>) -> tensor<1x4x16x16x64xf32> {
//     %cst = arith.constant dense<0.5> : tensor<1x3x3x64x64xf32>
//     %cst_1 = arith.constant 0.0 : f32
//     %0 = flow.tensor.reshape %arg0 : tensor<1x4x18x18x64xf32> -> tensor<4x18x18x64xf32>
//     %1 = tensor.empty() : tensor<4x4x4x6x6x64xf32>
//     %2 = tilery.winograd.input_transform {balanced} ins(%0 : tensor<4x18x18x64xf32>) outs(%1 : tensor<4x4x4x6x6x64xf32>) -> tensor<4x4x4x6x6x64xf32>
//     %cst_2 = arith.constant dense_resource<blob0> : tensor<6x6x3x3xf32>
//     %3 = tensor.empty() : tensor<3x3x64x64xf32>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (0, d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst : tensor<1x3x3x64x64xf32>) outs(%3 : tensor<3x3x64x64xf32>) {
//     ^bb0(%arg1: f32, %arg2: f32):
//       linalg.yield %arg1 : f32
//     } -> tensor<3x3x64x64xf32>
//     %cst_3 = arith.constant 0.0 : f32
//     %5 = tensor.empty() : tensor<6x6x64x64xf32>
//     %6 = linalg.fill ins(%cst_3 : f32) outs(%5 : tensor<6x6x64x64xf32>) -> tensor<6x6x64x64xf32>
//     %7 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d4, d5)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d4, d5, d2, d3)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction"]} ins(%cst_2, %4 : tensor<6x6x3x3xf32>, tensor<3x3x64x64xf32>) outs(%6 : tensor<6x6x64x64xf32>) {
//     ^bb0(%arg5: f32, %arg6: f32, %arg7: f32):
//       %8 = arith.mulf %arg5, %arg6 : f32
//       %9 = arith.addf %arg7, %8 : f32
//       linalg.yield %9 : f32
//     } -> tensor<6x6x64x64xf32>
//     %10 = tensor.empty() : tensor<4x4x4x6x6x64xf32>
//     %11 = linalg.fill ins(%cst_1 : f32) outs(%10 : tensor<4x4x4x6x6x64xf32>) -> tensor<4x4x4x6x6x64xf32>
//     %12 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d0, d1, d2, d3, d4, d6)>, affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d3, d4, d6, d5)>, affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d0, d1, d2, d3, d4, d5)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel", "parallel", "reduction"]} ins(%2, %7 : tensor<4x4x4x6x6x64xf32>, tensor<6x6x64x64xf32>) outs(%11 : tensor<4x4x4x6x6x64xf32>) {
//     ^bb0(%arg10: f32, %arg11: f32, %arg12: f32):
//       %13 = arith.mulf %arg10, %arg11 : f32
//       %14 = arith.addf %arg12, %13 : f32
//       linalg.yield %14 : f32
//     } -> tensor<4x4x4x6x6x64xf32>
//     %15 = tensor.empty() : tensor<4x16x16x64xf32>
//     %16 = tilery.winograd.output_transform {balanced} ins(%12 : tensor<4x4x4x6x6x64xf32>) outs(%15 : tensor<4x16x16x64xf32>) -> tensor<4x16x16x64xf32>
//     %17 = flow.tensor.reshape %16 : tensor<4x16x16x64xf32> -> tensor<1x4x16x16x64xf32>
//     return %17 : tensor<1x4x16x16x64xf32>
//   }
//   func.func @stays(%arg0: tensor<1x34x34x2xf32>) -> tensor<1x32x32x2xf32> {
//     %cst = arith.constant dense<0.5> : tensor<3x3x2x2xf32>
//     %cst_1 = arith.constant dense<0.0> : tensor<1x32x32x2xf32>
//     %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d0, d1 + d4, d2 + d5, d6)>, affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d4, d5, d6, d3)>, affine_map<(d0, d1, d2, d3, d4, d5, d6) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]} ins(%arg0, %cst : tensor<1x34x34x2xf32>, tensor<3x3x2x2xf32>) outs(%cst_1 : tensor<1x32x32x2xf32>) {
//     ^bb0(%arg1: f32, %arg2: f32, %arg3: f32):
//       %1 = arith.mulf %arg1, %arg2 : f32
//       %2 = arith.addf %arg3, %1 : f32
//       linalg.yield %2 : f32
//     } -> tensor<1x32x32x2xf32>
//     return %0 : tensor<1x32x32x2xf32>
//   }
// }
//
// {-#
//   dialect_resources: {
//     builtin: {
//       blob0: "0x400000006EB3A53F0000000000000000000000000000000000000000000000000000000000000000138348BFD8A3FABE67A69CBE000000800000008000000080000000800000008000000080138348BFD8A3FA3E67A69CBE000000800000000000000080000000800000000000000080943E0B3EDFDD503E67A69C3E000000000000000000000000000000000000000000000000943E0B3EDFDD50BE67A69C3E0000000000000080000000000000000000000080000000000000000000000000B4A2913F000000000000000000000000000000000000000000000000138348BF0000008000000080D8A3FABE000000800000008067A69CBE0000008000000080EAA2F23ED2A5973E478F3D3ED2A5973E478F3D3E19F3EC3D478F3D3E19F3EC3DEF17943DEAA2F23ED2A597BE478F3D3ED2A5973E478F3DBE19F3EC3D478F3D3E19F3ECBDEF17943D5B7FA8BD09BFFCBD478F3DBE329F52BD66F79DBD19F3ECBD7FA303BD3F7545BDEF1794BD5B7FA8BD09BFFC3D478F3DBE329F52BD66F79D3D19F3ECBD7FA303BD3F75453DEF1794BD0000008000000080343B30BF0000008000000080014ADCBE000000800000008041AE89BE138348BF0000008000000080D8A3FA3E000000000000000067A69CBE0000008000000080EAA2F23ED2A5973E478F3D3ED2A597BE478F3DBE19F3ECBD478F3D3E19F3EC3DEF17943DEAA2F23ED2A597BE478F3D3ED2A597BE478F3D3E19F3ECBD478F3D3E19F3ECBDEF17943D5B7FA8BD09BFFCBD478F3DBE329F523D66F79D3D19F3EC3D7FA303BD3F7545BDEF1794BD5B7FA8BD09BFFC3D478F3DBE329F523D66F79DBD19F3EC3D7FA303BD3F75453DEF1794BD0000008000000080343B30BF0000000000000000014ADC3E000000800000008041AE89BE943E0B3E0000000000000000DFDD503E000000000000000067A69C3E00000000000000005B7FA8BD329F52BD7FA303BD09BFFCBD66F79DBD3F7545BD478F3DBE19F3ECBDEF1794BD5B7FA8BD329F523D7FA303BD09BFFCBD66F79D3D3F7545BD478F3DBE19F3EC3DEF1794BD38066A3CAA84AF3C7FA3033DAA84AF3C7FA3033D3F75453D7FA3033D3F75453DEF17943D38066A3CAA84AFBC7FA3033DAA84AF3C7FA303BD3F75453D7FA3033D3F7545BDEF17943D000000000000000001C4F43D00000000000000000193373E000000000000000041AE893E943E0B3E0000000000000000DFDD50BE000000800000008067A69C3E00000000000000005B7FA8BD329F52BD7FA303BD09BFFC3D66F79D3D3F75453D478F3DBE19F3ECBDEF1794BD5B7FA8BD329F523D7FA303BD09BFFC3D66F79DBD3F75453D478F3DBE19F3EC3DEF1794BD38066A3CAA84AF3C7FA3033DAA84AFBC7FA303BD3F7545BD7FA3033D3F75453DEF17943D38066A3CAA84AFBC7FA3033DAA84AFBC7FA3033D3F7545BD7FA3033D3F7545BDEF17943D000000000000000001C4F43D0000008000000080019337BE000000000000000041AE893E000000000000000000000000000000000000000000000000B4A2913F0000000000000000000000800000008000000080000000800000008000000080343B30BF014ADCBE41AE89BE000000800000000000000080000000800000000000000080343B30BF014ADC3E41AE89BE00000000000000000000000000000000000000000000000001C4F43D0193373E41AE893E00000000000000800000000000000000000000800000000001C4F43D019337BE41AE893E00000000000000000000000000000000000000000000000000000000000000000000803F"
//     }
//   }
// #-}
