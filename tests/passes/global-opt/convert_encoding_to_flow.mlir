// RUN: opt --iree-dispatch-creation-convert-encoding-to-flow

#panels = #tilery.layout<affine_map<(k, n) -> (n floordiv 4, k, n mod 4)>>

func.func @outside(%x: tensor<?x6xf32>, %rows: index) -> tensor<?x6xf32> {
  %packed = iree_encoding.set_encoding %x : tensor<?x6xf32> -> tensor<?x6xf32, #panels>
  %dense = iree_encoding.unset_encoding %packed : tensor<?x6xf32, #panels> -> tensor<?x6xf32>{%rows}
  return %dense : tensor<?x6xf32>
}

func.func @inside(%x: tensor<2x6xf32>) -> tensor<2x6xf32, #panels> {
  %result = flow.dispatch.region -> (tensor<2x6xf32, #panels>) {
    %packed = iree_encoding.set_encoding %x : tensor<2x6xf32> -> tensor<2x6xf32, #panels>
    flow.return %packed : tensor<2x6xf32, #panels>
  }
  return %result : tensor<2x6xf32, #panels>
}

// EXPECTED:
// module {
//   func.func @outside(%arg0: tensor<?x6xf32>, %arg1: index) -> tensor<?x6xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x6xf32>
//     %1 = flow.tensor.encode %arg0 : tensor<?x6xf32>{%0} -> tensor<?x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>{%0}
//     %2 = flow.tensor.encode %1 : tensor<?x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>{%arg1} -> tensor<?x6xf32>{%arg1}
//     return %2 : tensor<?x6xf32>
//   }
//   func.func @inside(%arg0: tensor<2x6xf32>) -> tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>> {
//     %0 = flow.dispatch.region -> (tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>) {
//       %1 = iree_encoding.set_encoding %arg0 : tensor<2x6xf32> -> tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//       flow.return %1 : tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//     }
//     return %0 : tensor<2x6xf32, #tilery.layout<affine_map<(d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>>>
//   }
// }
