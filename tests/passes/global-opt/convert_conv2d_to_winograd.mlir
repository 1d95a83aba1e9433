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
//     %2 = tilery.winograd.input_transform ins(%0 : tensor<1x34x34x64xf32>) outs(%1 : tensor<1x8x8x6x6x64xf32>) -> tensor<1x8x8x6x6x64xf32>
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
//     %16 = tilery.winograd.output_transform ins(%12 : tensor<1x8x8x6x6x64xf32>) outs(%15 : tensor<1x31x32x64xf32>) -> tensor<1x31x32x64xf32>
//     return %16 : tensor<1x31x32x64xf32>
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
//       blob0: "0x400000000000803D0000000000000000000000000000000000000000000000000000000000000000ABAA2ABDABAA2ABDABAA2ABD000000800000008000000080000000800000008000000080ABAA2ABDABAA2A3DABAA2ABD000000800000000000000080000000800000000000000080ABAA2A3CABAAAA3CABAA2A3D000000000000000000000000000000000000000000000000ABAA2A3CABAAAABCABAA2A3D00000000000000800000000000000000000000800000000000000000000000000000803E000000000000000000000000000000000000000000000000ABAA2ABD0000008000000080ABAA2ABD0000008000000080ABAA2ABD0000008000000080398EE33C398EE33C398EE33C398EE33C398EE33C398EE33C398EE33C398EE33C398EE33C398EE33C398EE3BC398EE33C398EE33C398EE3BC398EE33C398EE33C398EE3BC398EE33C398EE3BB398E63BC398EE3BC398EE3BB398E63BC398EE3BC398EE3BB398E63BC398EE3BC398EE3BB398E633C398EE3BC398EE3BB398E633C398EE3BC398EE3BB398E633C398EE3BC0000008000000080ABAA2ABE0000008000000080ABAA2ABE0000008000000080ABAA2ABEABAA2ABD0000008000000080ABAA2A3D0000000000000000ABAA2ABD0000008000000080398EE33C398EE33C398EE33C398EE3BC398EE3BC398EE3BC398EE33C398EE33C398EE33C398EE33C398EE3BC398EE33C398EE3BC398EE33C398EE3BC398EE33C398EE3BC398EE33C398EE3BB398E63BC398EE3BC398EE33B398E633C398EE33C398EE3BB398E63BC398EE3BC398EE3BB398E633C398EE3BC398EE33B398E63BC398EE33C398EE3BB398E633C398EE3BC0000008000000080ABAA2ABE0000000000000000ABAA2A3E0000008000000080ABAA2ABEABAA2A3C0000000000000000ABAAAA3C0000000000000000ABAA2A3D0000000000000000398EE3BB398EE3BB398EE3BB398E63BC398E63BC398E63BC398EE3BC398EE3BC398EE3BC398EE3BB398EE33B398EE3BB398E63BC398E633C398E63BC398EE3BC398EE33C398EE3BC398EE33A398E633B398EE33B398E633B398EE33B398E633C398EE33B398E633C398EE33C398EE33A398E63BB398EE33B398E633B398EE3BB398E633C398EE33B398E63BC398EE33C0000000000000000ABAA2A3D0000000000000000ABAAAA3D0000000000000000ABAA2A3EABAA2A3C0000000000000000ABAAAABC0000008000000080ABAA2A3D0000000000000000398EE3BB398EE3BB398EE3BB398E633C398E633C398E633C398EE3BC398EE3BC398EE3BC398EE3BB398EE33B398EE3BB398E633C398E63BC398E633C398EE3BC398EE33C398EE3BC398EE33A398E633B398EE33B398E63BB398EE3BB398E63BC398EE33B398E633C398EE33C398EE33A398E63BB398EE33B398E63BB398EE33B398E63BC398EE33B398E63BC398EE33C0000000000000000ABAA2A3D0000008000000080ABAAAABD0000000000000000ABAA2A3E0000000000000000000000000000000000000000000000000000803E0000000000000000000000800000008000000080000000800000008000000080ABAA2ABEABAA2ABEABAA2ABE000000800000000000000080000000800000000000000080ABAA2ABEABAA2A3EABAA2ABE000000000000000000000000000000000000000000000000ABAA2A3DABAAAA3DABAA2A3E000000000000008000000000000000000000008000000000ABAA2A3DABAAAABDABAA2A3E00000000000000000000000000000000000000000000000000000000000000000000803F"
//     }
//   }
// #-}
