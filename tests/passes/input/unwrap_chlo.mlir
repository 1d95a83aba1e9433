// RUN: opt --tilery-unwrap-chlo

func.func private @spelled_out(tensor<4xf32>) -> tensor<4xf32>

func.func @wrapped(%x: tensor<4xf32>) {
  %0 = stablehlo.composite "chlo.asinh" %x {decomposition = @spelled_out} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = stablehlo.custom_call @mhlo.erf(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %2:2 = stablehlo.custom_call @mhlo.topk(%x) {mhlo.attributes = {k = 2, largest = true}} : (tensor<4xf32>) -> (tensor<2xf32>, tensor<2xi32>)
  // These stay: an op that CHLO lacks, and types that the op cannot have.
  %3 = stablehlo.composite "chlo.other" %x {decomposition = @spelled_out} : (tensor<4xf32>) -> tensor<4xf32>
  %4 = stablehlo.custom_call @mhlo.erf(%x) : (tensor<4xf32>) -> tensor<5xf32>
  return
}

// EXPECTED:
// module {
//   func.func private @spelled_out(tensor<4xf32>) -> tensor<4xf32>
//   func.func @wrapped(%arg0: tensor<4xf32>) {
//     %0 = chlo.asinh %arg0 : tensor<4xf32> -> tensor<4xf32>
//     %1 = chlo.erf %arg0 : tensor<4xf32> -> tensor<4xf32>
//     %2:2 = chlo.top_k(%arg0, k = 2) : tensor<4xf32> -> (tensor<2xf32>, tensor<2xi32>)
//     %3 = stablehlo.composite "chlo.other" %arg0 {decomposition = @spelled_out} : (tensor<4xf32>) -> tensor<4xf32>
//     %4 = stablehlo.custom_call @mhlo.erf(%arg0) : (tensor<4xf32>) -> tensor<5xf32>
//     return
//   }
// }
