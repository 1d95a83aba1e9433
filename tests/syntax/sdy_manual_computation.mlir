// RUN: opt
sdy.mesh @mesh = <["a"=2, "b"=2], device_ids=[3, 2, 1, 0]>
func.func @f(%x: tensor<4x6xf32>) -> tensor<2x12xf32> {
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"a"}, {"b", ?}]>] out_shardings=[<@mesh, [{}, {"a"}]>] manual_axes={"a"} (%tile: tensor<2x6xf32>) {
    sdy.return %tile : tensor<2x6xf32>
  } : (tensor<4x6xf32>) -> tensor<2x12xf32>
  return %0 : tensor<2x12xf32>
}

// EXPECTED:
// module {
//   sdy.mesh @mesh = <["a"=2, "b"=2], device_ids=[3, 2, 1, 0]>
//   func.func @f(%arg0: tensor<4x6xf32>) -> tensor<2x12xf32> {
//     %0 = sdy.manual_computation(%arg0) in_shardings=[<@mesh, [{"a"}, {"b", ?}]>] out_shardings=[<@mesh, [{}, {"a"}]>] manual_axes={"a"} (%arg1: tensor<2x6xf32>) {
//       sdy.return %arg1 : tensor<2x6xf32>
//     } : (tensor<4x6xf32>) -> tensor<2x12xf32>
//     return %0 : tensor<2x12xf32>
//   }
// }
