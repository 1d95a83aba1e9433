// RUN: opt --canonicalize

#panels = #tilery.layout<affine_map<(k, n) -> (n floordiv 4, k, n mod 4)>>

func.func @round_trips(%x: tensor<2x6xf32>) -> (tensor<2x6xf32>, tensor<2x6xf32>, tensor<2x6xf32, #iree_encoding.identity>) {
  %a = flow.tensor.encode %x : tensor<2x6xf32> -> tensor<2x6xf32, #panels>
  %b = flow.tensor.encode %a : tensor<2x6xf32, #panels> -> tensor<2x6xf32>
  %c = iree_encoding.set_encoding %x : tensor<2x6xf32> -> tensor<2x6xf32, #iree_encoding.testing<>>
  %d = iree_encoding.unset_encoding %c : tensor<2x6xf32, #iree_encoding.testing<>> -> tensor<2x6xf32>
  %e = flow.tensor.encode %b : tensor<2x6xf32> -> tensor<2x6xf32, #iree_encoding.identity>
  return %b, %d, %e : tensor<2x6xf32>, tensor<2x6xf32>, tensor<2x6xf32, #iree_encoding.identity>
}

// EXPECTED:
// module {
//   func.func @round_trips(%arg0: tensor<2x6xf32>) -> (tensor<2x6xf32>, tensor<2x6xf32>, tensor<2x6xf32, #iree_encoding.identity>) {
//     %0 = flow.tensor.encode %arg0 : tensor<2x6xf32> -> tensor<2x6xf32, #iree_encoding.identity>
//     return %arg0, %arg0, %0 : tensor<2x6xf32>, tensor<2x6xf32>, tensor<2x6xf32, #iree_encoding.identity>
//   }
// }
