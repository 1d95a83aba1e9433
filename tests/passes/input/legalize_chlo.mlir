// RUN: opt --chlo-legalize-to-linalg

func.func @halves_are_computed_in_f32(%x: tensor<2x3xf16>, %y: tensor<3xf16>) -> tensor<2x3xf16> {
  %0 = chlo.broadcast_add %x, %y : (tensor<2x3xf16>, tensor<3xf16>) -> tensor<2x3xf16>
  %1 = chlo.erf %0 : tensor<2x3xf16> -> tensor<2x3xf16>
  return %1 : tensor<2x3xf16>
}

// EXPECTED:
// module {
//   func.func @halves_are_computed_in_f32(%arg0: tensor<2x3xf16>, %arg1: tensor<3xf16>) -> tensor<2x3xf16> {
//     %0 = tensor.empty() : tensor<2x3xf16>
//     %1 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg1 : tensor<3xf16>) outs(%0 : tensor<2x3xf16>) {
//     ^bb0(%arg2: f16, %arg3: f16):
//       linalg.yield %arg2 : f16
//     } -> tensor<2x3xf16>
//     %2 = stablehlo.add %arg0, %1 : tensor<2x3xf16>
//     %3 = tensor.empty() : tensor<2x3xf16>
//     %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%2 : tensor<2x3xf16>) outs(%3 : tensor<2x3xf16>) {
//     ^bb0(%arg4: f16, %arg5: f16):
//       %5 = arith.extf %arg4 : f16 to f32
//       %6 = math.erf %5 : f32
//       %7 = arith.truncf %6 : f32 to f16
//       linalg.yield %7 : f16
//     } -> tensor<2x3xf16>
//     return %4 : tensor<2x3xf16>
//   }
// }
