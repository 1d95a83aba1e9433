// RUN: opt --iree-dispatch-creation-hoist-encoding-ops

#panels = #tilery.layout<affine_map<(k, n) -> (n floordiv 4, k, n mod 4)>>

util.global private @weights = #flow.parameter.named<"w"> : tensor<2x6xf32>

// The slice goes along in a dispatch of its own, and the weights are packed at load.
func.func @product(%x: tensor<4x6xf32>, %s: tensor<2x6xf32>) -> tensor<2x6xf32> {
  %w = util.global.load @weights : tensor<2x6xf32>
  %result = flow.dispatch.region -> (tensor<2x6xf32>) {
    %part = tensor.extract_slice %x[1, 0] [2, 6] [1, 1] : tensor<4x6xf32> to tensor<2x6xf32>
    %a = iree_encoding.set_encoding %part : tensor<2x6xf32> -> tensor<2x6xf32, #panels>
    %b = iree_encoding.set_encoding %w : tensor<2x6xf32> -> tensor<2x6xf32, #panels>
    %sum = linalg.add ins(%a, %b : tensor<2x6xf32, #panels>, tensor<2x6xf32, #panels>) outs(%s : tensor<2x6xf32>) -> tensor<2x6xf32>
    flow.return %sum : tensor<2x6xf32>
  }
  return %result : tensor<2x6xf32>
}

// EXPECTED:
// module {
//   util.global private @weights = #flow.parameter.named<"w"> : tensor<2x6xf32>
//   util.global private @__encoded : tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//   util.initializer {
//     %0 = util.global.load @weights : tensor<2x6xf32>
//     %1 = iree_encoding.set_encoding %0 : tensor<2x6xf32> -> tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     util.global.store %1, @__encoded : tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     util.return
//   }
//   func.func @product(%arg0: tensor<4x6xf32>, %arg1: tensor<2x6xf32>) -> tensor<2x6xf32> {
//     %0 = flow.dispatch.region -> (tensor<2x6xf32>) {
//       %1 = tensor.extract_slice %arg0[1, 0] [2, 6] [1, 1] : tensor<4x6xf32> to tensor<2x6xf32>
//       flow.return %1 : tensor<2x6xf32>
//     }
//     %2 = iree_encoding.set_encoding %0 : tensor<2x6xf32> -> tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     %3 = util.global.load @__encoded : tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     %4 = flow.dispatch.region -> (tensor<2x6xf32>) {
//       %5 = linalg.add ins(%2, %3 : tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>, tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>) outs(%arg1 : tensor<2x6xf32>) -> tensor<2x6xf32>
//       flow.return %5 : tensor<2x6xf32>
//     }
//     return %4 : tensor<2x6xf32>
//   }
// }
