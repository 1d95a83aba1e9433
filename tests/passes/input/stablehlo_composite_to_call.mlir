// RUN: opt --stablehlo-legalize-composite-to-call
func.func private @twice(%a: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.add %a, %a : tensor<2xf32>
  return %0 : tensor<2xf32>
}
func.func @main(%a: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.composite "some.twice" %a {decomposition = @twice, version = 1 : i32} : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// EXPECTED:
// module {
//   func.func private @twice(%arg0: tensor<2xf32>) -> tensor<2xf32> {
//     %0 = stablehlo.add %arg0, %arg0 : tensor<2xf32>
//     return %0 : tensor<2xf32>
//   }
//   func.func @main(%arg0: tensor<2xf32>) -> tensor<2xf32> {
//     %0 = call @twice(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
//     return %0 : tensor<2xf32>
//   }
// }
