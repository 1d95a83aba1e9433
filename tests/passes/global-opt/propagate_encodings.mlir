// RUN: opt --convert-elementwise-to-linalg --iree-dispatch-creation-propagate-encodings

#panels = #tilery.layout<affine_map<(k, n) -> (n floordiv 4, k, n mod 4)>>

func.func @reshape_and_casts(%x: tensor<2x3x6xf16>) -> tensor<?x6xf32, #panels> {
  %flat = flow.tensor.reshape %x : tensor<2x3x6xf16> -> tensor<6x6xf16>
  %wide = arith.extf %flat : tensor<6x6xf16> to tensor<6x6xf32>
  %open = tensor.cast %wide : tensor<6x6xf32> to tensor<?x6xf32>
  %packed = iree_encoding.set_encoding %open : tensor<?x6xf32> -> tensor<?x6xf32, #panels>
  return %packed : tensor<?x6xf32, #panels>
}

func.func @cancels(%x: tensor<2x6xf32, #panels>, %y: tensor<2x6xf32>) -> tensor<2x6xf32, #panels> {
  %dense = iree_encoding.unset_encoding %x : tensor<2x6xf32, #panels> -> tensor<2x6xf32>
  %sum = arith.addf %dense, %y : tensor<2x6xf32>
  %packed = iree_encoding.set_encoding %sum : tensor<2x6xf32> -> tensor<2x6xf32, #panels>
  return %packed : tensor<2x6xf32, #panels>
}

// The reshape moves elements between panels, and the division would meet the padding's zeros.
func.func @stays(%x: tensor<12xi32>, %y: tensor<2x6xi32>) -> (tensor<2x6xi32, #panels>, tensor<2x6xi32, #panels>) {
  %rows = flow.tensor.reshape %x : tensor<12xi32> -> tensor<2x6xi32>
  %a = iree_encoding.set_encoding %rows : tensor<2x6xi32> -> tensor<2x6xi32, #panels>
  %many = arith.constant dense<60> : tensor<2x6xi32>
  %share = arith.divsi %many, %y : tensor<2x6xi32>
  %b = iree_encoding.set_encoding %share : tensor<2x6xi32> -> tensor<2x6xi32, #panels>
  return %a, %b : tensor<2x6xi32, #panels>, tensor<2x6xi32, #panels>
}

// EXPECTED:
// module {
//   func.func @reshape_and_casts(%arg0: tensor<2x3x6xf16>) -> tensor<?x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>> {
//     %0 = iree_encoding.set_encoding %arg0 : tensor<2x3x6xf16> -> tensor<2x3x6xf16, #tilery.layout<affine_map<(d0, d1, d2) -> (d2 floordiv 4, d0, d1, d2 mod 4)>>>
//     %1 = flow.tensor.reshape %0 : tensor<2x3x6xf16, #tilery.layout<affine_map<(d0, d1, d2) -> (d2 floordiv 4, d0, d1, d2 mod 4)>>> -> tensor<6x6xf16, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     %2 = tensor.empty() : tensor<6x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%1 : tensor<6x6xf16, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>) outs(%2 : tensor<6x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>) {
//     ^bb0(%arg1: f16, %arg2: f32):
//       %4 = arith.extf %arg1 : f16 to f32
//       linalg.yield %4 : f32
//     } -> tensor<6x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     %5 = tensor.cast %3 : tensor<6x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>> to tensor<?x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     return %5 : tensor<?x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//   }
//   func.func @cancels(%arg0: tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>, %arg1: tensor<2x6xf32>) -> tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>> {
//     %0 = iree_encoding.set_encoding %arg1 : tensor<2x6xf32> -> tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     %1 = tensor.empty() : tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0, %0 : tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>, tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>) outs(%1 : tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>) {
//     ^bb0(%arg2: f32, %arg3: f32, %arg4: f32):
//       %3 = arith.addf %arg2, %arg3 : f32
//       linalg.yield %3 : f32
//     } -> tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     return %2 : tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//   }
//   func.func @stays(%arg0: tensor<12xi32>, %arg1: tensor<2x6xi32>) -> (tensor<2x6xi32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>, tensor<2x6xi32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>) {
//     %0 = flow.tensor.reshape %arg0 : tensor<12xi32> -> tensor<2x6xi32>
//     %1 = iree_encoding.set_encoding %0 : tensor<2x6xi32> -> tensor<2x6xi32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     %cst = arith.constant dense<60> : tensor<2x6xi32>
//     %2 = tensor.empty() : tensor<2x6xi32>
//     %3 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%cst, %arg1 : tensor<2x6xi32>, tensor<2x6xi32>) outs(%2 : tensor<2x6xi32>) {
//     ^bb0(%arg2: i32, %arg3: i32, %arg4: i32):
//       %4 = arith.divsi %arg2, %arg3 : i32
//       linalg.yield %4 : i32
//     } -> tensor<2x6xi32>
//     %5 = iree_encoding.set_encoding %3 : tensor<2x6xi32> -> tensor<2x6xi32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     return %1, %5 : tensor<2x6xi32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>, tensor<2x6xi32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//   }
// }
