// RUN: opt --iree-codegen-lower-bitcode-ukernels

func.func @kernel(%a: tensor<?x8xf32>, %b: tensor<8x4xf32>, %c: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %sums = linalg.matmul {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"product", bitcode>, hal.executable.objects = [#hal.executable.object<{path = "product.bc"}>]}
      ins(%a, %b : tensor<?x8xf32>, tensor<8x4xf32>) outs(%c : tensor<?x4xf32>) -> tensor<?x4xf32>
  return %sums : tensor<?x4xf32>
}

// EXPECTED:
// module {
//   func.func @kernel(%arg0: tensor<?x8xf32>, %arg1: tensor<8x4xf32>, %arg2: tensor<?x4xf32>) -> tensor<?x4xf32> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.dim %arg0, %c0 : tensor<?x8xf32>
//     %c4 = arith.constant 4 : index
//     %c8 = arith.constant 8 : index
//     %1 = iree_codegen.ukernel.generic {hal.executable.objects = [#hal.executable.object<{path = "product.bc"}>]} "product" ins(%arg0, %arg1 : tensor<?x8xf32>, tensor<8x4xf32>) outs(%arg2 : tensor<?x4xf32>) (%0, %c4, %c8 : index, index, index) -> tensor<?x4xf32>
//     return %1 : tensor<?x4xf32>
//   }
// }
