// RUN: opt --iree-dispatch-creation-fuse-encoding-ops-into-dispatch-regions-pass

#panels = #tilery.layout<affine_map<(k, n) -> (n floordiv 4, k, n mod 4)>>

// The first joins its producer. The second's is also needed dense, and the third has none.
func.func @three(%x: tensor<4x6xf32>)
    -> (tensor<2x6xf32, #panels>, tensor<2x6xf32, #panels>, tensor<2x6xf32>, tensor<4x6xf32, #panels>) {
  %upper = flow.dispatch.region -> (tensor<2x6xf32>) {
    %part = tensor.extract_slice %x[0, 0] [2, 6] [1, 1] : tensor<4x6xf32> to tensor<2x6xf32>
    flow.return %part : tensor<2x6xf32>
  }
  %lower = flow.dispatch.region -> (tensor<2x6xf32>) {
    %part = tensor.extract_slice %x[2, 0] [2, 6] [1, 1] : tensor<4x6xf32> to tensor<2x6xf32>
    flow.return %part : tensor<2x6xf32>
  }
  %a = iree_encoding.set_encoding %upper : tensor<2x6xf32> -> tensor<2x6xf32, #panels>
  %b = iree_encoding.set_encoding %lower : tensor<2x6xf32> -> tensor<2x6xf32, #panels>
  %c = iree_encoding.set_encoding %x : tensor<4x6xf32> -> tensor<4x6xf32, #panels>
  return %a, %b, %lower, %c : tensor<2x6xf32, #panels>, tensor<2x6xf32, #panels>, tensor<2x6xf32>, tensor<4x6xf32, #panels>
}

// EXPECTED:
// module {
//   func.func @three(%arg0: tensor<4x6xf32>) -> (tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>, tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>, tensor<2x6xf32>, tensor<4x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>) {
//     %0 = flow.dispatch.region -> (tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>) {
//       %1 = tensor.extract_slice %arg0[0, 0] [2, 6] [1, 1] : tensor<4x6xf32> to tensor<2x6xf32>
//       %2 = iree_encoding.set_encoding %1 : tensor<2x6xf32> -> tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//       flow.return %2 : tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     }
//     %3 = flow.dispatch.region -> (tensor<2x6xf32>) {
//       %4 = tensor.extract_slice %arg0[2, 0] [2, 6] [1, 1] : tensor<4x6xf32> to tensor<2x6xf32>
//       flow.return %4 : tensor<2x6xf32>
//     }
//     %5 = flow.dispatch.region -> (tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>) {
//       %6 = iree_encoding.set_encoding %3 : tensor<2x6xf32> -> tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//       flow.return %6 : tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     }
//     %7 = iree_encoding.set_encoding %arg0 : tensor<4x6xf32> -> tensor<4x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     return %0, %5, %3, %7 : tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>, tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>, tensor<2x6xf32>, tensor<4x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//   }
// }
